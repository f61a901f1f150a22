"""The boundary of a plane region, cut exactly where edges meet and where a condition turns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from pdec.geometry import regions
from pdec.geometry.cutting import cut, trimmed_patch
from pdec.geometry.domain import Domain, Sample
from pdec.geometry.formula import Array, Mask, variables
from pdec.geometry.outlines import Outline, outline, turning
from pdec.geometry.patches import Cell, Patch, swept
from pdec.geometry.predicates import Atom, Compare, Predicate, atoms, holds, settled, shapes
from pdec.geometry.regions import Region
from pdec.geometry.solids import Solid

# Shares of a piece's length at which no symmetry puts a point of contact.
_PROBES = (0.3819660113, 0.7236067977)
_SCAN = 4096


@dataclass(frozen=True, eq=False)
class Curve:
    """Pieces of an outline, times a cell that is flat in space. `signs` turn normals outward."""

    outline: Outline
    starts: Array
    ends: Array
    signs: Array
    cell: Cell

    @property
    def dimension(self) -> int:
        return 1 + self.cell.dimension

    @property
    def measure(self) -> float:
        return float(self._totals[-1] * self.cell.measure)

    @property
    def coverage(self) -> float:
        return 1.0

    @cached_property
    def _totals(self) -> Array:
        return np.cumsum(self.ends - self.starts)

    def map(self, unit: Array) -> Sample:
        along = unit[:, 0] * self._totals[-1]
        pieces = np.searchsorted(self._totals[:-1], along)
        arcs = self.ends[pieces] - (self._totals[pieces] - along)
        points = swept(self.outline.points(arcs), self.cell, unit[:, 1:])
        normals = self.signs[pieces, None] * self.outline.normals(arcs) + 0.0
        return Sample(points, np.full(len(unit), self.measure / len(unit)), normals)

    def only(self, kept: Mask) -> Curve:
        return replace(self, starts=self.starts[kept], ends=self.ends[kept], signs=self.signs[kept])

    def at(self, share: float | Array) -> Array:
        """The arc length at this share of each piece."""
        return self.starts + share * (self.ends - self.starts)


def curves(domain: Domain, region: Region, cell: Cell, where: Predicate) -> Iterator[Patch]:
    """`cell` gives the extent in time and parameters."""
    spatial = [atom for atom in dict.fromkeys(atoms(where)) if _is_spatial(atom, domain)]
    cutters = [*regions.solids(region), *shapes(where)]
    for solid in regions.solids(region):
        edge = outline(solid)
        breaks = [edge.meetings(other) for other in cutters if _may_meet(solid, other, domain)]
        breaks += [_turns(edge, atom, domain, cell) for atom in spatial]
        curve = _pieces(domain, region, solid, breaks, cell)
        truths = _truths(curve, spatial, domain)
        groups: dict[Predicate | bool, Mask] = {}
        for row in np.unique(truths, axis=0) if spatial else truths[:1]:
            left = settled(where, dict(zip(spatial, row.tolist(), strict=True)).get)
            groups[left] = (truths == row).all(axis=1) | groups.get(left, False)
        for left, kept in groups.items():
            yield from _in_time(curve.only(kept), domain, left)


def _pieces(
    domain: Domain, region: Region, solid: Solid, breaks: Sequence[Array], cell: Cell
) -> Curve:
    edge = outline(solid)
    marks = np.unique(np.concatenate([edge.knots, *breaks]))
    curve = Curve(edge, marks[:-1], marks[1:], np.ones(len(marks) - 1), cell)
    arcs = curve.at(_PROBES[0])
    signs = regions.facing(region, solid, edge.points(arcs), domain.nudge * edge.normals(arcs))
    return replace(curve, signs=signs).only((signs != 0) & (np.diff(marks) > 10 * domain.nudge))


def _may_meet(solid: Solid, other: Solid, domain: Domain) -> bool:
    gaps = np.maximum(solid.bounds[0] - other.bounds[1], other.bounds[0] - solid.bounds[1])
    return other != solid and bool((gaps <= domain.nudge).all())


def _is_spatial(atom: Atom, domain: Domain) -> bool:
    return not isinstance(atom, Compare) or variables(atom.gap) <= set(domain.names[:2])


def _holds(edge: Outline, atom: Atom, domain: Domain, cell: Cell, arcs: Array) -> Mask:
    middle = np.full((len(arcs), cell.dimension), 0.5)
    return holds(atom, domain, swept(edge.points(arcs), cell, middle))


def _turns(edge: Outline, atom: Atom, domain: Domain, cell: Cell) -> Array:
    if not isinstance(atom, Compare) or atom.relation == "=":
        return np.empty(0)
    test = partial(_holds, edge, atom, domain, cell)
    arcs = np.union1d(edge.knots, np.linspace(0, edge.knots[-1], _SCAN))
    changes = np.flatnonzero(np.diff(test(arcs)))
    return turning(test, arcs[changes], arcs[changes + 1])


def _truths(curve: Curve, spatial: Sequence[Atom], domain: Domain) -> Mask:
    """`[pieces, atoms]`: which hold along a whole piece."""
    truths = np.ones((len(curve.starts), len(spatial)), bool)
    for column, atom in enumerate(spatial):
        for share in _PROBES:
            truths[:, column] &= _holds(curve.outline, atom, domain, curve.cell, curve.at(share))
    return truths


def _in_time(curve: Curve, domain: Domain, where: Predicate | bool) -> list[Patch]:
    if isinstance(where, bool):
        return [curve] if where else []
    read = set().union(*(variables(a.gap) for a in atoms(where) if isinstance(a, Compare)))
    if read.isdisjoint(domain.names[:2]):
        parts = list(cut(curve.cell, domain, where))
        if all(isinstance(part, Cell) for part in parts):
            return [replace(curve, cell=part) for part in parts if isinstance(part, Cell)]
    return trimmed_patch(curve, domain, where)
