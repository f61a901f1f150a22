"""A model: pieces that each give some fields on a part of the domain, and the unknown constants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from pdec.layout import Layout, Need
from pdec.models.constants import Constant
from pdec.models.jets import Algebra, Orders, algebra_for
from pdec.models.network import Network
from pdec.models.pieces import Atlas, Piece
from pdec.models.tape import Tape

_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Share:
    """What one piece gives to a set of needs at fixed points.

    `links` holds, for each need that it serves, the need's index, the output and the stream.
    `rows` are the points that it covers, or `None` for all.
    """

    piece: int
    rows: Tensor | None
    algebra: Algebra
    located: Any
    links: tuple[tuple[int, int, int], ...]


@dataclass(frozen=True, eq=False)
class Model:
    """`sizes` are the fields' typical variations. Weights run piece by piece, then constants."""

    layout: Layout
    pieces: tuple[Piece, ...]
    sizes: tuple[float, ...]
    constants: tuple[Constant, ...] = ()

    @cached_property
    def starts(self) -> list[int]:
        """Where each piece's weights start, and then the constants'."""
        return [0, *accumulate(len(piece.basis.weights) for piece in self.pieces)]

    @cached_property
    def weights(self) -> Tensor:
        parts = [piece.basis.weights for piece in self.pieces]
        return torch.cat([*parts, parts[0].new_tensor([c.weight for c in self.constants])])

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.layout, self.pieces)

    @property
    def device(self) -> torch.device:
        return self.pieces[0].basis.weights.device

    @property
    def unknowns(self) -> dict[str, float]:
        return {constant.name: constant.value for constant in self.constants}

    def with_weights(self, weights: Tensor) -> Model:
        *parts, rest = weights.tensor_split(self.starts[1:])
        pieces = [
            replace(piece, basis=piece.basis.with_weights(part))
            for piece, part in zip(self.pieces, parts, strict=True)
        ]
        constants = [
            replace(constant, weight=weight)
            for constant, weight in zip(self.constants, rest.tolist(), strict=True)
        ]
        return replace(self, pieces=tuple(pieces), constants=tuple(constants))

    def to(self, device: torch.device | str) -> Model:
        return self.with_weights(self.weights.to(device))

    def locate(
        self, needs: Sequence[Need], points: Tensor, summed: Mapping[Orders, float] | None = None
    ) -> list[Share]:
        """A network gives the weighted sum of the derivatives in `summed` as the highest of them,
        and leaves the others at zero."""
        shares = []
        for index, rows in self.atlas.cover(points):
            piece, own = self.pieces[index], points if rows is None else points[rows]
            columns = [self.layout.domain.index(axis.name) for axis in piece.basis.axes]
            served = {
                k: (piece.fields.index(need.field), tuple(need.orders[c] for c in columns))
                for k, need in enumerate(needs)
                if need.field in piece.fields
                and sum(need.orders[c] for c in columns) == sum(need.orders)
            }
            if served:
                wanted = [orders for _, orders in served.values()]
                algebra = algebra_for(wanted, _collapsed(piece, columns, summed or {}))
                links = tuple(
                    (k, out, algebra.index[orders])
                    for k, (out, orders) in served.items()
                    if orders in algebra.index
                )
                located = piece.basis.locate(own[:, columns], algebra)
                shares.append(Share(index, rows, algebra, located, links))
        return shares

    def read(
        self, shares: Sequence[Share], out: Tensor, tapes: Sequence[Tape] | None = None
    ) -> Tensor:
        """Fill `out` `[needs, n]` with the derivatives that `shares` were located for."""
        for k, share in enumerate(shares):
            piece = self.pieces[share.piece]
            jets = piece.basis.jets(share.located, tapes[k] if tapes else Tape(share.algebra))
            rows = slice(None) if share.rows is None else share.rows
            for need, output, stream in share.links:
                scaled = jets[output, stream] * piece.sizes[output]
                out[need, rows] = scaled if stream else scaled + piece.offsets[output]
        return out

    def seeds(self, share: Share, slopes: Tensor) -> Tensor:
        """Slopes `[size, needs, n]` as the adjoint `[outputs, size, streams, n]` of a piece."""
        piece = self.pieces[share.piece]
        slopes = slopes if share.rows is None else slopes[..., share.rows]
        streams = len(share.algebra.streams)
        seeds = slopes.new_zeros(len(piece.fields), len(slopes), streams, slopes.shape[-1])
        for need, output, stream in share.links:
            seeds[output, :, stream].add_(slopes[:, need], alpha=piece.sizes[output])
        return seeds

    def derivatives(self, needs: Sequence[Need], points: Tensor) -> Tensor:
        """`[needs, n]` at `points` `[n, axes]`."""
        order = None
        if self.atlas.starts[1:] and len(points) > _CHUNK:
            # So that each chunk meets only a few windows.
            order = torch.from_numpy(self.atlas.windows(points.detach().numpy()).argsort())
        parts = [
            self.read(self.locate(needs, chunk), chunk.new_zeros(len(needs), len(chunk)))
            for chunk in (points if order is None else points[order]).split(_CHUNK)
        ]
        found = torch.cat(parts, dim=1)
        return found if order is None else found[:, order.argsort()]

    def values(self, points: Tensor) -> Tensor:
        """`[n, fields]` at `points` `[n, axes]`."""
        return self.derivatives(value_needs(self.layout), points).T

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The structure as JSON, and the arrays by name."""
        pieces = [piece.entry() for piece in self.pieces]
        arrays = {
            f"{index}.{name}": array.detach().cpu().clone(memory_format=torch.contiguous_format)
            for index, piece in enumerate(self.pieces)
            for name, array in piece.basis.arrays.items()
        }
        constants = [asdict(constant) for constant in self.constants]
        return {"pieces": pieces, "sizes": self.sizes, "constants": constants}, arrays

    @classmethod
    def restore(
        cls, layout: Layout, structure: Mapping[str, Any], arrays: Mapping[str, Tensor]
    ) -> Model:
        owned: dict[int, dict[str, Tensor]] = {}
        for key, array in arrays.items():
            index, name = key.split(".", 1)
            owned.setdefault(int(index), {})[name] = array
        pieces = [Piece.restore(entry, owned[k]) for k, entry in enumerate(structure["pieces"])]
        constants = tuple(Constant(**entry) for entry in structure["constants"])
        return cls(layout, tuple(pieces), tuple(structure["sizes"]), constants)


def _collapsed(
    piece: Piece, columns: Sequence[int], summed: Mapping[Orders, float]
) -> dict[Orders, float]:
    """A spline's derivatives are products along its axes, which a sum of them is not."""
    if not isinstance(piece.basis, Network):
        return {}
    own = {tuple(orders[c] for c in columns): weight for orders, weight in summed.items()}
    return own if sum(map(sum, own)) == sum(map(sum, summed)) else {}


def value_needs(layout: Layout) -> tuple[Need, ...]:
    plain = (0,) * len(layout.domain.axes)
    return tuple(Need(field.name, field.name, plain) for field in layout.fields)
