"""A least-squares problem in a model's weights, as the optimisers see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

import torch
from torch import Tensor

from pdec.models.model import Model, Share
from pdec.models.tape import Tape
from pdec.runtime import ResidualModule
from pdec.runtime.forms import Site, evaluate_form
from pdec.training.goals import Block
from pdec.training.partials import Partials, partials
from pdec.training.workers import Workers

Solve = Callable[[Tensor], Tensor]


class Linearisation(Protocol):
    """The residual r and its Jacobian J at some weights.

    `gradient`, `vjp` and `gram_times` give loads: products with J', in the form that a solve takes.
    """

    residual: Tensor
    gradient: Tensor

    def factor(self, damping: float) -> Solve | None:
        """Solves with the damped Gram matrix J'J; `None` if that cannot be factored."""

    def jvp(self, step: Tensor) -> Tensor: ...

    def vjp(self, rows: Tensor) -> Tensor: ...

    def gram_times(self, step: Tensor) -> Tensor: ...


class System:
    """Fixed blocks of rows, and any weights for a model of fixed structure."""

    def __init__(
        self, module: ResidualModule, model: Model, blocks: Sequence[Block], workers: Workers
    ) -> None:
        self.module = module
        self.model = model
        self.blocks = blocks
        self.workers = workers
        self._shares: dict[Site, list[Share]] = {}

    @property
    def rows(self) -> int:
        return sum(block.rows for block in self.blocks)

    def shares(self, site: Site) -> list[Share]:
        if site not in self._shares:
            summed = self.module.sum_weights(site.summed)
            self._shares[site] = self.model.locate(site.needs, site.points, summed)
        return self._shares[site]

    def read(self, model: Model, site: Site, tapes: Sequence[Tape] | None = None) -> Tensor:
        out = site.points.new_zeros(len(site.needs), len(site.points))
        return model.read(self.shares(site), out, tapes)

    def recorded(self, model: Model, block: Block) -> tuple[Partials, dict[Site, list[Tape]]]:
        """The form's partials, and a tape for each share of each site, to pull them back on."""
        tapes: dict[Site, list[Tape]] = {}

        def read(site: Site) -> Tensor:
            tapes[site] = [Tape(share.algebra, recording=True) for share in self.shares(site)]
            return self.read(model, site, tapes[site])

        return partials(self.module, block.placed, read, unknown_tensors(model)), tapes

    def residuals(self, model: Model) -> list[Tensor]:
        """Each block's rows `[size, n]`."""
        unknowns = unknown_tensors(model)
        read = partial(self.read, model)
        return [
            block.residual(evaluate_form(self.module, block.placed, read, unknowns))
            for block in self.blocks
        ]

    def residual(self, weights: Tensor) -> Tensor:
        parts = self.residuals(self.model.with_weights(weights))
        return torch.cat([part.flatten() for part in parts])


def unknown_tensors(model: Model) -> dict[str, Tensor]:
    return {
        name: torch.tensor(value, dtype=torch.float64, device=model.device)
        for name, value in model.unknowns.items()
    }
