"""A model as one torch module with no branches, which can be traced for any number of points."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from pdec.models.jets import algebra_for
from pdec.models.model import Model
from pdec.models.network import Network
from pdec.models.pieces import Piece
from pdec.models.spline import Spline
from pdec.models.tape import Tape
from pdec.results.exports.conditions import constant, contains, holds
from pdec.results.exports.stacks import Search, StackedSplines


class _ExactFactors(TorchFunctionMode):
    """Makes a tensor of each float in a sum or product, which ONNX would round to float32."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if getattr(func, "__name__", "").strip("_") in ("add", "radd", "mul", "rmul"):
            args = [constant(own) if isinstance(own, float) else own for own in args]
        return func(*args, **(kwargs or {}))


class FlatNetwork(torch.nn.Module):
    def __init__(self, piece: Piece, network: Network, columns: Sequence[int]) -> None:
        super().__init__()
        self.piece, self.columns = piece, list(columns)
        self.network = replace(network, arrays={})
        for name, array in network.arrays.items():
            self.register_buffer(name, array.detach().clone(memory_format=torch.contiguous_format))

    def forward(self, points: Tensor, member: Tensor) -> Tensor:
        network = replace(self.network, arrays=dict(self.named_buffers()))
        algebra = algebra_for([(0,) * len(self.columns)])
        own = torch.stack([points[:, column] for column in self.columns], 1)
        with _ExactFactors():
            outputs = network.jets(network.locate(own, algebra), Tape(algebra))[:, 0].T
        return outputs * constant(self.piece.sizes) + constant(self.piece.offsets)


class FlatModel(torch.nn.Module):
    """Maps points `[n, axes]` to values `[n, fields]`, which are NaN outside the domain.

    Each point falls in a slot, which is a material and a window. `members` `[groups, slots]` says
    which piece of a group serves there, and `served` `[fields, slots]` which group gives a field.
    """

    members: Tensor
    served: Tensor

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.layout, self.atlas = model.layout, model.atlas
        self.fields = [field.name for field in model.layout.fields]
        self.windows = Search([np.array(self.atlas.starts or [0.0])])
        alike: dict[Hashable, list[Piece]] = {}
        for piece in model.pieces:
            alike.setdefault(_kind(piece), []).append(piece)
        self.groups = torch.nn.ModuleList(map(self._group, alike.values()))
        self.outputs = [pieces[0].fields for pieces in alike.values()]
        self._assign(model, list(alike.values()))

    def _group(self, pieces: Sequence[Piece]) -> torch.nn.Module:
        basis = pieces[0].basis
        columns = [self.layout.domain.index(axis.name) for axis in basis.axes]
        if isinstance(basis, Spline):
            return StackedSplines(pieces, columns)
        return FlatNetwork(pieces[0], basis, columns)

    def _assign(self, model: Model, groups: Sequence[Sequence[Piece]]) -> None:
        seats = {piece: (g, k) for g, own in enumerate(groups) for k, piece in enumerate(own)}
        starts: Sequence[float | None] = self.atlas.starts or [None]
        slots = [(material, start) for material in self.atlas.materials or [()] for start in starts]
        members = np.zeros((len(groups), len(slots)), np.int64)
        served = np.full((len(self.fields), len(slots)), -1, np.int64)
        for slot, (material, start) in enumerate(slots):
            for piece in (model.pieces[k] for k in self.atlas.serving(material, start)):
                group, members[seats[piece][0], slot] = seats[piece]
                served[[self.fields.index(name) for name in piece.fields], slot] = group
        self.register_buffer("members", torch.tensor(members))
        self.register_buffer("served", torch.tensor(served))

    def forward(self, points: Tensor) -> Tensor:
        slot = self._slot(points)
        members, served = self.members.index_select(1, slot), self.served.index_select(1, slot)
        values = [torch.zeros_like(points[:, 0])] * len(self.fields)
        for number, (group, names) in enumerate(zip(self.groups, self.outputs, strict=True)):
            found = group(points, members[number])
            for output, k in enumerate(map(self.fields.index, names)):
                values[k] = torch.where(served[k] == number, found[:, output], values[k])
        inside = contains(self.layout.domain, points)
        return torch.where(inside[:, None], torch.stack(values, 1), constant(np.nan))

    def _slot(self, points: Tensor) -> Tensor:
        atlas = self.atlas
        columns = dict(zip(self.layout.domain.names, points.unbind(1), strict=True))
        slot = torch.zeros_like(points[:, 0], dtype=torch.int64)
        if atlas.axis and atlas.starts[1:]:
            slot = self.windows(columns[atlas.axis.name], slot)
        if not atlas.materials:
            return slot
        truths = torch.stack([holds(jump, columns) for jump in self.layout.jumps], 1).float()
        misses = (truths[:, None] - constant(atlas.materials).float()).abs().sum(2)
        return slot + misses.argmin(1) * max(len(atlas.starts), 1)


def _kind(piece: Piece) -> Hashable:
    """Equal for pieces whose tables can be stacked."""
    if not isinstance(basis := piece.basis, Spline):
        return piece
    return piece.fields, *(axis.name for axis in basis.axes), *(k.degree for k in basis.knots)
