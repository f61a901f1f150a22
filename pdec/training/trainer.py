"""From a residual module to a trained model."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pdec.models.pieces import partial_span
from pdec.runtime import ResidualModule
from pdec.runtime.curves import beyond_tables
from pdec.settings import Settings
from pdec.training.advice import advise
from pdec.training.devices import choose_device
from pdec.training.outcome import Outcome, Progress, Status
from pdec.training.reports import reports_of
from pdec.training.run import Candidate, Checkpoint, Run, Spent
from pdec.training.strategy import solve
from pdec.training.unmet import unmet_spikes
from pdec.training.workers import hired


def train(
    module: ResidualModule,
    settings: Settings,
    on_progress: Callable[[Progress], None] | None = None,
    on_candidate: Callable[[Candidate], None] | None = None,
    on_checkpoint: Callable[[Checkpoint], None] | None = None,
    origin: Checkpoint | None = None,
    processes: int = 1,
) -> Outcome:
    """`on_candidate` hears of each model that becomes the best so far.

    `on_checkpoint` hears of each point that could be a later training's `origin`, the end included.
    """
    device = choose_device(settings.device)
    with hired(settings.threads) as workers:
        rng = np.random.default_rng(settings.seed)
        run = Run(module, settings, workers, device, rng, on_progress, on_candidate)
        run.on_checkpoint, run.processes = on_checkpoint, processes
        if origin:
            run.resume(origin)
        status = _status(run)
    assert run.best is not None
    if on_checkpoint:
        on_checkpoint(run.checkpoint())
    model = run.best.model.to("cpu")
    beyond = beyond_tables(module, lambda s: model.derivatives(s.needs, s.points), model.unknowns)
    floor, unmet = unmet_spikes(module, model)
    beyond = unmet if floor > settings.tol else beyond
    status = "stalled" if beyond and status == "converged" else status
    whole = not partial_span(model.layout, model.pieces)
    reports, doubts = reports_of(module, model) if whole else ({}, "")
    return Outcome(
        model,
        status,
        run.age,
        run.steps,
        max(run.best.estimate, floor),
        tuple(run.history),
        {
            name: {"value": value, "std": run.best.deviations.get(name)}
            for name, value in model.unknowns.items()
        },
        reports,
        advice=f"{beyond or advise(status, run.best, settings.tol)} {doubts}".strip(),
    )


def _status(run: Run) -> Status:
    try:
        solve(run)
    except Spent:
        return "converged" if run.converged else "limit"
    except KeyboardInterrupt:
        if run.best is None:
            raise
        return "interrupted"
    return "converged" if run.converged else "stalled" if run.steps else "diverged"
