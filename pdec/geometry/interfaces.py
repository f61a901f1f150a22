"""Surfaces inside the domain, with normals that point to where a formula is positive."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pdec.geometry.cube import kronecker
from pdec.geometry.cutting import cut
from pdec.geometry.domain import Domain, Place, Sample
from pdec.geometry.formula import Array, Formula, evaluate, variables
from pdec.geometry.patches import Cell, Patch, Trimmed, cells
from pdec.geometry.predicates import Compare, Predicate, holds
from pdec.geometry.regions import inside

_STEP = 1e-11
_SCAN = 256
_HALVINGS = 56
_PILOT_POINTS = 2048


def beside(domain: Domain, points: Array, normals: Array | None, side: int) -> Array:
    """Points just off an interface. One without normals lies across time."""
    directions = np.zeros_like(points)
    if normals is None:
        directions[:, len(domain.space)] = 1.0
    else:
        directions[:, : len(domain.space)] = normals
    steps = [max(_STEP * a.extent, 64 * math.ulp(max(-a.low, a.high))) for a in domain.axes]
    moved = points + side * (np.abs(directions) @ steps)[:, None] * directions
    for column, axis in enumerate(domain.axes):
        if axis.periodic:
            moved[moved[:, column] < axis.low, column] += axis.extent
    return np.asarray(moved)


def zeros(
    domain: Domain, level: Formula, feet: Array, column: int, marks: Array
) -> tuple[np.ndarray, Array]:
    """The rows and the points at which the formula changes sign, on lines along one axis."""
    name = domain.names[column]
    columns = domain.columns(feet[:, None]) | {name: marks[None]}
    signs = evaluate(level, columns) > 0
    rows, ranks = np.nonzero(signs[:, 1:] != signs[:, :-1])
    low, high, points = marks[ranks], marks[ranks + 1], feet[rows]
    for _ in range(_HALVINGS):
        points[:, column] = middle = (low + high) / 2
        before = (evaluate(level, domain.columns(points)) > 0) == signs[rows, ranks]
        low, high = np.where(before, middle, low), np.where(before, high, middle)
    return rows, points


@dataclass(frozen=True, eq=False)
class LevelSet:
    """Where a formula of space changes sign in a cell, found along lines that pierce it."""

    domain: Domain
    level: Formula
    cell: Cell

    @cached_property
    def columns(self) -> list[int]:
        return sorted(map(self.domain.index, variables(self.level)))

    @property
    def dimension(self) -> int:
        return self.cell.dimension - 1

    @cached_property
    def _pilot(self) -> Sample:
        return self.map(kronecker(_PILOT_POINTS, self.dimension))

    @property
    def measure(self) -> float:
        return float(self._pilot.weights.sum())

    @property
    def coverage(self) -> float:
        return len(self._pilot.weights) / _PILOT_POINTS

    def face(self, column: int) -> Cell:
        return self.cell.between(column, self.cell.low[column], self.cell.low[column])

    def map(self, unit: Array) -> Sample:
        shares = np.array_split(unit, len(self.columns))
        return self.pierced(
            [self.face(k).map(share) for k, share in zip(self.columns, shares, strict=True)]
        )

    def pierced(self, feet: Sequence[Sample]) -> Sample:
        """A line along axis a stands for A/|n_a| of the surface; each takes the share n_a^2."""
        parts = []
        for column, own in zip(self.columns, feet, strict=True):
            marks = np.linspace(self.cell.low[column], self.cell.high[column], _SCAN)
            rows, points = zeros(self.domain, self.level, own.points, column, marks)
            normals = self._normals(points)
            parts.append((points, own.weights[rows] * np.abs(normals[:, column]), normals))
        found = Sample(*map(np.concatenate, zip(*parts, strict=True)))
        return found.select(found.weights > 0)

    def _normals(self, points: Array) -> Array:
        slopes = np.zeros((len(points), len(self.domain.space)))
        for column in self.columns:
            ends = np.stack([points, points])
            ends[..., column] += 1e-6 * (self.cell.high - self.cell.low)[column] * np.c_[[-1, 1]]
            rise = np.diff(evaluate(self.level, self.domain.columns(ends)), axis=0)
            slopes[:, column] = rise / np.diff(ends[..., column], axis=0)
        with np.errstate(invalid="ignore"):
            return np.asarray(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Interface:
    """The part of a patch that has the domain on both sides. A flat one is given its `normal`."""

    whole: Patch
    domain: Domain
    where: Predicate | None = None
    normal: Array | None = None

    @property
    def dimension(self) -> int:
        return self.whole.dimension

    @cached_property
    def _shares(self) -> tuple[float, float]:
        """Of the whole patch's measure, and of its points."""
        count = min(round(_PILOT_POINTS / self.whole.coverage), 2**14) if self.dimension else 1
        pilot = self.whole.map(kronecker(count, self.dimension))
        kept = self.kept(pilot).weights
        return kept.sum() / (pilot.weights.sum() or 1.0), len(kept) / max(len(pilot.weights), 1)

    @property
    def measure(self) -> float:
        return self._shares[0] * self.whole.measure

    @property
    def coverage(self) -> float:
        return self._shares[1] * self.whole.coverage

    def map(self, unit: Array) -> Sample:
        return self.kept(self.whole.map(unit))

    def kept(self, found: Sample) -> Sample:
        domain = self.domain
        if self.normal is not None:
            found = replace(found, normals=np.tile(self.normal, (len(found.points), 1)))
        if self.where is not None:
            found = found.select(holds(self.where, domain, found.points))
        for side in (1, -1) if found.normals is not None else ():
            points = beside(domain, found.points, found.normals, side)[:, : len(domain.space)]
            found = found.select(inside(domain.region or domain.box, points))
        return found


def flat(domain: Domain, place: Place, slices: Sequence[Patch]) -> list[Patch]:
    """From the patches of the slice that the place fixes."""
    normal = np.array([float(axis.name == place.fixed[0][0]) for axis in domain.space])
    found = (Interface(part, domain, None, normal if normal.any() else None) for part in slices)
    return [patch for patch in found if patch.coverage]


def curved(domain: Domain, place: Place) -> Iterator[Patch]:
    assert place.across is not None
    for cell in cells(domain, Place()):
        # The smaller side's box, so that no line steps over a small inclusion.
        sides = Compare(place.across, "<", 0.0), Compare(place.across, ">", 0.0)
        boxes = [p.whole for s in sides for p in cut(cell, domain, s) if isinstance(p, Trimmed)]
        box = min([cell, *(b for b in boxes if isinstance(b, Cell))], key=lambda b: b.measure)
        count = len(domain.space)
        for column in range(count, len(domain.axes)):
            box = box.between(column, cell.low[column], cell.high[column])
        whole = LevelSet(domain, place.across, box)
        if whole.coverage and (patch := Interface(whole, domain, place.where)).coverage:
            yield patch
