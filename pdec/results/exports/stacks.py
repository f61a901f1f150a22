"""Splines of many windows and materials as one set of tables, read by gathering."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pdec.models.knots import Knots
from pdec.models.pieces import Piece
from pdec.models.spline import Spline


def gather(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, for a matrix `table`."""
    return torch.nn.functional.embedding(rows, table)


class Search(torch.nn.Module):
    """Bisection with a fixed number of steps, in one of several rising lists laid end to end."""

    starts: Tensor
    first: Tensor
    last: Tensor

    def __init__(self, lists: Sequence[np.ndarray]) -> None:
        super().__init__()
        sizes = np.array([len(own) for own in lists])
        self.register_buffer("starts", torch.tensor(np.concatenate(lists)))
        self.register_buffer("first", torch.tensor(sizes.cumsum() - sizes))
        self.register_buffer("last", torch.tensor(sizes.cumsum() - 1))
        self.steps = [2**k for k in reversed(range(int(sizes.max() - 1).bit_length()))]

    def forward(self, x: Tensor, member: Tensor) -> Tensor:
        """The place of the last entry of list `member` that is at most `x`, or of its first."""
        found, last = self.first.index_select(0, member), self.last.index_select(0, member)
        for step in self.steps:
            trial = torch.minimum(found + step, last)
            found = torch.where(self.starts.index_select(0, trial) <= x, trial, found)
        return found


class StackedKnots(torch.nn.Module):
    """One axis of each spline. `strides` are its steps through their coefficients."""

    slopes: Tensor
    table: Tensor
    places: Tensor

    def __init__(self, knots: Sequence[Knots], strides: Sequence[int]) -> None:
        super().__init__()
        self.search, self.degree = Search([own.breaks[:-1] for own in knots]), knots[0].degree
        places = [
            (np.arange(own.cells)[:, None] + np.arange(self.degree + 1)) % own.count * stride
            for own, stride in zip(knots, strides, strict=True)
        ]
        table = np.concatenate([own.table for own in knots])
        self.register_buffer("slopes", torch.tensor(2 / np.concatenate([k.widths for k in knots])))
        self.register_buffer("table", torch.tensor(table))
        self.register_buffer("places", torch.tensor(np.concatenate(places)))

    def forward(self, x: Tensor, member: Tensor) -> tuple[Tensor, Tensor]:
        """The values of each point's functions, and their places, both `[n, degree + 1]`."""
        cell = self.search(x, member)
        own = (x - self.search.starts.index_select(0, cell)) * self.slopes.index_select(0, cell)
        own = (own - 1).clamp(-1, 1)
        powers = [torch.ones_like(own), own]
        while len(powers) <= self.degree:
            powers.append(powers[-1] * own)
        values = self.table.index_select(0, cell) @ torch.stack(powers, 1)[..., None]
        return values.squeeze(-1), self.places.index_select(0, cell)


class StackedSplines(torch.nn.Module):
    """Pieces with the same fields, axes and degrees. `columns` are their axes among a point's."""

    coefficients: Tensor
    first: Tensor

    def __init__(self, pieces: Sequence[Piece], columns: Sequence[int]) -> None:
        super().__init__()
        splines = [piece.basis for piece in pieces if isinstance(piece.basis, Spline)]
        shapes = [spline.coefficients.shape[1:] for spline in splines]
        self.columns = list(columns)
        self.axes = torch.nn.ModuleList(
            StackedKnots([s.knots[k] for s in splines], [own[k + 1 :].numel() for own in shapes])
            for k in range(len(columns))
        )
        # B-splines sum to one, so an offset can be added to every coefficient.
        blocks = [
            spline.coefficients.detach().flatten(1).T.numpy() * piece.sizes + piece.offsets
            for piece, spline in zip(pieces, splines, strict=True)
        ]
        self.register_buffer("coefficients", torch.tensor(np.concatenate(blocks)).contiguous())
        self.register_buffer("first", torch.tensor(np.cumsum([0, *map(len, blocks[:-1])])))

    def forward(self, points: Tensor, member: Tensor) -> Tensor:
        """`[n, fields]`, each row from the piece that `member` names."""
        places = self.first.index_select(0, member)[:, None]
        weights = torch.ones_like(points[:, :1])
        for axis, column in zip(self.axes, self.columns, strict=True):
            values, steps = axis(points[:, column], member)
            weights = (weights[:, :, None] * values[:, None]).flatten(1)
            places = (places[:, :, None] + steps[:, None]).flatten(1)
        return (weights[:, None] @ gather(self.coefficients, places)).squeeze(1)
