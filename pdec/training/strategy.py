"""Which kind of model solves a problem, and what follows if it falls short."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import torch

from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.settings import Settings
from pdec.training.balance import derive_scales, survey
from pdec.training.design import first_model
from pdec.training.devices import choose_device
from pdec.training.first_order import train_first_order
from pdec.training.goals import Block, goals_of
from pdec.training.networks import train_network, with_deviations
from pdec.training.points import Collocation
from pdec.training.preset import PaperCollocation, unscaled
from pdec.training.run import Candidate, Run, Spent, Witness
from pdec.training.scales import Scales
from pdec.training.spectrum import with_rates
from pdec.training.splines.banded import TooLarge
from pdec.training.splines.evolution import evolution_of
from pdec.training.splines.levels import solve_by_levels
from pdec.training.splines.shocks import solve_with_shocks
from pdec.training.splines.start import MOST_AXES
from pdec.training.workers import Workers

# A user who sets any of these asks for a network.
OF_NETWORKS = (
    "embedding", "kernel", "features", "polynomials", "layers", "activation", "optimizer",
    "points", "preset", "sampling",
)  # fmt: skip
_ENTRANTS = (("none", "sin"), ("none", "tanh"), ("sinusoidal", "tanh"), ("rbf-p", "tanh"))
_FAIR = 1e-5
_WITNESS_STEPS = 400


def surveyed(module: ResidualModule) -> tuple[Scales, list[Block]]:
    blocks = survey(module, goals_of(module))
    return with_rates(derive_scales(module, blocks), blocks), blocks


def solve(run: Run) -> None:
    scales, blocks = surveyed(run.module)
    settings, axes = run.settings, len(run.module.layout.domain.axes)
    if not starts_with_splines(run.module, settings):
        witness = cache(partial(_witness, run, scales, blocks)) if axes <= 2 else lambda: None
        _network(run, scales, blocks, witness)
        return
    _exhaust(run, scales, blocks)
    best = run.best
    # Splines outgrow memory fast with the number of axes. A remedy says that no model would do.
    if best is None or (axes > 2 and best.estimate > max(settings.tol, _FAIR) and not best.remedy):
        _network(run, scales, blocks, lambda: best)


def starts_with_splines(module: ResidualModule, settings: Settings) -> bool:
    return is_free(settings) and len(module.layout.domain.axes) <= MOST_AXES


def is_free(settings: Settings) -> bool:
    return all(getattr(settings, name) == getattr(Settings(), name) for name in OF_NETWORKS)


def _entrants(settings: Settings) -> list[Settings]:
    if not is_free(settings):
        return [settings]
    return [replace(settings, embedding=name, activation=bend) for name, bend in _ENTRANTS]


def _exhaust(run: Run, scales: Scales, blocks: Sequence[Block]) -> None:
    with suppress(TooLarge):
        for _ in _splines(run, scales, blocks):
            if run.converged:
                return


def _witness(run: Run, scales: Scales, blocks: Sequence[Block]) -> Candidate | None:
    """A spline fit to hold a network against, which shows errors that its residual hides."""
    settings = replace(run.settings, tol=run.settings.tol / 3, steps=_WITNESS_STEPS)
    aside = Run(
        run.module, settings, run.workers, torch.device("cpu"), run.rng, started=run.started
    )
    with suppress(Spent):
        _exhaust(aside, scales, blocks)
        return aside.best
    if aside.steps < _WITNESS_STEPS and aside.best and aside.best.estimate > run.settings.tol:
        # The clock cut it short. It cannot vouch for the network, and must not let it pass.
        return replace(aside.best, remedy="Allow more --time.")
    return aside.best


def _splines(run: Run, scales: Scales, blocks: Sequence[Block]) -> Iterator[None]:
    evolution = evolution_of(run.module.layout, [block.goal for block in blocks])
    if evolution is None:
        return solve_by_levels(run, scales, blocks)
    return solve_with_shocks(run, scales, blocks, evolution)


def posed(run: Run, scales: Scales, blocks: Sequence[Block]) -> tuple[Collocation, list[Model]]:
    """The points, and the untrained networks that will race on them."""
    models = [first_model(scales, blocks, own, run.rng) for own in _entrants(run.settings)]
    # Other processes may have no GPU.
    if run.processes == 1:
        run.device = choose_device(run.settings.device, min(len(own.weights) for own in models))
    if run.device.type == "cuda":
        run.workers = Workers()
    paper = run.settings.preset == "paper"
    collocation = (PaperCollocation if paper else Collocation)(run, scales, blocks)
    return collocation, [(unscaled(model) if paper else model).to(run.device) for model in models]


def _network(run: Run, scales: Scales, blocks: Sequence[Block], witness: Witness) -> None:
    run.witness = witness
    collocation, models = posed(run, scales, blocks)
    others = set(run.offers)
    try:
        if run.settings.optimizer == "lm":
            train_network(run, collocation, *models)
        else:
            train_first_order(run, collocation, *models)
    finally:
        for judge in set(run.offers) - others:
            run.offer(judge, with_deviations(run, collocation, run.offers[judge]))
