"""The spectrum of each term's neural tangent kernel, K = J J' / n on n points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.models.spline import Spline
from pdec.runtime import ResidualModule
from pdec.training.dense import jacobian
from pdec.training.goals import Goal, goals_of
from pdec.training.system import System
from pdec.training.workers import Workers

_ROWS = 512
_MOST_ENTRIES = 2**24


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Largest first. Gradient descent shrinks each mode's error at a rate in proportion."""

    label: str
    line: int
    eigenvalues: Array


def spectra(module: ResidualModule, model: Model) -> list[Spectrum]:
    """Of the residuals in the spec's units. A large model gets fewer points, to bound memory."""
    rows = min(_ROWS, _MOST_ENTRIES // len(model.weights))
    return [
        Spectrum(goal.label, goal.line, _eigenvalues(module, model, goal, rows))
        for goal in goals_of(module)
    ]


def _eigenvalues(module: ResidualModule, model: Model, goal: Goal, rows: int) -> Array:
    domain, rng = module.layout.domain, np.random.default_rng(0)
    count = max(rows // goal.form.size, 1)
    sample = goal.sample(domain, count, None)
    chosen = rng.permutation(len(sample.points))[:count]
    if not len(chosen):
        return np.empty(0)
    block = goal.block(domain, sample, rng, model.device, chosen)
    system = System(module, model, [block], Workers())
    if any(isinstance(piece.basis, Spline) for piece in model.pieces):
        # Splines leave nothing on a tape.
        slopes = torch.autograd.functional.jacobian(system.residual, model.weights)
    else:
        slopes = jacobian(system, model, block)[1]
    # Singular values keep the small eigenvalues, which forming K would lose to rounding.
    singular = torch.linalg.svdvals(slopes.nan_to_num(0.0, 0.0, 0.0))
    return (singular.square() / len(chosen)).cpu().numpy()
