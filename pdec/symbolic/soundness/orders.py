"""Enough conditions along time, and along the one coordinate of an ordinary equation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pdec.geometry import Place
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.symbolic.soundness.blocks import Block, Group, Part
from pdec.symbolic.soundness.findings import Finding, counted, listed, position
from pdec.symbolic.soundness.rows import Row, Rows, at_points, moved
from pdec.symbolic.soundness.symbols import cleaned, coefficients, pencil, wave

_POINTS = 6


@dataclass(frozen=True)
class Tally:
    """A group's conditions along an axis, on the line through `point`, which has the fewest.

    `excused` of the `needed` ones may be replaced by staying finite at a singular point.
    """

    group: Group
    column: int
    needed: int | None
    excused: int
    given: int
    most: int
    point: Array
    conditions: tuple[Row, ...]

    @property
    def lacking(self) -> bool:
        return self.needed is not None and self.given + self.excused < self.needed


def tallies(rows: Rows, part: Part) -> list[Tally]:
    order = cache(lambda block, column: _order(rows, part, block, column))
    found = []
    for group in part.groups:
        for column in _marching_axes(rows, group):
            orders = [order(block, column) for block in group.blocks]
            needed = None if None in orders else sum(each[0] for each in orders if each)
            excused = sum(each[1] for each in orders if each)
            given, used = _given(rows, group, part.inside.points, column)
            given += (needed or 0) * rows.domain.axes[column].periodic
            point = part.inside.points[given.argmin()]
            found.append(
                Tally(group, column, needed, excused, given.min(), given.max(), point, used)
            )
    return found


def check_orders(rows: Rows, by_part: Sequence[Sequence[Tally]]) -> Iterator[Finding]:
    """Parts that follow each other along the axis share their conditions, so all must lack them."""
    lacking = [[tally for tally in each if tally.lacking] for each in by_part]
    blamed: set[str] = set()
    for tally in next(filter(None, lacking), ()):
        if blamed.isdisjoint(tally.group.fields):
            blamed.update(tally.group.fields)
            yield _finding(rows, tally, all(lacking) and not tally.excused)


def _finding(rows: Rows, tally: Tally, certain: bool) -> Finding:
    axis, names = rows.domain.axes[tally.column], tally.group.unnamed(tally.conditions)
    needed = counted(tally.needed or 0, "condition")
    message = (
        f"too few conditions for {listed(names)}: the order in {axis.name} calls for {needed}, "
        f"and the spec gives {tally.given or 'none'}"
    )
    if tally.most > tally.given:
        others = [name for name in rows.domain.names if name != axis.name]
        message += f" near {position(rows.domain, tally.point, others)}"
    reads = [read for row in tally.conditions for read in row.reads.values()]
    given = {read.orders[tally.column] for read in reads if read.field == names[0]}
    order = min(set(range(len(given) + 1)) - given)
    wanted = names[0].partition(".")[0] + f"_{axis.name * order}" * (order > 0)
    hint = f"add one such as '{wanted} = ... at {axis.name} = {axis.low:g}'"
    if any(read.moves for read in reads):
        hint += f"; to tie the derivatives as well as the values, write 'periodic {axis.name}'"
    return Finding(message, hint, tally.group.line, certain)


def _marching_axes(rows: Rows, group: Group) -> list[int]:
    domain = rows.domain
    columns = set().union(*(block.columns for block in group.blocks))
    if len(columns) == 1 and (domain.region is None or len(domain.space) == 1):
        return list(columns)
    return [column for column in columns if domain.axes[column].kind == "time"]


def _order(rows: Rows, part: Part, block: Block, column: int) -> tuple[int, int] | None:
    """The number of free constants, and how many of them singular points may fix."""
    axis = rows.domain.axes[column]
    direction = np.eye(len(rows.domain.axes))[column]
    base = (wave(rows.domain) * (1 - direction)).astype(complex)
    inside = coefficients(rows, block, part.inside)
    # Terms below the leading ones do not count, so it does no harm if they are not known.
    known = np.isfinite(inside).any(axis=0)
    usual = pencil(block, np.nan_to_num(inside[0], nan=1.0), base, direction)
    if usual is None:
        return None
    points = part.inside.points[:_POINTS]
    singular = int(_changes_sign(rows, block, inside, column))
    for end in (axis.low, axis.high):
        found = cleaned(coefficients(rows, block, at_points(moved(points, column, end))), inside)
        distinct = np.unique(np.where(known, found, 1.0), axis=0)
        ends = (pencil(block, values, base, direction) for values in distinct)
        singular += any(each is None or each.degree < usual.degree for each in ends)
    return usual.degree, singular * -(-usual.degree // 2)


def _changes_sign(rows: Rows, block: Block, inside: Array, column: int) -> bool:
    """Whether a known leading coefficient reaches zero inside the domain."""
    orders = np.array([read.orders[column] for *_, read in block.entries])
    if not all(map(rows.is_linear, block.rows)) or not orders.any():
        return False
    leading = inside[:, orders == orders.max()]
    sizes = np.abs(leading)
    crossing = (leading.min(axis=0) <= 0) & (leading.max(axis=0) >= 0) & sizes.any(axis=0)
    return bool((crossing | (sizes.min(axis=0) < 1e-4 * np.median(sizes, axis=0))).any())


def _given(rows: Rows, group: Group, points: Array, column: int) -> tuple[Array, tuple[Row, ...]]:
    """How many distinct conditions stand on the line through each point, and which they are."""
    axis = rows.domain.axes[column]
    across = rows.fields[group.fields[0]] - {axis.name}
    across -= {each.name for each in rows.domain.axes if each.kind == "param"}
    met: dict[object, Array] = {}
    used = []
    for row in group.among(rows.of_kind("condition", "constraint", "equation")):
        place = row.term.place
        stations = _stations(rows, place, column)
        if row.inner and not stations and axis.name not in row.axes and across <= row.axes:
            stations = [axis.low]
        for value in stations:
            there = moved(points, column, value)
            key = (row.residual, value, tuple(row.reads.values()), row.inner)
            met[key] = np.maximum(met.get(key, 0), covered := rows.covers(place, there))
            used += [row] * bool(covered.any())
    return sum(met.values(), np.zeros(len(points), int)), tuple(used)


def _stations(rows: Rows, place: Place, column: int) -> list[float]:
    """Where a place may cross the lines along the axis."""
    domain, axis = rows.domain, rows.domain.axes[column]
    if axis.name in dict(place.fixed):
        return [dict(place.fixed)[axis.name]]
    if not place.boundary or axis.kind != "space" or axis.periodic:
        return []
    if domain.region is None:
        return [axis.low, axis.high]
    return list(np.unique(sample(domain, place, 64).points[:, column]))
