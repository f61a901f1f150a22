"""Patches: the parts of a place, each the image of a unit cube."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.domain import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.predicates import Predicate, holds


class Patch(Protocol):
    @property
    def dimension(self) -> int:
        """That of the cube."""

    @property
    def measure(self) -> float:
        """Length, area or volume, or 1 for a point."""

    @property
    def coverage(self) -> float:
        """The share of the cube's points that `map` keeps."""

    def map(self, unit: Array) -> Sample:
        """The images of points that are spread evenly over the cube."""


@dataclass(frozen=True, eq=False)
class Cell:
    """A box, flat along the axes where `low` equals `high`. A side of the domain has a normal."""

    low: Array
    high: Array
    normal: Array | None = None

    @cached_property
    def free(self) -> NDArray[np.intp]:
        """The columns along which the cell is not flat."""
        return np.flatnonzero(self.high > self.low)

    @property
    def dimension(self) -> int:
        return len(self.free)

    @cached_property
    def measure(self) -> float:
        return float(np.prod((self.high - self.low)[self.free]))

    @property
    def coverage(self) -> float:
        return 1.0

    @property
    def centre(self) -> Array:
        return (self.low + self.high) / 2

    def map(self, unit: Array) -> Sample:
        count = len(unit)
        columns = np.zeros((len(self.low), count))
        columns[self.free] = unit.T
        columns *= (self.high - self.low)[:, None]
        columns += self.low[:, None]
        normals = None if self.normal is None else self.normal[None].repeat(count, axis=0)
        return Sample(columns.T, np.full(count, self.measure / max(count, 1)), normals)

    def between(self, column: int, low: float, high: float) -> Cell:
        lows, highs = self.low.copy(), self.high.copy()
        lows[column], highs[column] = low, high
        return replace(self, low=lows, high=highs)

    def flattened(self, columns: int) -> Cell:
        """Without any extent along its first columns."""
        return Cell(self.low, np.concatenate([self.low[:columns], self.high[columns:]]))


def swept(spatial: Array, cell: Cell, unit: Array) -> Array:
    """Points in space, with the other coordinates from a cell that is flat in space."""
    points = cell.map(unit).points
    points[:, : spatial.shape[1]] = spatial
    return points


@dataclass(frozen=True, eq=False)
class Trimmed:
    """The part of a patch where a condition holds."""

    whole: Patch
    domain: Domain
    where: Predicate
    share: float

    @property
    def dimension(self) -> int:
        return self.whole.dimension

    @property
    def measure(self) -> float:
        return self.share * self.whole.measure

    @property
    def coverage(self) -> float:
        return self.share * self.whole.coverage

    def map(self, unit: Array) -> Sample:
        drawn = self.whole.map(unit)
        return drawn.select(holds(self.where, self.domain, drawn.points))


def cells(domain: Domain, place: Place) -> list[Cell]:
    """The domain's box or its sides, sliced at the place's fixed coordinates."""
    box = Cell(
        np.array([axis.low for axis in domain.axes], float),
        np.array([axis.high for axis in domain.axes], float),
    )
    if (box.low > box.high).any():
        return []
    found = _sides(domain, box) if place.boundary else [box]
    for name, value in place.fixed:
        column = domain.index(name)
        tolerance = domain.axes[column].tolerance
        found = [
            cell.between(column, nearest, nearest)
            for cell in found
            if abs((nearest := min(max(value, cell.low[column]), cell.high[column])) - value)
            <= tolerance
        ]
    return found


def _sides(domain: Domain, box: Cell) -> list[Cell]:
    directions = np.eye(len(domain.space))
    return [
        replace(box.between(column, end, end), normal=sign * directions[column] + 0.0)
        for column, axis in enumerate(domain.space)
        if not axis.periodic
        for end, sign in ((axis.low, -1.0), (axis.high, 1.0))
    ]
