"""The set on which a problem is posed, and the parts of it that terms hold on."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array
from pdec.geometry.predicates import Mask, Predicate

__all__ = ["Array", "Axis", "Domain", "Place", "Sample"]

RELATIVE_TOLERANCE = 1e-9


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
    """Space axes as declared, then time, then parameters: the order of a point's columns."""

    axes: tuple[Axis, ...]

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
        return np.asarray(((points >= low) & (points <= high)).all(axis=-1))

    def clipped(self, name: str, low: float, high: float) -> Domain:
        """The part between `low` and `high` on one axis, which stays periodic only if whole."""
        axes = list(self.axes)
        axis = axes[self.index(name)]
        low, high = max(low, axis.low), min(high, axis.high)
        periodic = axis.periodic and (low, high) == (axis.low, axis.high)
        axes[self.index(name)] = replace(axis, low=low, high=high, periodic=periodic)
        return replace(self, axes=tuple(axes))


@dataclass(frozen=True)
class Place:
    """The whole domain, or its boundary in space, cut down by `where` and by `fixed` coordinates.

    Periodic sides are not boundary.
    """

    boundary: bool = False
    where: Predicate | None = None
    fixed: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Sample:
    """Points `[n, axes]`, the measure `[n]` that each stands for, and normals `[n, space axes]`."""

    points: Array
    weights: Array
    normals: Array | None = None

    def select(self, kept: NDArray[Any] | slice) -> Sample:
        normals = None if self.normals is None else self.normals[kept]
        return Sample(self.points[kept], self.weights[kept], normals)
