"""The edge of a plane solid, as a closed curve of its arc length."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from pdec.geometry.formula import Array, Mask
from pdec.geometry.polygons import Polygon
from pdec.geometry.solids import Box, Ellipsoid, Solid

_ANGLES = np.linspace(0, 2 * np.pi, 4097)
_HALVINGS = 54


class Polyline:
    """Between two `knots`, which are arc lengths, each coordinate of an outline is monotonic."""

    def __init__(self, polygon: Polygon) -> None:
        self.starts, self.spans = polygon.starts, polygon.ends - polygon.starts
        self.lengths = np.linalg.norm(self.spans, axis=1)
        self.knots = np.append(0.0, np.cumsum(self.lengths))

    def points(self, arcs: Array) -> Array:
        edges = np.searchsorted(self.knots[1:-1], arcs, "right")
        along = (arcs - self.knots[edges]) / self.lengths[edges]
        return np.asarray(self.starts[edges] + along[:, None] * self.spans[edges])

    def normals(self, arcs: Array) -> Array:
        """To the right of the way along the curve."""
        edges = np.searchsorted(self.knots[1:-1], arcs, "right")
        return np.asarray(self.spans[edges, ::-1] * (1, -1) / self.lengths[edges, None])

    def meetings(self, solid: Solid) -> Array:
        """Arc lengths among which are all those where the solid's edge is met."""
        along = solid.crossings(self.starts, self.spans)
        edges, columns = np.nonzero((along > 0) & (along < 1))
        arcs = self.knots[edges] + along[edges, columns] * self.lengths[edges]
        return np.asarray(arcs[solid.near(self.points(arcs), 1e-8 * self.knots[-1])])


class Oval:
    def __init__(self, ellipse: Ellipsoid) -> None:
        self.ellipse = ellipse
        self.centre, self.radii = np.array(ellipse.centre), np.array(ellipse.radii)
        speeds = np.linalg.norm(self.radii[::-1] * circle(_ANGLES), axis=1)
        self.arcs = np.append(0.0, np.cumsum(speeds[1:] + speeds[:-1]) * _ANGLES[1] / 2)
        self.knots = self.arcs[:: len(_ANGLES) // 4]

    def points(self, arcs: Array) -> Array:
        return np.asarray(self.centre + self.radii * circle(np.interp(arcs, self.arcs, _ANGLES)))

    def normals(self, arcs: Array) -> Array:
        slopes = circle(np.interp(arcs, self.arcs, _ANGLES)) / self.radii
        return np.asarray(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))

    def meetings(self, solid: Solid) -> Array:
        other = outline(solid)
        if isinstance(other, Oval):
            angles = self._angles(other)
        else:
            along = self.ellipse.crossings(other.starts, other.spans)
            edges, columns = np.nonzero(np.abs(along - 0.5) <= 0.5 + 1e-9)
            met = other.starts[edges] + along[edges, columns, None] * other.spans[edges]
            angles = np.arctan2(*self.ellipse.scaled(met).T[::-1])
        return np.asarray(np.interp(angles % (2 * np.pi), _ANGLES, self.arcs))

    def _angles(self, other: Oval) -> Array:
        """(p + a cos)^2 + (q + b sin)^2 = 1 is a quartic in z = exp(i angle)."""
        (p, q), (a, b) = (self.centre - other.centre) / other.radii, self.radii / other.radii
        even, odd = (a * a - b * b) / 4, complex(p * a, q * b)
        middle = p * p + q * q + (a * a + b * b) / 2 - 1
        even *= abs(even) > 1e-12 * a * a
        roots = np.roots([even, odd.conjugate(), middle, odd, even])
        return np.asarray(np.angle(roots[np.abs(np.abs(roots) - 1) < 1e-6]))


Outline: TypeAlias = Polyline | Oval


@lru_cache(maxsize=1024)
def outline(solid: Solid) -> Outline:
    if isinstance(solid, Ellipsoid):
        return Oval(solid)
    if isinstance(solid, Box):
        (left, bottom), (right, top) = solid.low, solid.high
        solid = Polygon(((left, bottom), (right, bottom), (right, top), (left, top)))
    if not isinstance(solid, Polygon):
        raise TypeError(f"a {type(solid).__name__} does not lie in a plane")
    return Polyline(solid)


def circle(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def turning(test: Callable[[Array], Mask], lows: Array, highs: Array) -> Array:
    """Where the test changes its answer in each interval, by bisection."""
    first = test(lows)
    for _ in range(_HALVINGS if len(lows) else 0):
        middles = (lows + highs) / 2
        same = test(middles) == first
        lows, highs = np.where(same, middles, lows), np.where(same, highs, middles)
    return lows
