"""Conditions that give one quantity two values: on a whole piece, or only where places meet."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from pdec.geometry import All, Not, Place, Sample
from pdec.geometry.extent import corners
from pdec.geometry.formula import Array, Mask
from pdec.geometry.sampling import dimension, sample
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.problem import Corner
from pdec.symbolic.soundness.findings import Finding, listed, position
from pdec.symbolic.soundness.rows import Row, Rows, at_points, moved

_POINTS, _NEAR_POINTS, _MOST_PAIRS = 64, 4096, 2000
_AGREE, _SEAM = 1e-6, 1e-2


def check_clashes(rows: Rows) -> Iterator[Finding | Corner]:
    domain = rows.domain
    for first, second in _pairs(rows):
        a, b = first.term.place, second.term.place
        shared = _shared(a, b)
        size = -1 if shared is None else dimension(domain, shared)
        whole = size == max(dimension(domain, a), dimension(domain, b))
        if not whole and any(n.startswith(NORMAL_PREFIX) for n in first.symbols | second.symbols):
            continue
        at = sample(domain, shared, _POINTS) if shared and size >= 0 else _vertices(rows, a, b)
        values = _clashing(rows, first, second, at)
        for index in _telling(at, values, one=whole or size > 0):
            where = position(domain, at.points[index], _constant_axes(rows, at, size, whole))
            names, pair = listed(sorted(first.fields)), values[:, index] + 0.0
            if whole:
                yield _two_values(first, second, names, where, pair)
            else:
                lines = (first.term.line, second.term.line)
                yield Corner(
                    next(iter(first.reads)), where, lines, (float(pair[0]), float(pair[1]))
                )


def check_seams(rows: Rows) -> Iterator[Finding]:
    """What a condition gives at the two ends of a periodic coordinate should agree."""
    for (column, axis), row in product(enumerate(rows.domain.axes), rows.conditions):
        place = row.term.place
        if axis.periodic and axis.name in row.symbols and axis.name not in dict(place.fixed):
            at = sample(rows.domain, place, _POINTS)
            ends = [moved(at.points, column, end) for end in (axis.low, axis.high)]
            low, high = (rows.offset(row, at_points(end, at.normals)) for end in ends)
            both = rows.covers(place, ends[0]) & rows.covers(place, ends[1])
            apart = np.abs(low - high) > _SEAM * np.abs(rows.offset(row, at)).max()
            if (both & apart).any():
                message = (
                    f"this gives {listed(sorted(row.fields))} different values at {axis.name} = "
                    f"{axis.low:g} and {axis.name} = {axis.high:g}, "
                    "which 'periodic' makes one place"
                )
                hint = f"unless that jump is meant, check the period or the range of {axis.name}"
                yield Finding(message, hint, row.term.line, certain=False)


def _two_values(first: Row, second: Row, names: str, where: str, values: Array) -> Finding:
    message = (
        f"this and line {first.term.line} give {names} two different values in one place: "
        f"{values[1]:.6g} and {values[0]:.6g} at {where}"
    )
    hint = "remove one of the two, or give each its own place"
    if first.term.place.boundary and len(first.axes) > 1:
        hint = "write 'on rest' for the part of the boundary that no other condition names"
    return Finding(message, hint, second.term.line)


def _pairs(rows: Rows) -> list[tuple[Row, Row]]:
    """Linear conditions on the same fields, to the same order."""
    alike: dict[object, list[Row]] = {}
    for row in rows.conditions:
        if row.local and row.reads and rows.is_linear(row):
            orders = frozenset((read.field, sum(read.orders)) for read in row.reads.values())
            alike.setdefault(orders, []).append(row)
    pairs = (pair for group in alike.values() for pair in combinations(group, 2))
    return [pair for pair, _ in zip(pairs, range(_MOST_PAIRS), strict=False)]


def _shared(a: Place, b: Place) -> Place | None:
    fixed = dict(a.fixed) | dict(b.fixed)
    if any(fixed[name] != value for name, value in a.fixed):
        return None
    wheres = tuple(dict.fromkeys(where for where in (a.where, b.where) if where))
    where = All(wheres) if len(wheres) > 1 else next(iter(wheres), None)
    return Place(a.boundary or b.boundary, where, tuple(fixed.items()))


def _vertices(rows: Rows, a: Place, b: Place) -> Sample:
    """Two pieces of boundary that share no stretch may still meet at the domain's corners."""
    domain, size = rows.domain, len(rows.domain.space)
    found = np.empty((0, size))
    if a.boundary and b.boundary:
        if size == 2:
            found = corners(domain).points
        elif size == 3 and domain.region is None:
            found = np.array(list(product(*((axis.low, axis.high) for axis in domain.space))))
    others = [axis.high for axis in domain.axes[size:]]
    points = np.column_stack([found, np.tile(others, (len(found), 1))])
    return at_points(points[_touches(rows, a, points) & _touches(rows, b, points)])


def _touches(rows: Rows, place: Place, points: Array) -> Mask:
    if not isinstance(place.where, Not) or not len(points):
        return rows.covers(place, points)
    extents = np.array([axis.extent for axis in rows.domain.space])
    near = sample(rows.domain, place, _NEAR_POINTS).points[:, : len(extents)]
    gaps = np.abs(points[:, None, : len(extents)] - near) / extents
    return gaps.max(axis=2).min(axis=1) < (0.01 if len(extents) == 2 else 0.1)


def _clashing(rows: Rows, first: Row, second: Row, at: Sample) -> Array:
    """`[2, point]`: the values that the two give one quantity, or NaN where they do not clash."""
    if not len(at.points):
        return np.empty((2, 0))
    names = sorted({*first.reads, *second.reads})
    found = [rows.linearised(row, at)[1] for row in (first, second)]
    slopes = np.array([[each.get(name, 0 * at.weights) for name in names] for each in found])
    leads = slopes[:, np.abs(slopes[0]).argmax(axis=0), np.arange(len(at.points))]
    scaled = slopes / leads[:, None]
    parallel = (np.abs(scaled[0] - scaled[1]) <= 1e-9 * np.abs(scaled[0]) + 1e-12).all(axis=0)
    values = -np.array([rows.offset(row, at) for row in (first, second)]) / leads
    # Against its size inside, a value such as sin(pi) is zero.
    sizes = [np.nan_to_num(np.abs(rows.offset(row, rows.inside))).max() for row in (first, second)]
    floor = 1e-6 * (np.array(sizes)[:, None] / np.abs(leads)).max(axis=0)
    apart = np.abs(values[0] - values[1]) > _AGREE * (np.nan_to_num(np.abs(values)).max() + floor)
    return np.where(parallel & apart, values, np.nan)


def _telling(at: Sample, values: Array, one: bool) -> list[int]:
    """The worst point of a line or face, or else every point."""
    gaps = np.nan_to_num(np.abs(values[0] - values[1]))
    if one:
        return [int(gaps.argmax())] if gaps.any() else []
    return [int(index) for index in np.flatnonzero(gaps)]


def _constant_axes(rows: Rows, at: Sample, size: int, whole: bool) -> list[str]:
    """The coordinates that name a meeting place: those that do not vary along it, if any."""
    axes = rows.domain.axes
    if size < 0:
        return [axis.name for axis in rows.domain.space]
    spread = np.ptp(at.points, axis=0)
    steady = [a.name for a, width in zip(axes, spread, strict=True) if width <= a.tolerance]
    named = steady if size and not whole and len(steady) + size == len(axes) else []
    return named or list(rows.domain.names)
