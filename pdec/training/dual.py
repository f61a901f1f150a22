"""The linearisation of a network with more weights than rows: (J'J + d)^-1 J' = J' (JJ' + d)^-1."""

from __future__ import annotations

from functools import partial, reduce

import torch
from torch import Tensor

from pdec.training.dense import damped_solver, gram_of, jacobian
from pdec.training.system import Solve, System

# Entries of the partial sums of JJ' that the workers hold.
_MOST_AT_ONCE = 100_000_000


class DualLinearisation:
    """Its loads are the rows that J' would multiply, so nothing is as large as weights squared."""

    def __init__(self, system: System, weights: Tensor) -> None:
        model = system.model.with_weights(weights)
        self._slopes = weights.new_empty(len(weights), system.rows)
        self.gradient = self.residual = weights.new_empty(system.rows)
        found, start = system.workers.map(partial(jacobian, system, model), system.blocks), 0
        for residual, slopes in found:
            rows = slice(start, start := start + len(residual))
            self.residual[rows], self._slopes[:, rows] = residual, slopes
        shares = min(system.workers.count, max(_MOST_AT_ONCE // system.rows**2, 1))
        parts = torch.tensor_split(self._slopes.T, shares, dim=1)
        self._kernel = reduce(Tensor.add_, system.workers.map(gram_of, parts))

    def factor(self, damping: float) -> Solve | None:
        solve = damped_solver(self._kernel, damping)
        return solve and (lambda load: self._slopes @ solve(load))

    def jvp(self, step: Tensor) -> Tensor:
        return step @ self._slopes

    def vjp(self, rows: Tensor) -> Tensor:
        return rows

    def gram_times(self, step: Tensor) -> Tensor:
        return self.jvp(step)
