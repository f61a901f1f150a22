"""A grid across one axis of space, whose bins list the triangles that lie over them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pdec.geometry.formula import Array
from pdec.geometry.polygons import Indices

_MOST_ENTRIES = 2**21
_BLOCK_PAIRS = 2**17


class Bins:
    """`corners` is `[triangles, 3, 3]`. A bin also lists the triangles within `margin` of it."""

    def __init__(self, corners: Array, axis: int, margin: float) -> None:
        self.across = [(axis + 1) % 3, (axis + 2) % 3]
        flat = corners[..., self.across]
        self.low, extent = flat.min(axis=(0, 1)), np.ptp(flat, axis=(0, 1))
        # CAD tools make long slivers, each of which crosses many bins.
        lengths = (np.ptp(flat, axis=1) / extent).sum()
        self.size = int(max(min(np.sqrt(len(flat)) + 8, _MOST_ENTRIES / lengths), 1))
        self.width = extent / self.size
        owners, bins = self._covered(flat, margin / self.width)
        self.triangles = owners[np.argsort(bins, kind="stable")]
        self.counts = np.bincount(bins, minlength=self.size**2)
        self.starts = np.cumsum(self.counts) - self.counts

    def over_points(self, points: Array) -> Iterator[tuple[Indices, Indices]]:
        """In blocks, the pairs of a point and a triangle that may lie over or under it."""
        column, row = self._index((points[:, self.across] - self.low) / self.width).T
        return self._pairs(np.arange(len(points)), row * self.size + column)

    def over_segments(self, starts: Array, ends: Array) -> Iterator[tuple[Indices, Indices]]:
        """The same for segments. A pair may come more than once."""
        flat = np.stack([starts, ends, ends], axis=1)[..., self.across]
        step = max(4 * _BLOCK_PAIRS // self.size, 1)
        for first in range(0, len(flat), step):
            owners, bins = self._covered(flat[first : first + step], np.zeros(2))
            yield from self._pairs(owners + first, bins)

    def _pairs(self, owners: Indices, bins: Indices) -> Iterator[tuple[Indices, Indices]]:
        totals = np.cumsum(self.counts[bins])
        marks = np.arange(_BLOCK_PAIRS, totals.max(initial=0), _BLOCK_PAIRS)
        cuts = np.unique(np.searchsorted(totals, marks))
        for own, block in zip(np.split(owners, cuts), np.split(bins, cuts), strict=True):
            rows, entries = _runs(self.starts[block], self.counts[block])
            yield own[rows], self.triangles[entries]

    def _index(self, scaled: Array) -> Indices:
        return np.nan_to_num(scaled).clip(0, self.size - 1).astype(np.intp)

    def _covered(self, flat: Array, margin: Array) -> tuple[Indices, Indices]:
        """The pairs of a plane triangle and a bin that it reaches, found row by row."""
        scaled = (flat - self.low) / self.width
        first = self._index(scaled[..., 1].min(axis=1) - margin[1])
        last = self._index(scaled[..., 1].max(axis=1) + margin[1])
        owners, rows = _runs(first, last - first + 1)
        left, right = _reach(scaled[owners], rows - margin[1], rows + 1 + margin[1])
        first, last = self._index(left - margin[0]), self._index(right + margin[0])
        strips, columns = _runs(first, np.maximum(last - first + 1, 0))
        return owners[strips], rows[strips] * self.size + columns


def _reach(triangles: Array, bottom: Array, top: Array) -> tuple[Array, Array]:
    """The least and the greatest x of each triangle between two heights."""
    left, right = np.full(len(triangles), np.inf), np.full(len(triangles), -np.inf)
    for corner in range(3):
        (x, y), (u, v) = triangles[:, corner].T, triangles[:, corner - 1].T
        met = (np.minimum(y, v) <= top + 1e-6) & (np.maximum(y, v) >= bottom - 1e-6)
        for height, end in ((bottom, 0.0), (top, 1.0)):
            share = np.divide(height - y, v - y, out=np.full(len(y), end), where=v != y)
            found = np.where(met, x + share.clip(0, 1) * (u - x), np.nan)
            left, right = np.fmin(left, found), np.fmax(right, found)
    return left, right


def _runs(firsts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Runs of consecutive integers laid end to end, and the run that each is of."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]
