"""Products of two B-splines on the lines of a grid, of which its Gram matrices are made."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from pdec.models.stencils import Grid, columns_of

# Which pairs of functions are wanted, by their numbers.
Choice = Callable[[np.ndarray, np.ndarray], np.ndarray]


def every(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.ones(left.shape, bool)


class Pairs:
    """The chosen pairs of functions along one axis that share a line, as `left` and `right`."""

    def __init__(self, grid: Grid, axis: int, choice: Choice) -> None:
        knots, cells = grid.lines.knots[axis], grid.lines.cells[axis]
        own = columns_of([knots], [cells]).numpy().astype(int)
        left, right = np.broadcast_arrays(own[:, None], own)
        first, second, lines = np.nonzero(choice(left, right))
        keys = own[first, lines] * knots.count + own[second, lines]
        order = np.lexsort([lines, keys])
        found, starts = np.unique(keys[order], return_index=True)
        self.left, self.right = np.divmod(found, knots.count)
        self._first, self._second, self._lines = first[order], second[order], lines[order]
        self._starts = np.append(starts, len(keys))
        self._factors = grid.lines.factors[axis].numpy()
        self._products: dict[tuple[tuple[int, int], ...], csr_array] = {}

    def products(self, *orders: tuple[int, int]) -> csr_array:
        """`[pairs, lines]` for each two orders of derivative, side by side."""
        if orders not in self._products:
            count, (a, b) = self._factors.shape[-1], np.array(orders).T
            first, second, lines = self._first[:, None], self._second[:, None], self._lines[:, None]
            values = self._factors[a, first, lines] * self._factors[b, second, lines]
            columns = lines + count * np.arange(len(orders))
            self._products[orders] = csr_array(
                (values.ravel(), columns.ravel(), self._starts * len(orders)),
                (len(self.left), count * len(orders)),
            )
        return self._products[orders]


_KNOWN: WeakKeyDictionary[Grid, dict[tuple[int, Choice], Pairs]] = WeakKeyDictionary()


def pairs_of(grid: Grid, axis: int, choice: Choice) -> Pairs:
    """They outlast a Newton step, and go when the grid does."""
    known = _KNOWN.setdefault(grid, {})
    if (axis, choice) not in known:
        known[axis, choice] = Pairs(grid, axis, choice)
    return known[axis, choice]
