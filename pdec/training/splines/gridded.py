"""A Jacobian on the nodes of a grid, which is never formed: its products factor axis by axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.models.jets import Orders
from pdec.models.model import Model, Share
from pdec.models.stencils import Grid, columns_of
from pdec.training.splines.pairs import Pairs, every, pairs_of

# Entries of a Gram matrix: their rows, their columns and their values. Each pair comes once.
Entries = tuple[np.ndarray, np.ndarray, Array]

_ENTRIES_AT_ONCE = 400_000


class GridRows:
    """One piece's part of a block's rows `[size, n]`, given their slopes `[size, needs, n]`."""

    def __init__(self, model: Model, share: Share, slopes: Tensor) -> None:
        self.grid: Grid = share.located
        self.streams = share.algebra.streams
        self.seeds = model.seeds(share, slopes)
        self.rows = slice(None) if share.rows is None else share.rows
        self.block = (len(slopes), slopes.shape[-1])
        self.span = slice(*model.starts[share.piece : share.piece + 2])
        self.shape = (len(self.seeds), *(knots.count for knots in self.grid.lines.knots))
        self.weights = len(model.weights)
        self._read = self.seeds.ne(0).any(-1).any(1).numpy()
        self._fields: list[int] = np.flatnonzero(self._read.any(1)).tolist()

    def add_product(self, step: Array, out: Array) -> None:
        jets = self.grid.jets(torch.from_numpy(step[self.span]).view(self.shape), self.streams)
        torch.from_numpy(out).view(self.block)[:, self.rows] += (self.seeds * jets[:, None]).sum(
            (0, 2)
        )

    def add_pull(self, rows: Array, out: Array) -> None:
        own = torch.from_numpy(rows).view(self.block)[:, None, self.rows]
        out[self.span] += self.grid.pull((self.seeds * own).sum(1), self.streams).flatten().numpy()

    def add_diagonal(self, out: Array) -> None:
        own = out[self.span].reshape(self.shape)
        pairs = [pairs_of(self.grid, axis, np.equal) for axis in range(len(self.shape) - 1)]
        places = np.ix_(*(pair.left for pair in pairs))
        for field in self._fields:
            first, rest = self._contracted(field, field, pairs)
            own[field][places] += (first @ rest).reshape([len(pair.left) for pair in pairs])

    @cached_property
    def footprint(self) -> csr_array:
        """One row for each cell that holds points, with ones in the columns that it reads."""
        lines = self.grid.lines
        cells = [own[pick].numpy() for own, pick in zip(lines.cells, self.grid.picks, strict=True)]
        held = np.zeros([knots.cells for knots in lines.knots], bool)
        held[tuple(cells)] = True
        own = columns_of(lines.knots, torch.from_numpy(held).nonzero().unbind(1)).flatten(0, -2)
        columns = np.hstack([own.numpy().T + self._start(f) for f in self._fields])
        starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
        ones = np.ones(columns.size, bool)
        return csr_array((ones, columns.ravel(), starts), (len(columns), self.weights))

    @property
    def empty(self) -> bool:
        return not self._fields

    def gram(self, positions: np.ndarray) -> Iterator[Entries]:
        """With rows and columns numbered by `positions`."""
        for f, g in combinations_with_replacement(self._fields, 2):
            pairs = [pairs_of(self.grid, 0, np.less_equal if f == g else every)]
            pairs += [pairs_of(self.grid, axis, every) for axis in range(1, len(self.shape) - 1)]
            first, rest = self._contracted(f, g, pairs)
            places = positions[self.span].reshape(self.shape)
            left = places[f][:, *np.ix_(*(p.left for p in pairs[1:]))].reshape(self.shape[1], -1)
            right = places[g][:, *np.ix_(*(p.right for p in pairs[1:]))].reshape(self.shape[1], -1)
            step = _ENTRIES_AT_ONCE // rest.shape[1] + 1
            for start in range(0, first.shape[0], step):
                chunk = slice(start, start + step)
                i, j = pairs[0].left[chunk], pairs[0].right[chunk]
                part = first if step >= first.shape[0] else first[chunk]
                values, rows, columns = part @ rest, left[i], right[j]
                kept = values != 0
                if f == g:
                    kept[i == j] &= (rows <= columns)[i == j]
                yield rows[kept], columns[kept], values[kept]

    def _start(self, field: int) -> int:
        return int(self.span.start + field * np.prod(self.shape[1:]))

    def _contracted(self, f: int, g: int, pairs: Sequence[Pairs]) -> tuple[csr_array, Array]:
        """Two factors of the Gram matrix `[pairs of the first axis, pairs of the others]`."""
        spread = self._spread.numpy()
        sums: dict[tuple[Orders, Orders], Array] = {
            (self.streams[i], self.streams[j]): np.einsum(
                "e...,e...->...", spread[f, :, i], spread[g, :, j]
            )
            for i in np.flatnonzero(self._read[f])
            for j in np.flatnonzero(self._read[g])
        }
        for axis in reversed(range(1, len(pairs))):
            before, sums = sums, {}
            for (a, b), values in before.items():
                lines = values.swapaxes(axis, 0)
                part = pairs[axis].products((a[-1], b[-1])) @ lines.reshape(len(lines), -1)
                part = part.reshape(-1, *lines.shape[1:]).swapaxes(0, axis)
                key = (a[:-1], b[:-1])
                sums[key] = sums[key] + part if key in sums else part
        first = pairs[0].products(*((a[0], b[0]) for a, b in sums))
        return first, np.concatenate([own.reshape(len(own), -1) for own in sums.values()])

    @cached_property
    def _spread(self) -> Tensor:
        return self.grid.spread(self.seeds)
