"""Pieces: each gives some fields, in one material and over one window of time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Axis
from pdec.geometry.formula import Array
from pdec.geometry.predicates import holds
from pdec.layout import Layout
from pdec.models.network import Network
from pdec.models.spline import Spline

Material = tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Piece:
    """Each of its fields is `offset + size * output`.

    `material` says which of the layout's jumps hold where it serves; if empty, it serves in all.
    Its window is its basis' span along the evolving axis.
    """

    basis: Network | Spline
    fields: tuple[str, ...]
    offsets: tuple[float, ...]
    sizes: tuple[float, ...]
    material: Material = ()

    def entry(self) -> dict[str, Any]:
        return {
            "fields": self.fields,
            "offsets": self.offsets,
            "sizes": self.sizes,
            "material": self.material,
            "axes": [asdict(axis) for axis in self.basis.axes],
            "kind": "spline" if isinstance(self.basis, Spline) else "network",
            "basis": self.basis.structure(),
        }

    @classmethod
    def restore(cls, entry: Mapping[str, Any], arrays: Mapping[str, Tensor]) -> Piece:
        kinds: dict[str, type[Network | Spline]] = {"network": Network, "spline": Spline}
        axes = tuple(Axis(**axis) for axis in entry["axes"])
        basis = kinds[entry["kind"]].restore(axes, entry["basis"], arrays)
        return cls(
            basis, *(tuple(entry[key]) for key in ("fields", "offsets", "sizes", "material"))
        )


def evolving_axis(layout: Layout) -> Axis | None:
    """The axis along which a model may be cut into windows: time, or an ODE's only axis."""
    axes = layout.domain.axes
    return layout.domain.time or (axes[0] if len(axes) == 1 else None)


def partial_span(layout: Layout, pieces: Sequence[Piece]) -> Axis | None:
    """The part of the evolving axis that the windows cover, unless that is all of it."""
    whole = evolving_axis(layout)
    if whole is None:
        return None
    spans = [axis for piece in pieces for axis in piece.basis.axes if axis.name == whole.name]
    low = min((span.low for span in spans), default=whole.low)
    high = max((span.high for span in spans), default=whole.high)
    rounding = 1e-9 * (whole.high - whole.low)
    short = low > whole.low + rounding or high < whole.high - rounding
    return replace(whole, low=low, high=high) if short else None


def materials_at(layout: Layout, points: Array) -> np.ndarray:
    """`[n, jumps]`: which of the jumps hold at each point."""
    truths = [holds(jump, layout.domain, points) for jump in layout.jumps]
    return np.array(truths, bool).reshape(len(truths), len(points)).T


class Atlas:
    """Finds the pieces that serve each point."""

    def __init__(self, layout: Layout, pieces: Sequence[Piece]) -> None:
        self.layout = layout
        self.axis = evolving_axis(layout)
        self.materials = sorted({piece.material for piece in pieces} - {()})
        starts = [self._start(piece) for piece in pieces]
        self.starts = sorted({start for start in starts if start is not None})
        self._served: dict[tuple[Material, float | None], list[int]] = {}
        for index, (piece, start) in enumerate(zip(pieces, starts, strict=True)):
            self._served.setdefault(
                (piece.material, start if self.starts[1:] else None), []
            ).append(index)

    def cover(self, points: Tensor) -> Iterator[tuple[int, Tensor | None]]:
        """Each piece that serves any of the points, and those points' rows; `None` for all."""
        if len(self._served) == 1:
            yield from ((index, None) for indices in self._served.values() for index in indices)
            return
        at = points.detach().cpu().numpy()
        window, material = self.windows(at), self._materials(at)
        starts = [self.starts[k] for k in np.unique(window)] if self.starts[1:] else []
        for start in (None, *starts):
            during = True if start is None else window == self.starts.index(start)
            for k, own in enumerate([(), *self.materials]):
                inside = np.broadcast_to(during & (material == k if own else True), len(at))
                if (own, start) in self._served and inside.any():
                    rows = torch.from_numpy(np.flatnonzero(inside)).to(points.device)
                    for index in self._served[own, start]:
                        yield index, None if inside.all() else rows

    def serving(self, material: Material, start: float | None) -> list[int]:
        """The pieces that serve a material in the window from `start`. Later ones prevail."""
        keys = dict.fromkeys((own, when) for when in (None, start) for own in ((), material))
        return [index for key in keys for index in self._served.get(key, ())]

    def windows(self, points: Array) -> np.ndarray:
        column = self.layout.domain.index(self.axis.name) if self.axis else 0
        return np.searchsorted(self.starts[1:], points[:, column], side="right")

    def _materials(self, points: Array) -> np.ndarray:
        """Counted from 1. A point on an edge may match none exactly, and takes the closest."""
        if not self.materials:
            return np.zeros(len(points), int)
        truths = materials_at(self.layout, points)
        return np.asarray(1 + (truths[:, None] != np.array(self.materials)).sum(-1).argmin(1))

    def _start(self, piece: Piece) -> float | None:
        name = self.axis.name if self.axis else None
        return next((axis.low for axis in piece.basis.axes if axis.name == name), None)
