"""Tensor-product B-splines at fixed points: scattered ones, or nodes of a grid."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pdec.models.jets import Algebra, Orders
from pdec.models.knots import Knots

_LEAST_FOR_GRID = 256
_MOST_SPARE_NODES = 6


@dataclass(frozen=True, eq=False)
class Stencil:
    """For each axis: the points' cells, and the derivatives `[order, functions, n]` on them."""

    knots: tuple[Knots, ...]
    cells: tuple[Tensor, ...]
    factors: tuple[Tensor, ...]

    @property
    def scattered(self) -> Stencil:
        return self

    def jets(self, coefficients: Tensor, streams: Sequence[Orders]) -> Tensor:
        """`[outputs, streams, n]`, summed over one axis after another."""
        index = columns_of(self.knots, self.cells)
        near = coefficients.flatten(1).index_select(1, index.flatten())
        sums: dict[Orders, Tensor] = {(): near.unflatten(1, index.shape)}
        for depth, factors in enumerate(self.factors):
            heads = dict.fromkeys(stream[: depth + 1] for stream in streams)
            sums = {head: _contract(sums[head[:-1]], factors[head[-1]]) for head in heads}
        return torch.stack([sums[stream] for stream in streams], dim=1)


@dataclass(frozen=True, eq=False)
class Grid:
    """Points that are most of the nodes of a grid, where sums run line by line at far less cost.

    `lines` locates each axis' own lines, and `picks` says which of them each point is on.
    """

    lines: Stencil
    picks: tuple[Tensor, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.lines.cells))

    @cached_property
    def nodes(self) -> Tensor:
        return torch.from_numpy(np.ravel_multi_index([p.numpy() for p in self.picks], self.shape))

    @cached_property
    def scattered(self) -> Stencil:
        cells = (own[pick] for own, pick in zip(self.lines.cells, self.picks, strict=True))
        factors = (own[..., pick] for own, pick in zip(self.lines.factors, self.picks, strict=True))
        return Stencil(self.lines.knots, tuple(cells), tuple(factors))

    def jets(self, coefficients: Tensor, streams: Sequence[Orders]) -> Tensor:
        sums: dict[Orders, Tensor] = {(): coefficients}
        for depth, matrices in enumerate(self.matrices):
            heads = dict.fromkeys(stream[: depth + 1] for stream in streams)
            sums = {head: sums[head[:-1]].movedim(1, -1) @ matrices[head[-1]] for head in heads}
        return torch.stack([sums[s].flatten(1).index_select(1, self.nodes) for s in streams], dim=1)

    def pull(self, adjoint: Tensor, streams: Sequence[Orders]) -> Tensor:
        """The transpose of `jets`."""
        sums = dict(zip(streams, self.spread(adjoint).unbind(1), strict=True))
        for matrices in reversed(self.matrices):
            before, sums = sums, {}
            for head, values in before.items():
                part = (values @ matrices[head[-1]].T).movedim(-1, 1)
                sums[head[:-1]] = sums[head[:-1]] + part if head[:-1] in sums else part
        return sums[()]

    def spread(self, values: Tensor) -> Tensor:
        """From `[…, n]` to the whole grid, with zeros at the spare nodes."""
        whole = values.new_zeros(*values.shape[:-1], math.prod(self.shape))
        return whole.index_add_(-1, self.nodes, values).unflatten(-1, self.shape)

    @cached_property
    def matrices(self) -> list[Tensor]:
        """For each axis, `[order, functions, lines]`."""
        lines, found = self.lines, []
        for knots, cells, factors in zip(lines.knots, lines.cells, lines.factors, strict=True):
            rows = columns_of([knots], [cells]).long().expand_as(factors)
            whole = factors.new_zeros(len(factors), knots.count, len(cells))
            found.append(whole.scatter_add_(1, rows, factors))
        return found


def stencil_at(knots: tuple[Knots, ...], points: Tensor, algebra: Algebra) -> Stencil | Grid:
    orders = [max(stream[k] for stream in algebra.streams) for k in range(len(knots))]

    def located(lines: Sequence[Tensor]) -> Stencil:
        found = [own.locate(x, order) for own, x, order in zip(knots, lines, orders, strict=True)]
        return Stencil(knots, tuple(cell for cell, _ in found), tuple(own for _, own in found))

    if len(knots) > 1 and not points.requires_grad and _may_be_grid(points):
        lines, picks = zip(
            *(np.unique(x, return_inverse=True) for x in points.numpy().T), strict=True
        )
        if math.prod(map(len, lines)) <= _MOST_SPARE_NODES * len(points):
            grid = Grid(
                located([*map(torch.from_numpy, lines)]), tuple(map(torch.from_numpy, picks))
            )
            if np.bincount(grid.nodes.numpy()).max() == 1:
                return grid
    return located(points.unbind(1))


def columns_of(knots: Sequence[Knots], cells: Sequence[Tensor]) -> Tensor:
    """`[functions along each axis…, n]`: which of an output's coefficients each point reads."""
    index = torch.zeros_like(cells[0], dtype=torch.int32)
    for own, cell in zip(knots, cells, strict=True):
        steps = torch.arange(own.degree + 1, dtype=torch.int32)[:, None]
        index = (index * own.count).unsqueeze(-2) + (cell.int() + steps) % own.count
    return index


def _may_be_grid(points: Tensor) -> bool:
    """Neighbours in a grid share a coordinate."""
    if torch.compiler.is_exporting() or len(points) < _LEAST_FOR_GRID:
        return False
    return bool((points[:16] == points[1:17]).any())


def _contract(near: Tensor, factor: Tensor) -> Tensor:
    """Sums `[outputs, functions, …, n]` against `[functions, n]`."""
    total = near[:, 0] * factor[0]
    for k in range(1, len(factor)):
        total.addcmul_(near[:, k], factor[k])
    return total
