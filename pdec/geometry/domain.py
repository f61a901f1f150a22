"""The set on which a problem is posed, and the parts of it that terms hold on."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array, Formula, Mask
from pdec.geometry.predicates import Predicate
from pdec.geometry.regions import Combined, Region, closure
from pdec.geometry.solids import Box

__all__ = ["Array", "Axis", "Domain", "Place", "Sample"]

RELATIVE_TOLERANCE = 1e-9
# No decimal lies exactly on a curved edge, so six digits are taken to be on it.
_EDGE_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Axis:
    name: str
    kind: Literal["space", "time", "param"]
    low: float
    high: float
    periodic: bool = False

    @property
    def extent(self) -> float:
        return self.high - self.low

    @property
    def tolerance(self) -> float:
        """Coordinates this close are one. Far from the origin, rounding sets the floor."""
        rounding = 4 * math.ulp(max(abs(self.low), abs(self.high)))
        return max(RELATIVE_TOLERANCE * self.extent, rounding)


@dataclass(frozen=True)
class Domain:
    """Space axes as declared, then time, then parameters: the order of a point's columns.

    Space is the `region`, which the axes then bound, or without one their whole box.
    """

    axes: tuple[Axis, ...]
    region: Region | None = None

    @property
    def box(self) -> Box:
        return Box(tuple(a.low for a in self.space), tuple(a.high for a in self.space))

    @cached_property
    def nudge(self) -> float:
        """A step in space that clears rounding, and is shorter than any feature."""
        rounding = 64 * math.ulp(max(map(abs, (*self.box.low, *self.box.high))))
        return max(10 * min(axis.tolerance for axis in self.space), rounding)

    @property
    def slack(self) -> float:
        """A point this close to the region's edge is on it."""
        return max(_EDGE_TOLERANCE * min(axis.extent for axis in self.space), self.nudge)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.axes)

    @property
    def space(self) -> tuple[Axis, ...]:
        return tuple(axis for axis in self.axes if axis.kind == "space")

    @property
    def time(self) -> Axis | None:
        return next((axis for axis in self.axes if axis.kind == "time"), None)

    def index(self, name: str) -> int:
        """The column of the named axis."""
        return self.names.index(name)

    def columns(self, points: Array) -> dict[str, Array]:
        """Views of the points' coordinates, by name."""
        return {axis.name: points[..., column] for column, axis in enumerate(self.axes)}

    def contains(self, points: Array) -> Mask:
        """Which points are in the closed domain, within the axes' tolerances."""
        low = np.array([axis.low - axis.tolerance for axis in self.axes])
        high = np.array([axis.high + axis.tolerance for axis in self.axes])
        found = np.asarray(((points >= low) & (points <= high)).all(axis=-1))
        if self.region is not None:
            found[found] = closure(self.region, points[found][:, : len(self.space)], self.slack)
        return found

    def clipped(self, name: str, low: float, high: float) -> Domain:
        """The part between `low` and `high` on one axis, which stays periodic only if whole."""
        axes = list(self.axes)
        axis = axes[self.index(name)]
        low, high = max(low, axis.low), min(high, axis.high)
        periodic = axis.periodic and (low, high) == (axis.low, axis.high)
        axes[self.index(name)] = replace(axis, low=low, high=high, periodic=periodic)
        clipped = replace(self, axes=tuple(axes))
        if self.region is None or axis.kind != "space":
            return clipped
        return replace(clipped, region=Combined("&", (self.region, clipped.box)))


@dataclass(frozen=True)
class Place:
    """The whole domain, or its boundary in space, cut down by `where` and by `fixed` coordinates.

    Periodic sides are not boundary. With `across` it is an interface, whose normals point to where
    that formula grows: the slice that is `fixed`, or else where the formula changes sign.
    """

    boundary: bool = False
    where: Predicate | None = None
    fixed: tuple[tuple[str, float], ...] = ()
    across: Formula | None = None


@dataclass(frozen=True)
class Sample:
    """Points `[n, axes]`, the measure `[n]` that each stands for, and normals `[n, space axes]`."""

    points: Array
    weights: Array
    normals: Array | None = None

    def select(self, kept: NDArray[Any] | slice) -> Sample:
        normals = None if self.normals is None else self.normals[kept]
        return Sample(self.points[kept], self.weights[kept], normals)
