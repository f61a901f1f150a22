"""The patches of a place in a domain that has a region, or whose condition names one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from pdec.geometry import carving
from pdec.geometry.cube import kronecker
from pdec.geometry.curves import curves
from pdec.geometry.cutting import cut, trimmed_patch
from pdec.geometry.domain import Domain, Place
from pdec.geometry.facets import Facets
from pdec.geometry.flats import split_flats
from pdec.geometry.formula import Array
from pdec.geometry.patches import Cell, Patch, Trimmed, cells
from pdec.geometry.portions import Portion
from pdec.geometry.predicates import (
    All,
    AnyOf,
    Atom,
    Compare,
    Inside,
    Not,
    Predicate,
    atoms,
    holds,
    settled,
    shapes,
)
from pdec.geometry.regions import Combined, Region
from pdec.geometry.solids import Box

_PILOT_POINTS = 2048


def shaped_patches(domain: Domain, place: Place) -> Iterator[Patch]:
    region = domain.region or domain.box
    conditions = list(place.where.parts if isinstance(place.where, All) else [place.where])
    parts = [part for part in conditions if part is not None]
    return (_boundary if place.boundary else _interior)(domain, region, place, parts)


def _interior(
    domain: Domain, region: Region, place: Place, parts: list[Predicate]
) -> Iterator[Patch]:
    named = [part for part in parts if all(isinstance(atom, Inside) for atom in atoms(part))]
    region = Combined("&", (region, *(_region(part, domain.box) for part in named)))
    others = All(tuple(part for part in parts if part not in named))
    for cell in cells(domain, place):
        for part in cut(cell, domain, others):
            for patch in carving.interior(domain, region, _cell(part)):
                yield from _trimmed_like(part, patch)


def _region(where: Predicate, everything: Box) -> Region:
    if isinstance(where, Not):
        return Combined("-", (everything, _region(where.part, everything)))
    if isinstance(where, Inside):
        return where.region
    parts = [_region(part, everything) for part in getattr(where, "parts", ())]
    if isinstance(where, All):
        return Combined("&", (everything, *parts))
    return Combined("+", tuple(parts)) if parts else Combined("-", (everything, everything))


def _boundary(
    domain: Domain, region: Region, place: Place, parts: list[Predicate]
) -> Iterator[Patch]:
    space = domain.names[: len(domain.space)]
    parts += [Compare(name, "=", value) for name, value in place.fixed if name in space]
    for axis in domain.space:
        ends = tuple(Compare(axis.name, "=", end) for end in (axis.low, axis.high))
        parts += [Not(AnyOf(ends))] if axis.periodic else []
    where = All(tuple(parts))
    for cell in cells(domain, Place(fixed=tuple(f for f in place.fixed if f[0] not in space))):
        if len(space) == 2:
            yield from curves(domain, region, cell.flattened(2), where)
        else:
            boxes = [shape for shape in shapes(where) if isinstance(shape, Box)]
            for face in carving.surface(domain, region, cell, boxes):
                for part, left in split_flats(domain, face, where):
                    yield from _face(domain, part, left)


def _face(domain: Domain, face: Patch, where: Predicate) -> Iterator[Patch]:
    count = min(round(_PILOT_POINTS / face.coverage), 2**17) if face.dimension else 1
    points = face.map(kronecker(count, face.dimension)).points
    left = settled(where, partial(_throughout, domain, points))
    if isinstance(left, bool):
        yield from [face] if left else []
    elif isinstance(face, Portion) and isinstance(face.sweep, Facets) and shapes(left):
        yield from trimmed_patch(face, domain, left)
    elif isinstance(face, Portion):
        for part in cut(face.cell, domain, left):
            for patch in carving.narrowed(domain, face, _cell(part)):
                yield from _trimmed_like(part, patch)
    else:
        yield from cut(_cell(face), domain, left)


def _throughout(domain: Domain, points: Array, atom: Atom) -> bool | None:
    """Inequalities are left to be cut exactly. A stray point near a rim decides nothing."""
    if isinstance(atom, Compare) and atom.relation != "=":
        return None
    held = holds(atom, domain, points)
    if min(held.sum(), (~held).sum()) > len(held) // 1000:
        return None
    return bool(2 * held.sum() > len(held))


def _cell(patch: Patch) -> Cell:
    whole = patch.whole if isinstance(patch, Trimmed) else patch
    if not isinstance(whole, Cell):
        raise TypeError("cutting a cell gives cells")
    return whole


def _trimmed_like(part: Patch, patch: Patch) -> list[Patch]:
    return trimmed_patch(patch, part.domain, part.where) if isinstance(part, Trimmed) else [patch]
