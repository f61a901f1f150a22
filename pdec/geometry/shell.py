"""A closed surface of triangles: what it holds, and where points and lines meet it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pdec.geometry.bins import Bins
from pdec.geometry.formula import Array, Mask
from pdec.geometry.polygons import Indices

# As shares of the part's size.
_MARGIN = 1e-5
_ON_SURFACE = 1e-9
# A line through an edge must not slip between its two triangles by rounding.
_OVERHANG = 1e-9


class Shell:
    """`vertices` `[n, 3]`, and the three of them `[m, 3]` that make each of the `faces`."""

    def __init__(self, vertices: Array, faces: Indices) -> None:
        self.vertices, self.faces, self.corners = vertices, faces, vertices[faces]
        self.bounds = vertices.min(axis=0), vertices.max(axis=0)
        self.size = float(np.ptp(vertices, axis=0).max())
        self.rounding = max(_ON_SURFACE * self.size, 16 * np.spacing(np.abs(vertices).max()))
        doubled = np.cross(*(self.corners[:, 1:] - self.corners[:, :1]).swapaxes(0, 1))
        self.areas = np.linalg.norm(doubled, axis=1) / 2
        self.normals = doubled / np.where(self.areas, 2 * self.areas, 1.0)[:, None]
        self._bins: dict[tuple[int, float], Bins] = {}

    @cached_property
    def volume(self) -> float:
        return float(self.areas @ _dots(self.corners[:, 0] - self.bounds[0], self.normals) / 3)

    def inside(self, points: Array) -> Mask:
        """Whether an odd number of triangles lies above each point, whatever their winding."""
        above = np.zeros(len(points), np.intp)
        within = np.flatnonzero(((points >= self.bounds[0]) & (points <= self.bounds[1])).all(1))
        for rows, triangles in self._across(2).over_points(points[within]):
            above += np.bincount(self._under(points, within[rows], triangles), minlength=len(above))
        return np.asarray(above % 2 == 1)

    def nearest(self, points: Array, slack: float) -> Indices:
        """Each point's closest triangle within the slack, or -1."""
        found, least = np.full(len(points), -1), np.full(len(points), np.inf)
        for rows, triangles in self._across(2, slack).over_points(points):
            heights = _dots(points[rows] - self.corners[triangles, 0], self.normals[triangles])
            close = (np.abs(heights) <= slack) & (self.areas[triangles] > 0)
            rows, triangles = rows[close], triangles[close]
            distances = np.hypot(heights[close], self._beside(points[rows], triangles))
            np.minimum.at(least, rows, distances)
            best = (distances == least[rows]) & (distances <= slack)
            found[rows[best]] = triangles[best]
        return found

    def crossings(self, origins: Array, spans: Array) -> Array:
        """As for any solid. Lines along an axis are followed past the ends of their segments."""
        bins = self._across(int(np.abs(spans).sum(axis=0).argmax()))
        met = [(np.empty(0, np.intp), np.empty(0))]
        for rows, triangles in bins.over_segments(origins, origins + spans):
            along = self._pierced(origins[rows], spans[rows], triangles)
            met.append((rows[np.isfinite(along)], along[np.isfinite(along)]))
        rows, along = map(np.concatenate, zip(*met, strict=True))
        order = np.lexsort((along, rows))
        rows, along = rows[order], along[order]
        gaps = np.diff(along, prepend=-np.inf) * np.linalg.norm(spans[rows], axis=1)
        distinct = (gaps > self.rounding) | (np.diff(rows, prepend=-1) > 0)
        rows, along = rows[distinct], along[distinct]
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        found = np.full((len(origins), ranks.max(initial=-1) + 1), np.nan)
        found[rows, ranks] = along
        return found

    def _across(self, axis: int, slack: float = 0.0) -> Bins:
        key = axis, max(slack, _MARGIN * self.size)
        if key not in self._bins:
            self._bins[key] = Bins(self.corners, *key)
        return self._bins[key]

    @cached_property
    def _by_y(self) -> Array:
        """`[corner, coordinate, triangle]`, with the corners in order of y."""
        order = np.argsort(self.corners[..., 1], axis=1)[..., None]
        return np.take_along_axis(self.corners, order, axis=1).transpose(1, 2, 0).copy()

    def _under(self, points: Array, rows: Indices, triangles: Indices) -> Indices:
        """Two triangles work out their common edge alike, so no point falls in both or neither."""
        ys, y = self._by_y[:, 1], points[rows, 1]
        level = (ys[0][triangles] <= y) & (y < ys[2][triangles])
        rows, y = rows[level], y[level]
        low, middle, high = self._by_y.take(triangles[level], axis=2)
        lower, x = y < middle[1], points[rows, 0]
        long = _at_y(low, high, y)
        short = _at_y(np.where(lower, low, middle), np.where(lower, middle, high), y)
        over = (long[0] > x) != (short[0] > x)
        rows, long, short = rows[over], long[:, over], short[:, over]
        z = long[1] + (x[over] - long[0]) / (short[0] - long[0]) * (short[1] - long[1])
        return rows[z > points[rows, 2]]

    def _beside(self, points: Array, triangles: Indices) -> Array:
        """How far each point lies beside its triangle, measured in the triangle's plane."""
        corners, normals = self.corners[triangles], self.normals[triangles]
        outside, least = np.zeros(len(points), bool), np.full(len(points), np.inf)
        for corner in range(3):
            offsets = points - corners[:, corner - 1]
            edges = corners[:, corner] - corners[:, corner - 1]
            sideways, squares = _dots(np.cross(edges, normals), offsets), _dots(edges, edges)
            along = _dots(offsets, edges)
            beyond = along - along.clip(0, squares)
            least = np.minimum(least, np.hypot(sideways, beyond) / np.sqrt(squares))
            outside |= sideways > 0
        return np.where(outside, least, 0.0)

    def _pierced(self, origins: Array, spans: Array, triangles: Indices) -> Array:
        """Where each line meets its triangle, or NaN: the Möller-Trumbore test."""
        apex, first, second = self.corners[triangles].swapaxes(0, 1)
        first, second, offsets = first - apex, second - apex, origins - apex
        across, turned = np.cross(spans, second), np.cross(offsets, first)
        volume = _dots(first, across)
        grazing = np.abs(volume) <= 1e-12 * self.areas[triangles] * np.abs(spans).sum(axis=1)
        volume[grazing | (self.areas[triangles] == 0)] = np.nan
        u, v = _dots(offsets, across) / volume, _dots(spans, turned) / volume
        met = (u >= -_OVERHANG) & (v >= -_OVERHANG) & (u + v <= 1 + _OVERHANG)
        return np.where(met, _dots(second, turned) / volume, np.nan)


def _at_y(start: Array, end: Array, y: Array) -> Array:
    """The x and z of edges `[3, n]`."""
    return np.asarray(start[::2] + (y - start[1]) / (end[1] - start[1]) * (end[::2] - start[::2]))


def _dots(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", left, right))
