"""B-splines along one axis."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pdec.geometry.formula import Array


@dataclass(frozen=True, eq=False)
class Knots:
    """The smoothest piecewise polynomials of a `degree` on the cells between `breaks`.

    Cell `i` is covered by functions `i` to `i + degree`, which wrap round on a periodic axis.
    """

    breaks: Array
    degree: int
    periodic: bool = False

    @property
    def cells(self) -> int:
        return len(self.breaks) - 1

    @property
    def count(self) -> int:
        return self.cells if self.periodic else self.cells + self.degree

    @cached_property
    def widths(self) -> Array:
        return np.diff(self.breaks)

    @cached_property
    def middles(self) -> Array:
        return self.breaks[:-1] + self.widths / 2

    @cached_property
    def centres(self) -> Array:
        """Where each function has its weight (its Greville point)."""
        windows = np.lib.stride_tricks.sliding_window_view(self._extended[1:-1], self.degree)
        centres, (low, high) = windows.mean(1)[: self.count], self.breaks[[0, -1]]
        return low + (centres - low) % (high - low) if self.periodic else centres.clip(low, high)

    @cached_property
    def table(self) -> Array:
        """`[cells, function, power]`: polynomials in a cell's own coordinate, from -1 to 1."""
        knots, half = self._extended, self.widths[:, None, None] / 2
        table = np.zeros((self.cells, 1, self.degree + 1))
        table[..., 0] = 1.0
        for m in range(1, self.degree + 1):
            # The recurrence of Cox and de Boor, on all cells at once.
            last = self.degree + 1 + np.arange(self.cells)[:, None] + np.arange(m)
            start, end = knots[last - m][..., None], knots[last][..., None]
            offset = self.breaks[:-1, None, None] - start + half
            rising = (table * offset + np.roll(table, 1, axis=-1) * half) / (end - start)
            table = np.concatenate([table - rising, np.zeros_like(table[:, :1])], axis=1)
            table[:, 1:] += rising
        return table

    def cell_of(self, x: Array) -> np.ndarray:
        return np.searchsorted(self.breaks[1:-1], x, side="right")

    def locate(self, x: Tensor, order: int) -> tuple[Tensor, Tensor]:
        """Each point's cell, and its functions' derivatives `[order + 1, degree + 1, n]`.

        Past either end, the functions keep their values there.
        """
        breaks = torch.from_numpy(self.breaks)
        x = x.clamp(self.breaks[0], self.breaks[-1])
        cell = torch.searchsorted(breaks[1:-1], x.detach().contiguous(), right=True)
        start = breaks[cell]
        slope = 2 / (breaks[cell + 1] - start)
        own = (x - start) * slope - 1
        table = self._by_power.index_select(1, cell).unflatten(0, (self.degree + 1, -1)).unbind()
        derivatives = []
        for m in range(order + 1):
            # Horner's rule for the m-th derivative over m!, which is zero past the degree.
            total = table[-1] if m <= self.degree else 0 * table[-1]
            for power in range(self.degree, m, -1):
                total = torch.addcmul(table[power - 1], total, own, value=power / (power - m))
            derivatives.append(total * (math.factorial(m) * slope**m) if m else total)
        return cell, torch.stack(derivatives)

    @cached_property
    def _by_power(self) -> Tensor:
        return torch.from_numpy(self.table.T.reshape(-1, self.cells).copy())

    @cached_property
    def _extended(self) -> Array:
        if not self.periodic:
            return np.pad(self.breaks, self.degree, mode="edge")
        turns, index = np.divmod(np.arange(-self.degree, self.cells + self.degree + 1), self.cells)
        return np.asarray(self.breaks[index] + turns * (self.breaks[-1] - self.breaks[0]))
