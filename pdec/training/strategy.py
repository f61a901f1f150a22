"""Which kind of model solves a problem, and what follows if it falls short."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pdec.settings import Settings
from pdec.training.balance import derive_scales, survey
from pdec.training.design import first_model
from pdec.training.first_order import train_first_order
from pdec.training.goals import Block, goals_of
from pdec.training.networks import train_network, with_deviations
from pdec.training.points import Collocation
from pdec.training.preset import PaperCollocation, unscaled
from pdec.training.run import Run
from pdec.training.scales import Scales
from pdec.training.spectrum import with_rates
from pdec.training.splines.banded import TooLarge
from pdec.training.splines.evolution import evolution_of
from pdec.training.splines.levels import solve_by_levels
from pdec.training.splines.marching import solve_by_windows
from pdec.training.splines.start import MOST_AXES

# A user who sets any of these asks for a network.
_OF_NETWORKS = (
    "embedding", "kernel", "features", "polynomials", "layers", "activation", "optimizer",
    "points", "preset", "sampling",
)  # fmt: skip


def solve(run: Run) -> None:
    blocks = survey(run.module, goals_of(run.module))
    scales = with_rates(derive_scales(run.module, blocks), blocks)
    settings, plain = run.settings, Settings()
    free = all(getattr(settings, name) == getattr(plain, name) for name in _OF_NETWORKS)
    if free and len(run.module.layout.domain.axes) <= MOST_AXES:
        with suppress(TooLarge):
            for _ in _splines(run, scales, blocks):
                if run.converged:
                    return
    else:
        _network(run, scales, blocks)


def _splines(run: Run, scales: Scales, blocks: Sequence[Block]) -> Iterator[None]:
    evolution = evolution_of(run.module.layout, [block.goal for block in blocks])
    if evolution is None:
        return solve_by_levels(run, scales, blocks)
    return solve_by_windows(run, scales, blocks, evolution)


def _network(run: Run, scales: Scales, blocks: Sequence[Block]) -> None:
    model = first_model(scales, run.settings, run.rng)
    paper = run.settings.preset == "paper"
    collocation = (PaperCollocation if paper else Collocation)(run, scales, blocks)
    fit = train_network if run.settings.optimizer == "lm" else train_first_order
    others = set(run.offers)
    try:
        fit(run, collocation, (unscaled(model) if paper else model).to(run.device))
    finally:
        for judge in set(run.offers) - others:
            run.offer(judge, with_deviations(run, collocation, run.offers[judge]))
