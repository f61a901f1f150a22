"""Reaching a hard nonlinear problem by raising its load in steps."""

from __future__ import annotations

from dataclasses import replace

from pdec.models.model import Model
from pdec.training.run import Run
from pdec.training.splines.newton import settle
from pdec.training.system import System

_FIRST_STRIDE, _LEAST_STRIDE = 0.1, 0.004
_MOST_STAGES = 14
_MOST_STEPS = 4
_ROUGHLY = 1e-2


def continued(run: Run, system: System) -> Model:
    """Solves r(u) = (1 - s) r(start) for s rising to 1, and returns the last solution found.

    For a driven flow that raises the Reynolds number, and for a structure, the load.
    """
    model, load, stride = system.model, 0.0, _FIRST_STRIDE
    initial = system.residuals(model)
    for _ in range(_MOST_STAGES):
        aim = min(load + stride, 1.0)
        blocks = [
            replace(block, targets=block.targets + (1 - aim) * rows / block.weights)
            for block, rows in zip(system.blocks, initial, strict=True)
        ]
        fit = settle(
            run, System(run.module, model, blocks, run.workers), _ROUGHLY * aim, _MOST_STEPS
        )
        if fit.slack <= _ROUGHLY * aim:
            model, load, stride = fit.model, aim, stride * (2.0 if fit.steps < 3 else 1.2)
        else:
            stride /= 4
        if load == 1 or stride < _LEAST_STRIDE:
            break
    return model
