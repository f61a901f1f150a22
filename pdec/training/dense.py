"""The linearisation of networks, whose Jacobian is dense: one reverse pass for each block."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import numpy as np
import scipy.linalg
import torch
from torch import Tensor

from pdec.models.model import Model
from pdec.models.tape import Tape
from pdec.runtime.forms import Site
from pdec.training.goals import Block
from pdec.training.partials import Partials
from pdec.training.system import Solve, System

# Past this many entries, blocks of the Jacobian are computed again when they are needed.
_MOST_KEPT = {"cpu": 45_000_000, "cuda": 1_000_000_000}


class DenseLinearisation:
    def __init__(self, system: System, weights: Tensor) -> None:
        self.system = system
        self.model = system.model.with_weights(weights)
        self._ends = np.cumsum([block.rows for block in system.blocks]).tolist()
        self._kept: dict[int, Tensor] = {}
        self._room = _MOST_KEPT[weights.device.type] // len(weights)
        self.residual = weights.new_empty(system.rows)
        self.gradient = torch.zeros_like(weights)
        self.gram = reduce(Tensor.add_, system.workers.map(gram_of, self._first_pass()))

    def factor(self, damping: float) -> Solve | None:
        return damped_solver(self.gram, damping)

    def jvp(self, step: Tensor) -> Tensor:
        return torch.cat([step @ self._rows(k) for k in range(len(self._ends))])

    def vjp(self, rows: Tensor) -> Tensor:
        parts = rows.tensor_split(self._ends[:-1])
        return reduce(Tensor.add_, (self._rows(k) @ part for k, part in enumerate(parts)))

    def gram_times(self, step: Tensor) -> Tensor:
        return self.gram @ step

    def _rows(self, index: int) -> Tensor:
        if index in self._kept:
            return self._kept[index]
        return jacobian(self.system, self.model, self.system.blocks[index])[1]

    def _first_pass(self) -> Iterator[Tensor]:
        for index, (block, end) in enumerate(zip(self.system.blocks, self._ends, strict=True)):
            residual, rows = jacobian(self.system, self.model, block)
            self.residual[end - len(residual) : end] = residual
            self.gradient.addmv_(rows, residual)
            if end <= self._room:
                self._kept[index] = rows
            yield rows


def jacobian(system: System, model: Model, block: Block) -> tuple[Tensor, Tensor]:
    """A block's residual `[rows]`, and its derivatives `[weights, rows]`."""
    found, tapes = system.recorded(model, block)
    rows = _pulled(system, model, found, tapes, block.weights.expand_as(found.values))
    return block.residual(found.values).flatten(), rows.flatten(1)


def _pulled(
    system: System, model: Model, found: Partials, tapes: dict[Site, list[Tape]], weights: Tensor
) -> Tensor:
    """`[weights, size, n]`, for the form's outputs times `weights`."""
    rows = found.values.new_empty(len(model.weights), *found.values.shape)
    blank = dict(enumerate(rows.tensor_split(model.starts[1:])))
    parts = dict(blank)
    for site, slopes in zip(found.placed.sites, found.by_site, strict=True):
        slopes = slopes * weights[:, None]
        for share, tape in zip(system.shares(site), tapes[site], strict=True):
            seeds, part = model.seeds(share, slopes), parts[share.piece]
            fresh = blank.pop(share.piece, None) is not None
            if fresh and share.rows is None:
                tape.pull(seeds, part)
                continue
            more = part.new_empty(*part.shape[:2], seeds.shape[-1])
            tape.pull(seeds, more)
            part = part.zero_() if fresh else part
            part.add_(more) if share.rows is None else part.index_add_(2, share.rows, more)
    for part in blank.values():
        part.zero_()
    for k, constant in enumerate(model.constants):
        rows[model.starts[-1] + k] = found.by_unknown[:, k] * weights * constant.slope
    for nodes, slopes, inner in found.integrals():
        rows += nodes.summed(_pulled(system, model, inner, tapes, nodes.weights[None])) * (
            slopes * weights
        )
    return rows


def damped_solver(gram: Tensor, damping: float) -> Solve | None:
    damped = gram.clone()
    damped.diagonal().add_(damping)
    if not damped.diagonal().isfinite().all():
        return None
    if damped.is_cuda:
        lower, failed = torch.linalg.cholesky_ex(damped)
        return None if failed else lambda b: torch.cholesky_solve(b[:, None], lower)[:, 0]
    lower, failed = scipy.linalg.lapack.dpotrf(damped.numpy().T, 1, 0, 1)
    if failed:
        return None
    solve = scipy.linalg.blas.dtrsv
    return lambda b: torch.from_numpy(
        solve(lower, solve(lower, b.numpy(), lower=1), lower=1, trans=1)
    )


def gram_of(rows: Tensor) -> Tensor:
    if rows.is_cuda:
        return rows @ rows.T
    # NumPy sees that the product is symmetric and does half the work; torch does not.
    array = rows.numpy()
    return torch.from_numpy(array @ array.T)
