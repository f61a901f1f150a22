"""Changes to the fields that no residual feels: an added constant, a tilt or a rigid turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from pdec.geometry import Sample
from pdec.geometry.formula import Array, evaluate, variables
from pdec.geometry.sampling import sample
from pdec.symbolic.soundness.findings import Finding, listed
from pdec.symbolic.soundness.rows import Read, Row, Rows, at_points

_POINTS = 12
_NULL = 1e-11


def floating(rows: Rows) -> list[str]:
    """One field for each constant that can be added, at each time, with no effect."""
    every = [*rows.stated, *rows.observed]
    return _loose(rows, every, [name for name in _spatial(rows) if not _evolves(rows, name)], False)


def check_freedom(rows: Rows, gauged: Sequence[str]) -> Iterator[Finding]:
    every, time = [*rows.stated, *rows.observed], rows.domain.time
    names = _spatial(rows)
    steady = [name for name in names if not _evolves(rows, name)]
    level = _loose(rows, every, names, tilts=False)
    tilted = _loose(rows, every, names, tilts=True)
    if len(tilted) > len(level):
        message = f"the conditions leave {listed(tilted)} free to tilt or turn as a rigid body"
        yield Finding(message, "hold its value at more points, or along a side", tilted[0])
    elif drifting := [name for name in level if name not in gauged]:
        message = f"{listed(drifting)} is fixed only up to a constant"
        yield Finding(message, "give its value at one point and time", drifting[0])
    elif time:
        lasting = [row for row in every if time.name not in dict(row.term.place.fixed)]
        if late := [name for name in _loose(rows, lasting, steady, False) if name not in gauged]:
            message = f"{listed(late)} is given at one moment, and is free by a constant at others"
            hint = "remove that condition to get zero mean, or give a value at a point at all times"
            yield Finding(message, hint, late[0], certain=False)


def _spatial(rows: Rows) -> list[str]:
    space = {axis.name for axis in rows.domain.space}
    return [name for name, axes in rows.fields.items() if space and space <= axes]


def _evolves(rows: Rows, name: str) -> bool:
    """Whether adding a function of time alone to the field would show in a derivative."""
    size = len(rows.domain.space)
    reads = (read for row in rows.stated for each in row.nested for read in each.reads.values())
    return any(r.field == name and any(r.orders) and not any(r.orders[:size]) for r in reads)


def _loose(rows: Rows, among: Sequence[Row], names: Sequence[str], tilts: bool) -> list[str]:
    """A field for each independent change that leaves all of the rows as they are."""
    modes = 1 + tilts * len(rows.domain.space)
    points = cache(lambda place: sample(rows.domain, place, _POINTS + 2 * modes))
    effects = [np.zeros((1, len(names) * modes))]
    for row in (each for whole in among for each in whole.nested):
        if not row.fields.isdisjoint(names):
            at = points(row.term.place)
            effects.append(_effect(rows, row, at if len(at.points) else rows.inside, names, modes))
    matrix = np.vstack(effects)
    # What cannot be told counts as felt.
    columns = np.flatnonzero(np.isfinite(matrix).all(axis=0))
    if not len(columns):
        return []
    matrix = matrix[:, columns]
    for axis in (1, 0):
        matrix = matrix / np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-300)
    _, sizes, vectors = np.linalg.svd(np.linalg.qr(matrix, mode="r"))
    null, found = vectors[np.count_nonzero(sizes > _NULL) :], []
    while len(null):
        pivot = int(np.argmax(np.abs(null[0]) > 0.5 * np.abs(null[0]).max()))
        found.append(names[columns[pivot] // modes])
        null = null[1:] - np.outer(null[1:, pivot] / null[0, pivot], null[0])
    return sorted(found, key=list(names).index)


def _effect(rows: Rows, row: Row, at: Sample, names: Sequence[str], modes: int) -> Array:
    """`[point, field and mode]`: how the row changes when 1, x, y... is added to a field."""
    if at.normals is None and row.term.kind == "interface":
        size = len(rows.domain.space)
        at = at_points(at.points, np.random.default_rng(0).normal(size=(len(at.points), size)))
    slopes = rows.linearised(row, at)[1]
    found = np.zeros((len(at.points), len(names), modes))
    bound = found.copy()
    for name, read in row.reads.items():
        if read.field in names:
            shape = _shapes(rows, read, at.points, modes)
            # A coefficient that is zero at these points may not be so at others.
            hidden = not any(read.orders) and not slopes[name].any()
            slope = np.full(len(shape), np.nan) if hidden else slopes[name]
            change = np.where(shape == 0, 0.0, slope[:, None] * shape)
            found[:, names.index(read.field)] += change
            bound[:, names.index(read.field)] += np.abs(change)
    return np.where(np.abs(found) < _NULL * bound, 0.0, found).reshape(len(found), -1)


def _shapes(rows: Rows, read: Read, points: Array, modes: int) -> Array:
    """`[point, mode]`: the read's derivative of 1, and of each coordinate scaled to the domain."""
    found = np.zeros((len(points), modes))
    found[:, 0] = not any(read.orders)
    columns = rows.domain.columns(points)
    for index, axis in enumerate(rows.domain.space[: modes - 1]):
        if not any(read.orders):
            where = dict(read.moves).get(axis.name, axis.name)
            value = evaluate(where, columns) if variables(where) <= columns.keys() else np.nan
            found[:, index + 1] = (value - axis.low) / axis.extent + 0.5
        elif sum(read.orders) == read.orders[index] == 1:
            found[:, index + 1] = 1 / axis.extent
    return found
