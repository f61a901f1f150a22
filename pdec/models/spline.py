"""A frozen layer of tensor-product B-splines under a linear head."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Axis
from pdec.geometry.formula import Array
from pdec.models.jets import Algebra, Orders
from pdec.models.knots import Knots
from pdec.models.tape import Tape


@dataclass(frozen=True, eq=False)
class Stencil:
    """For each axis, the points' cells and the derivatives there of the functions on them."""

    cells: tuple[Tensor, ...]
    factors: tuple[Tensor, ...]


@dataclass(frozen=True, eq=False)
class Spline:
    """`coefficients` are `[outputs, functions along each axis…]`."""

    axes: tuple[Axis, ...]
    knots: tuple[Knots, ...]
    coefficients: Tensor

    @property
    def weights(self) -> Tensor:
        return self.coefficients.flatten()

    @property
    def arrays(self) -> dict[str, Tensor]:
        breaks = {
            f"breaks{k}": torch.from_numpy(knots.breaks) for k, knots in enumerate(self.knots)
        }
        return {"coefficients": self.coefficients, **breaks}

    def with_weights(self, weights: Tensor) -> Spline:
        return replace(self, coefficients=weights.view(self.coefficients.shape))

    def locate(self, points: Tensor, algebra: Algebra) -> Stencil:
        found = [
            knots.locate(points[:, k], max(stream[k] for stream in algebra.streams))
            for k, knots in enumerate(self.knots)
        ]
        factors = tuple(values for _, values in found)
        return Stencil(tuple(cell for cell, _ in found), factors)

    def jets(self, located: Stencil, tape: Tape) -> Tensor:
        """The outputs' jets `[outputs, streams, n]`, summed over one axis after another."""
        index = self.columns(located)
        near = self.coefficients.flatten(1).index_select(1, index.flatten())
        sums: dict[Orders, Tensor] = {(): near.unflatten(1, index.shape)}
        for depth, factors in enumerate(located.factors):
            heads = dict.fromkeys(stream[: depth + 1] for stream in tape.algebra.streams)
            sums = {head: _contract(sums[head[:-1]], factors[head[-1]]) for head in heads}
        return torch.stack([sums[stream] for stream in tape.algebra.streams], dim=1)

    def columns(self, located: Stencil) -> Tensor:
        """`[functions along each axis…, n]`: which of an output's coefficients each point reads."""
        index = torch.zeros_like(located.cells[0], dtype=torch.int32)
        for knots, cell, steps in zip(self.knots, located.cells, self._steps, strict=True):
            own = cell.int() + steps
            index = (index * knots.count).unsqueeze(-2) + own % knots.count
        return index

    def rows(self, located: Stencil, algebra: Algebra, seeds: Array) -> Array:
        """`[n, functions]`: the Jacobian's entries in `columns`, for an adjoint `[streams, n]`."""
        used = np.flatnonzero(seeds.any(axis=1))
        orders = np.array(algebra.streams)[used].T
        *heads, last = (f.numpy()[own] for f, own in zip(located.factors, orders, strict=True))
        product = seeds[used, None]
        for factor in heads:
            product = (product[:, :, None] * factor[:, None]).reshape(len(used), -1, seeds.shape[1])
        left, right = product.transpose(2, 1, 0).copy(), last.transpose(2, 0, 1).copy()
        return np.asarray(left @ right).reshape(seeds.shape[1], -1)

    def structure(self) -> dict[str, Any]:
        return {"degrees": [knots.degree for knots in self.knots]}

    @classmethod
    def restore(
        cls, axes: tuple[Axis, ...], structure: Mapping[str, Any], arrays: Mapping[str, Tensor]
    ) -> Spline:
        knots = [
            Knots(arrays[f"breaks{k}"].numpy(), degree, axis.periodic)
            for k, (axis, degree) in enumerate(zip(axes, structure["degrees"], strict=True))
        ]
        return cls(axes, tuple(knots), arrays["coefficients"])

    @cached_property
    def _steps(self) -> list[Tensor]:
        return [torch.arange(knots.degree + 1, dtype=torch.int32)[:, None] for knots in self.knots]


def _contract(near: Tensor, factor: Tensor) -> Tensor:
    """Sums `[outputs, functions, …, n]` against `[functions, n]`."""
    total = near[:, 0] * factor[0]
    for k in range(1, len(factor)):
        total.addcmul_(near[:, k], factor[k])
    return total
