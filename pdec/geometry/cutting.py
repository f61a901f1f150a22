"""Cut a cell down to where a condition holds: exactly along axes, by rejection along curves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pdec.geometry.cube import kronecker
from pdec.geometry.domain import Domain
from pdec.geometry.formula import Array, evaluate, is_affine, variables
from pdec.geometry.patches import Cell, Patch, Trimmed
from pdec.geometry.predicates import (
    All,
    AnyOf,
    Atom,
    Compare,
    Inside,
    Not,
    OnEdge,
    Predicate,
    comparisons,
    holds,
    settled,
)

_MOST_CUTS = 1024
_MOST_ZOOMS = 12
_PILOT_POINTS = 8192
_CLOSEST_POINTS = 128
_AMPLE_SHARE = 0.1


def cut(cell: Cell, domain: Domain, where: Predicate) -> Iterator[Patch]:
    """Disjoint patches of the cell's own dimension; parts of measure zero are left out."""
    pending, cuts = [(cell, where)], 0
    while pending:
        cell, where = pending.pop()
        left = settled(where, partial(_decided, cell=cell, domain=domain))
        if isinstance(left, bool):
            yield from [cell] if left else []
        elif cuts < _MOST_CUTS and (halves := _halves(cell, domain, left)):
            pending += [(half, left) for half in reversed(halves)]
            cuts += 1
        else:
            for alternative in _alternatives(left):
                yield from _trimmed(cell, domain, alternative)


def trimmed_patch(patch: Patch, domain: Domain, where: Predicate) -> list[Patch]:
    """The part of any patch where the condition holds, by rejection alone."""
    count = min(round(_PILOT_POINTS / patch.coverage), 2**18)
    held = holds(where, domain, patch.map(kronecker(count, patch.dimension)).points)
    return [Trimmed(patch, domain, where, float(held.mean()))] if held.any() else []


def _decided(compare: Atom, cell: Cell, domain: Domain) -> bool | None:
    """The truth of a comparison that is the same almost everywhere in the cell."""
    if not isinstance(compare, Compare):
        return None
    varying = _varying(compare, cell, domain)
    if varying and compare.relation == "=":
        return bool(holds(compare, domain, _pilot(cell, 64)).all())
    if varying:
        plane = _plane(compare, cell, domain)
        if plane is None or _crosses(cell, *plane):
            return None
    return bool(holds(compare, domain, cell.centre[None])[0])


def _varying(compare: Compare, cell: Cell, domain: Domain) -> list[int]:
    columns = map(domain.index, variables(compare.gap))
    return [column for column in columns if cell.low[column] < cell.high[column]]


def _plane(compare: Compare, cell: Cell, domain: Domain) -> tuple[int, float] | None:
    """The column and the value at which the comparison turns, if it is affine in one axis."""
    column, *others = _varying(compare, cell, domain)
    axis = domain.axes[column]
    if others or not is_affine(compare.gap, axis.name):
        return None
    step = max(abs(axis.low), abs(axis.high))
    points = cell.centre[None].repeat(2, axis=0)
    points[:, column] = 0.0, step
    start, end = evaluate(compare.gap, domain.columns(points))
    if start == end:
        return column, np.inf
    slope = (end - start) / step
    # One Newton step removes the rounding in the slope.
    points[:, column] = root = -start / slope
    return column, float(root - evaluate(compare.gap, domain.columns(points))[0] / slope)


def _crosses(cell: Cell, column: int, value: float) -> bool:
    rounding = 4 * np.spacing(abs(value)) if np.isfinite(value) else 0.0
    return bool(cell.low[column] + rounding < value < cell.high[column] - rounding)


def _halves(cell: Cell, domain: Domain, where: Predicate) -> list[Cell]:
    for compare in comparisons(where):
        if plane := _plane(compare, cell, domain):
            column, value = plane
            spans = (cell.low[column], value), (value, cell.high[column])
            return [cell.between(column, *span) for span in spans]
    return []


def _alternatives(where: Predicate) -> list[Predicate]:
    """A union as disjoint parts, so that each is looked for by itself, however small."""
    if not isinstance(where, AnyOf):
        return [where]
    return [All((part, *map(Not, where.parts[:index]))) for index, part in enumerate(where.parts)]


def _trimmed(cell: Cell, domain: Domain, where: Predicate) -> list[Patch]:
    """Close in on a curved part until a fair share of the cell's points fall in it."""
    for zoom in range(_MOST_ZOOMS + 1):
        points = _pilot(cell, _PILOT_POINTS)
        inside = holds(where, domain, points)
        if inside.mean() >= _AMPLE_SHARE or zoom == _MOST_ZOOMS:
            break
        depth = np.where(inside, np.inf, _depth(where, domain, points))
        closest = np.argsort(-depth)[: max(_CLOSEST_POINTS, 2 * int(inside.sum()))]
        smaller = _around(points[closest], cell)
        if smaller.dimension < cell.dimension or smaller.measure > 0.7 * cell.measure:
            break
        cell = smaller
    # Even if every pilot point is inside, there may be a hole between them.
    return [Trimmed(cell, domain, where, float(inside.mean()))] if inside.any() else []


def _depth(where: Predicate, domain: Domain, points: Array) -> Array:
    """Positive where the condition holds, and the more negative the further it is from holding."""
    if isinstance(where, Compare):
        gap = evaluate(where.gap, domain.columns(points))
        return gap if where.relation in (">", ">=") else -gap
    if isinstance(where, Inside | OnEdge):
        return np.where(holds(where, domain, points), np.inf, -np.inf)
    if isinstance(where, Not):
        return -_depth(where.part, domain, points)
    combine = np.min if isinstance(where, All) else np.max
    return np.asarray(combine([_depth(part, domain, points) for part in where.parts], axis=0))


def _around(points: Array, cell: Cell) -> Cell:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.2 * (high - low)
    return replace(
        cell, low=np.maximum(low - margin, cell.low), high=np.minimum(high + margin, cell.high)
    )


def _pilot(cell: Cell, count: int) -> Array:
    return cell.map(kronecker(count, cell.dimension)).points
