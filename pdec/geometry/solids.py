"""The closed shapes that regions are built of. Points are arrays `[n, space axes]`.

Each has `bounds`, `inside`, `near` (its edge) and `crossings`: for the segments
`origin + t*span`, values `t` `[n, k]` among which are all those on its edge, padded with NaN.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from pdec.geometry.formula import Array, Mask
from pdec.geometry.meshes import Mesh
from pdec.geometry.polygons import Polygon

Point: TypeAlias = tuple[float, ...]


@dataclass(frozen=True)
class Box:
    low: Point
    high: Point

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return np.array(self.low, float), np.array(self.high, float)

    def inside(self, points: Array) -> Mask:
        return self._excess(points) <= 0

    def near(self, points: Array, slack: float) -> Mask:
        return np.abs(self._excess(points)) <= slack

    def crossings(self, origins: Array, spans: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.hstack([(end - origins) / spans for end in self.bounds])

    def _excess(self, points: Array) -> Array:
        sides = zip(points.T, self.low, self.high, strict=True)
        return np.asarray(np.max([np.maximum(a - x, x - b) for x, a, b in sides], axis=0))


@dataclass(frozen=True)
class Ellipsoid:
    """An ellipse, or a ball in any dimension."""

    centre: Point
    radii: Point

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return np.subtract(self.centre, self.radii), np.add(self.centre, self.radii)

    def scaled(self, points: Array) -> Array:
        """Coordinates in which this is the unit ball."""
        return (points - np.array(self.centre)) / np.array(self.radii)

    def inside(self, points: Array) -> Mask:
        scaled = self.scaled(points)
        return dots(scaled, scaled) <= 1

    def near(self, points: Array, slack: float) -> Mask:
        scaled = self.scaled(points)
        slope = 2 * np.linalg.norm(scaled / np.array(self.radii), axis=1)
        return np.asarray(np.abs(dots(scaled, scaled) - 1) <= slack * slope)

    def crossings(self, origins: Array, spans: Array) -> Array:
        return _at_distance(self.scaled(origins), spans / np.array(self.radii), 1.0)


@dataclass(frozen=True)
class Cylinder:
    start: Point
    end: Point
    radius: float

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(np.subtract(self.end, self.start)))

    @cached_property
    def frame(self) -> Array:
        """Orthonormal rows: the direction of the axis, then two across it."""
        axis = np.subtract(self.end, self.start) / self.length
        across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
        across /= np.linalg.norm(across)
        return np.array([axis, across, np.cross(axis, across)])

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        reach = self.radius * np.linalg.norm(self.frame[1:], axis=0)
        return np.minimum(self.start, self.end) - reach, np.maximum(self.start, self.end) + reach

    def local(self, points: Array) -> Array:
        return (points - np.array(self.start)) @ self.frame.T

    def inside(self, points: Array) -> Mask:
        return self._excess(points) <= 0

    def near(self, points: Array, slack: float) -> Mask:
        return np.abs(self._excess(points)) <= slack

    def crossings(self, origins: Array, spans: Array) -> Array:
        origins, spans = self.local(origins), spans @ self.frame.T
        with np.errstate(all="ignore"):
            caps = (np.array([0.0, self.length]) - origins[:, :1]) / spans[:, :1]
        return np.hstack([caps, _at_distance(origins[:, 1:], spans[:, 1:], self.radius)])

    def _excess(self, points: Array) -> Array:
        along, *across = self.local(points).T
        ends = np.maximum(-along, along - self.length)
        return np.asarray(np.maximum(ends, np.hypot(*across) - self.radius))


Solid: TypeAlias = Box | Ellipsoid | Cylinder | Polygon | Mesh


def box(low: Array, high: Array) -> Box:
    return Box(tuple(low.tolist()), tuple(high.tolist()))


def dots(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _at_distance(origins: Array, spans: Array, radius: float) -> Array:
    """Measured from each line's closest approach, which keeps the digits for a small radius."""
    with np.errstate(all="ignore"):
        squares = dots(spans, spans)
        middle = -dots(origins, spans) / squares
        closest = origins + middle[:, None] * spans
        half = np.sqrt((radius**2 - dots(closest, closest)) / squares)
        return np.column_stack([middle - half, middle + half])
