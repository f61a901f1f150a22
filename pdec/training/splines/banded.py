"""The Gram matrix of a sparse Jacobian, factored as a band with a dense border."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array

from pdec.geometry.formula import Array
from pdec.training.workers import Workers

_MOST_BAND = 110_000_000
_SAMPLED_ROWS = 400
_WORTH_THREADS = 500_000


class TooLarge(Exception):
    """The factor would not fit in the memory that a run allows itself."""


@dataclass(frozen=True, eq=False)
class Ordering:
    """`inner` columns, in the order of the band, and the `border` columns that follow them."""

    inner: np.ndarray
    border: np.ndarray

    def positions(self, columns: int) -> np.ndarray:
        positions = np.zeros(columns, np.int32)
        listed = np.concatenate([self.inner, self.border])
        positions[listed] = np.arange(len(listed))
        return positions

    def within(self, active: np.ndarray) -> Ordering:
        return Ordering(self.inner[active[self.inner]], self.border[active[self.border]])

    def bandwidth(self, matrix: csr_array) -> int:
        inner = len(self.inner)
        at = self.positions(matrix.shape[1])[matrix.indices]
        starts = matrix.indptr[:-1][np.diff(matrix.indptr) > 0]
        if not len(starts):
            return 0
        first = np.minimum.reduceat(at, starts)
        last = np.maximum.reduceat(np.where(at < inner, at, 0) if len(self.border) else at, starts)
        return int(max((last - first).max(), 0))


def cheapest(orderings: Sequence[Ordering], parts: Sequence[csr_array]) -> Ordering:
    if len(orderings) == 1:
        return orderings[0]
    samples = [part[:: part.shape[0] // _SAMPLED_ROWS + 1] for part in parts]

    def work(ordering: Ordering) -> float:
        width = max(map(ordering.bandwidth, samples)) + len(ordering.border)
        return len(ordering.inner) * width**2 + len(ordering.border) ** 3

    return min(orderings, key=work)


class Band:
    """A Gram matrix on an ordering's columns, wide enough for the rows of `footprints`.

    `band[j, i - j]` holds entry (i, j); `edge` holds the border's columns whole.
    """

    def __init__(self, ordering: Ordering, footprints: Sequence[csr_array], columns: int) -> None:
        self.ordering, self.positions = ordering, ordering.positions(columns)
        self.inner, extra = len(ordering.inner), len(ordering.border)
        self.width = max(map(ordering.bandwidth, footprints), default=0)
        if (self.inner + extra) * (self.width + 1 + 2 * extra) > _MOST_BAND:
            raise TooLarge
        self.band = np.zeros((self.inner, self.width + 1))
        self.edge = np.zeros((self.inner + extra, extra))

    def add_rows(self, parts: Sequence[csr_array], tiles: np.ndarray, workers: Workers) -> None:
        """`tiles` numbers the columns so that rows which start in one tile have most in common."""

        def multiplied(tile: tuple[np.ndarray, Array]) -> tuple[np.ndarray, ...]:
            at, rows = tile
            gram, split = rows.T @ rows, np.searchsorted(at, self.inner)
            own = at[:split]
            kept = (own >= own[:, None]) & (own <= own[:, None] + self.width)
            slots = (own[:, None] * self.width + own)[kept]
            return at, slots, gram[:split, :split][kept], gram[:, split:]

        hands = workers if sum(part.nnz for part in parts) > _WORTH_THREADS else Workers()
        tiled = _dense_tiles(parts, self.positions, tiles)
        for at, slots, entries, rest in hands.map(multiplied, tiled):
            np.add.at(self.band.reshape(-1), slots, entries)
            if rest.size:
                self.edge[np.ix_(at, at[-rest.shape[1] :] - self.inner)] += rest

    def add_entries(self, entries: Iterable[tuple[np.ndarray, np.ndarray, Array]]) -> None:
        """Rows, columns and values inside the band, with each pair of columns once."""
        for rows, columns, values in entries:
            slots = np.minimum(rows, columns) * np.intp(self.width) + np.maximum(rows, columns)
            np.add.at(self.band.reshape(-1), slots, values)

    def factor(self, shift: Array) -> Callable[[Array], Array] | None:
        """Solves with the matrix plus `diag(shift)`. The band is used up."""
        inner, border = self.ordering.inner, self.ordering.border
        self.band[:, 0] += shift[inner]
        lower, failed = scipy.linalg.lapack.dpbtrf(self.band.T, lower=1, overwrite_ab=1)
        if failed or not np.isfinite(lower[0]).all():
            return None

        def through_band(b: Array) -> Array:
            return np.asarray(scipy.linalg.lapack.dpbtrs(lower, b, lower=1)[0])

        coupling = self.edge[: self.inner]
        carried = through_band(coupling) if coupling.size else coupling
        try:
            corner = self.edge[self.inner :] + np.diag(shift[border]) - coupling.T @ carried
            schur = scipy.linalg.cho_factor(corner) if corner.size else None
        except (np.linalg.LinAlgError, ValueError):
            return None

        def solve(b: Array) -> Array:
            x = np.zeros_like(b)
            x[inner] = through_band(b[inner])
            if schur:
                rest = b[border] - carried.T @ b[inner]
                x[border] = scipy.linalg.cho_solve(schur, rest, check_finite=False)
                x[inner] -= carried @ x[border]
            return x

        return solve


def _dense_tiles(
    parts: Sequence[csr_array], positions: np.ndarray, tiles: np.ndarray
) -> Iterator[tuple[np.ndarray, Array]]:
    """The positions of the columns that a tile's rows read, and those rows, dense."""
    groups: dict[int, list[tuple[Array, np.ndarray, np.ndarray]]] = {}
    for part in parts:
        lengths = np.diff(part.indptr)
        filled = np.flatnonzero(lengths)
        keys = tiles[part.indices[part.indptr[filled]]]
        order = np.argsort(keys, kind="stable")
        found, starts = np.unique(keys[order], return_index=True)
        for key, rows in zip(found.tolist(), np.split(filled[order], starts[1:]), strict=False):
            groups.setdefault(key, []).append((part, rows, lengths))
    local = np.empty(len(tiles), np.int32)
    for group in groups.values():
        values, columns, counts = (
            np.concatenate(arrays)
            for arrays in zip(*(_taken(*rows) for rows in group), strict=True)
        )
        read = np.zeros(len(tiles), bool)
        read[columns] = True
        own = np.flatnonzero(read)
        at, local[own] = np.unique(positions[own], return_inverse=True)
        starts = np.append(0, np.cumsum(counts)).astype(np.int32)
        rows = csr_array((values, local[columns], starts), (len(counts), len(at)))
        yield at.astype(np.intp), rows.toarray()


def _taken(
    part: csr_array, rows: np.ndarray, lengths: np.ndarray
) -> tuple[Array, np.ndarray, np.ndarray]:
    """Some rows' values, columns and lengths."""
    if part.nnz == len(lengths) * lengths[rows[0]] == len(lengths) * lengths.max():
        shape = (len(lengths), -1)
        values, columns = part.data.reshape(shape)[rows], part.indices.reshape(shape)[rows]
        return values.ravel(), columns.ravel(), lengths[rows]
    taken = part[rows]
    return taken.data, taken.indices, lengths[rows]
