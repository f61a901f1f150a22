"""Simple polygons, with the methods of a solid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array, Mask

Indices: TypeAlias = NDArray[np.intp]

_BLOCK_PAIRS = 2**18
# A line through a vertex must not slip between its two edges by rounding.
_OVERHANG = 1e-9


@dataclass(frozen=True)
class Polygon:
    """Distinct vertices, in either sense."""

    vertices: tuple[tuple[float, ...], ...]

    @cached_property
    def starts(self) -> Array:
        return np.array(self.vertices, float)

    @cached_property
    def ends(self) -> Array:
        return np.roll(self.starts, -1, axis=0)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return self.starts.min(axis=0), self.starts.max(axis=0)

    def inside(self, points: Array) -> Mask:
        edges, rows = self._level_with(points[:, 1], 0.0)
        passed = rows[self._x(edges, points[rows, 1]) > points[rows, 0]]
        return np.asarray(np.bincount(passed, minlength=len(points)) % 2 == 1)

    def near(self, points: Array, slack: float) -> Mask:
        edges, rows = self._level_with(points[:, 1], slack)
        offsets, spans = points[rows] - self.starts[edges], (self.ends - self.starts)[edges]
        along = ((offsets * spans).sum(axis=1) / (spans**2).sum(axis=1)).clip(0, 1)
        close = np.linalg.norm(offsets - along[:, None] * spans, axis=1) <= slack
        return np.bincount(rows[close], minlength=len(points)) > 0

    def crossings(self, origins: Array, spans: Array) -> Array:
        step = max(1, _BLOCK_PAIRS // len(self.starts))
        blocks = [
            self._crossings(origins[row : row + step], spans[row : row + step])
            for row in range(0, max(len(origins), 1), step)
        ]
        width = max(block.shape[1] for block in blocks)
        return np.vstack(
            [np.pad(b, ((0, 0), (0, width - b.shape[1])), constant_values=np.nan) for b in blocks]
        )

    def self_crossing(self) -> Array | None:
        """A point where an edge is met by another away from its own ends."""
        spans = self.ends - self.starts
        found = self.crossings(self.starts, spans)
        edges, columns = np.nonzero(np.abs(found - 0.5) < 0.5 - 1e-6)
        if not len(edges):
            return None
        return np.asarray(self.starts[edges[0]] + found[edges[0], columns[0]] * spans[edges[0]])

    @cached_property
    def trapezoids(self) -> Array:
        """`[n, (bottom, top), (left x, right x, y)]`, which together make up the polygon."""
        levels = np.unique(self.starts[:, 1])
        edges, slabs = self._level_with(levels[:-1], 0.0)
        ys = np.column_stack([levels[slabs], levels[slabs + 1]])
        xs = self._x(edges[:, None], ys)
        order = np.lexsort((xs.sum(axis=1), slabs))
        return np.stack([xs[order[::2]], xs[order[1::2]], ys[order[::2]]], axis=-1)

    def _level_with(self, heights: Array, slack: float) -> tuple[Indices, Indices]:
        """The pairs of an edge and a height that it spans."""
        order = np.argsort(heights)
        ends = np.sort([self.starts[:, 1], self.ends[:, 1]], axis=0)
        edges, ranks = between(heights[order], ends[0] - slack, ends[1] + slack)
        return edges, order[ranks]

    def _x(self, edges: Indices, heights: Array) -> Array:
        starts, spans = self.starts[edges], (self.ends - self.starts)[edges]
        return starts[..., 0] + (heights - starts[..., 1]) / spans[..., 1] * spans[..., 0]

    def _crossings(self, origins: Array, spans: Array) -> Array:
        edges, offsets, spans = (
            self.ends - self.starts,
            self.starts - origins[:, None],
            spans[:, None],
        )
        turn = _cross(spans, edges)
        parallel = np.abs(turn) <= 1e-12 * np.hypot(*spans.T).T * np.hypot(*edges.T)
        turn[parallel] = np.nan
        on_edge = np.abs(_cross(offsets, spans) / turn - 0.5) <= 0.5 + _OVERHANG
        return within_segment(np.where(on_edge, _cross(offsets, edges) / turn, np.nan))


def between(values: Array, lows: Array, highs: Array) -> tuple[Indices, Indices]:
    """Each pair of an interval `[low, high)` and one of the sorted values in it."""
    first = np.searchsorted(values, lows)
    counts = np.searchsorted(values, highs) - first
    owners = np.repeat(np.arange(len(lows)), counts)
    return owners, np.arange(len(owners)) + (first - np.cumsum(counts) + counts)[owners]


def within_segment(crossings: Array) -> Array:
    """Each row's values from 0 to 1 in order, padded with as little NaN as can be."""
    kept = (crossings >= 0) & (crossings <= 1)
    return np.sort(np.where(kept, crossings, np.nan))[:, : kept.sum(axis=1).max(initial=0)]


def _cross(left: Array, right: Array) -> Array:
    return left[..., 0] * right[..., 1] - left[..., 1] * right[..., 0]
