"""How far the noise in the data moves the unknowns."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.goals import Block, Goal, by_block

# For a load b on the weights: J (J'J)^-1 b.
Respond = Callable[[Array], Array]


def deviations(
    model: Model, blocks: Sequence[Block], residual: Array, respond: Respond
) -> dict[str, float]:
    """To first order an unknown is a weighted sum of the observations, whose variances add."""
    variances = _variances(blocks, residual, len(model.constants))
    found = {}
    for index, constant in enumerate(model.constants, model.starts[-1]):
        if variances is not None and not constant.on_bound:
            load = np.zeros(len(model.weights))
            load[index] = 1.0
            found[constant.name] = math.sqrt(respond(load) ** 2 @ variances) * abs(constant.slope)
    return found


def _variances(blocks: Sequence[Block], residual: Array, unknowns: int) -> Array | None:
    """Each row's, stated or else seen in its column's misfit. `None` if nothing shows them."""
    variances, weights = np.zeros(len(residual)), np.zeros(len(residual))
    rows: dict[Goal, list[np.ndarray]] = {}
    for block, own in by_block(blocks, np.arange(len(residual))):
        if block.goal.kind == "data":
            weights[own] = block.weights.cpu().numpy().ravel()
            rows.setdefault(block.goal, []).append(own)
    count = sum(len(goal.observed) for goal in rows)
    for goal, parts in rows.items():
        own = np.concatenate(parts)
        if goal.noise is not None:
            variances[own] = (goal.noise * weights[own]) ** 2
        elif count > unknowns:
            variances[own] = np.mean(residual[own] ** 2) * count / (count - unknowns)
        else:
            return None
    return variances if rows else None
