"""Bodies and faces of solids, each swept evenly by straight fibres.

`fibres` takes points of a unit cube and gives segments `origin + t*span` from all coordinates but
the last. The point at `t = last^(1/power)` is then uniformly distributed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from pdec.geometry.facets import Facets
from pdec.geometry.formula import Array
from pdec.geometry.meshes import Mesh
from pdec.geometry.outlines import circle
from pdec.geometry.polygons import Polygon
from pdec.geometry.solids import Cylinder, Ellipsoid


@dataclass(frozen=True, eq=False)
class Slab:
    """A box, perhaps flat, with fibres along one axis."""

    low: Array
    high: Array
    axis: int
    normal: Array | None = None
    power = 1

    @property
    def dimension(self) -> int:
        return int((self.high > self.low).sum())

    @property
    def measure(self) -> float:
        return float(np.prod((self.high - self.low)[self.high > self.low]))

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        extents, along = self.high - self.low, np.arange(len(self.low)) == self.axis
        origins, across = np.tile(self.low, (len(unit), 1)), (extents > 0) & ~along
        origins[:, across] += unit[:, :-1] * extents[across]
        return origins, np.broadcast_to(extents * along, origins.shape)


@dataclass(frozen=True, eq=False)
class Fan:
    """A ball, an ellipse or a cylinder's cap, with the rows of `radii` as its half axes."""

    centre: Array
    radii: Array
    normal: Array | None = None

    @property
    def dimension(self) -> int:
        return len(self.radii)

    @property
    def power(self) -> int:
        return self.dimension

    @property
    def measure(self) -> float:
        return _ball_volume(self.dimension) * float(np.linalg.norm(self.radii, axis=1).prod())

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        spans = _on_sphere(unit[:, :-1]) @ self.radii
        return np.broadcast_to(self.centre, spans.shape), spans


@dataclass(frozen=True, eq=False)
class Sphere:
    """No straight line lies in it, so its fibres are points."""

    ball: Ellipsoid
    power = 1

    @property
    def dimension(self) -> int:
        return len(self.ball.centre) - 1

    @property
    def measure(self) -> float:
        space = self.dimension + 1
        return float(space * _ball_volume(space) * self.ball.radii[0] ** self.dimension)

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        origins = np.array(self.ball.centre) + self.ball.radii[0] * _on_sphere(unit)
        return origins, np.zeros_like(origins)


@dataclass(frozen=True, eq=False)
class Rod:
    cylinder: Cylinder
    dimension = 3
    power = 2

    @property
    def measure(self) -> float:
        return math.pi * self.cylinder.radius**2 * self.cylinder.length

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        start, end = np.array([self.cylinder.start, self.cylinder.end])
        return start + unit[:, :1] * (end - start), _spokes(self.cylinder, unit[:, 1])


@dataclass(frozen=True, eq=False)
class Tube:
    cylinder: Cylinder
    dimension = 2
    power = 1

    @property
    def measure(self) -> float:
        return 2 * math.pi * self.cylinder.radius * self.cylinder.length

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        start, end = np.array([self.cylinder.start, self.cylinder.end])
        origins = start + _spokes(self.cylinder, unit[:, 0])
        return origins, np.broadcast_to(end - start, origins.shape)


@dataclass(eq=False)
class Trapezoids:
    polygon: Polygon
    totals: Array = field(init=False)
    dimension = 2
    power = 1

    def __post_init__(self) -> None:
        left, right, y = self.polygon.trapezoids.T
        self.totals = np.append(0.0, np.cumsum((right - left).mean(axis=0) * (y[1] - y[0])))

    @property
    def measure(self) -> float:
        return float(self.totals[-1])

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        areas = unit[:, 0] * self.measure
        chosen = np.searchsorted(self.totals[1:-1], areas)
        share = (areas - self.totals[chosen]) / np.diff(self.totals)[chosen]
        bottom, top = self.polygon.trapezoids[chosen].swapaxes(0, 1)
        a, b = bottom[:, 1] - bottom[:, 0], top[:, 1] - top[:, 0]
        # The height below which lies this share of a trapezoid of widths a and b.
        rise = share * (a + b) / (a + np.sqrt(a * a + share * (b * b - a * a)))
        left, right, y = (bottom + rise[:, None] * (top - bottom)).T
        return np.column_stack([left, y]), np.column_stack([right - left, 0 * y])


Sweep: TypeAlias = Slab | Fan | Sphere | Rod | Tube | Trapezoids | Facets


def body(solid: Ellipsoid | Cylinder | Polygon) -> Sweep:
    if isinstance(solid, Ellipsoid):
        return Fan(np.array(solid.centre), np.diag(solid.radii))
    return Rod(solid) if isinstance(solid, Cylinder) else Trapezoids(solid)


def faces(solid: Ellipsoid | Cylinder | Mesh) -> list[Sweep]:
    if isinstance(solid, Mesh):
        return [Facets(solid.shell, np.flatnonzero(solid.shell.areas))]
    if isinstance(solid, Ellipsoid):
        return [Sphere(solid)]
    axis, radii = solid.frame[0], solid.radius * solid.frame[1:]
    caps = Fan(np.array(solid.start), radii, -axis), Fan(np.array(solid.end), radii, axis)
    return [Tube(solid), *caps]


def normals(face: Sweep, points: Array) -> Array:
    """Out of the face's solid."""
    if isinstance(face, Facets):
        return face.normals(points)
    if isinstance(face, Sphere):
        return face.ball.scaled(points)
    if isinstance(face, Tube):
        return face.cylinder.local(points)[:, 1:] @ face.cylinder.frame[1:] / face.cylinder.radius
    if isinstance(face, Slab | Fan) and face.normal is not None:
        return np.broadcast_to(face.normal, points.shape)
    raise TypeError("a body has no normals")


def distances(face: Sweep, points: Array) -> Array:
    """How far points on a curved solid's edge are from this one of its faces."""
    if isinstance(face, Facets):
        return np.where(face.holds(points), 0.0, np.inf)
    if isinstance(face, Tube):
        return np.abs(np.hypot(*face.cylinder.local(points).T[1:]) - face.cylinder.radius)
    if isinstance(face, Fan) and face.normal is not None:
        return np.abs((points - face.centre) @ face.normal)
    return np.zeros(len(points))


def _spokes(cylinder: Cylinder, turns: Array) -> Array:
    return cylinder.radius * circle(2 * np.pi * turns) @ cylinder.frame[1:]


def _ball_volume(dimension: int) -> float:
    return float(math.pi ** (dimension / 2) / math.gamma(dimension / 2 + 1))


def _on_sphere(unit: Array) -> Array:
    """Keeps area: on a sphere, all coordinates but two fill a ball evenly."""
    around, rest = circle(2 * np.pi * unit[:, 0]), unit.shape[1] - 1
    if rest == 0:
        return around
    if rest == 1:
        ball = 2 * unit[:, 1:] - 1
    else:
        ball = unit[:, 1:2] ** (1 / rest) * _on_sphere(unit[:, 2:])
    return np.hstack([np.sqrt((1 - (ball**2).sum(axis=1, keepdims=True)).clip(0)) * around, ball])
