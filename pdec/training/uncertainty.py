"""How far the noise in the data moves the unknowns."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.goals import Block

# For a load b on the weights: x = (J'J)^-1 b, and Jx.
Respond = Callable[[Array], tuple[Array, Array]]

# An unknown is undetermined if a change of its own size moves the rows by less than this.
_INSENSITIVE = 1e-6


@dataclass(frozen=True)
class Spread:
    """Each unknown's standard deviation. `trouble` names those that nothing determines."""

    deviations: Mapping[str, float] = field(default_factory=dict)
    trouble: str = ""


def spread_of(model: Model, blocks: Sequence[Block], residual: Array, respond: Respond) -> Spread:
    """To first order an unknown is a weighted sum of the observations, whose variances add."""
    if not model.constants or not any(block.goal.kind == "data" for block in blocks):
        return Spread()
    variances, weights = _noise(blocks, residual, len(model.constants))
    deviations, loose = {}, []
    for index, constant in enumerate(model.constants, model.starts[-1]):
        load = np.zeros(len(model.weights))
        load[index] = 1.0
        moved, shares = respond(load)
        deviations[constant.name] = math.sqrt(shares**2 @ variances) * abs(constant.slope)
        if constant.free and not abs(moved[index]) * weights < _INSENSITIVE**-2:
            loose.append(f"`{constant.name}`")
    words = f"The data do not determine {' or '.join(loose)}: other values fit them as well."
    return Spread(deviations, words if loose else "")


def _noise(blocks: Sequence[Block], residual: Array, unknowns: int) -> tuple[Array, float]:
    """Each row's variance, stated or else seen in its column's misfit; and the data's weight."""
    variances, weights = np.zeros(len(residual)), np.zeros(len(residual))
    rows: dict[object, list[np.ndarray]] = {}
    for block, end in zip(blocks, np.cumsum([block.rows for block in blocks]), strict=True):
        if block.goal.kind == "data":
            own = np.arange(end - block.rows, end)
            weights[own] = block.weights.cpu().numpy().ravel()
            rows.setdefault(block.goal, []).append(own)
    count, total = int(np.count_nonzero(weights)), 0.0
    for block in {block.goal: block for block in blocks if block.goal in rows}.values():
        own, goal = np.concatenate(rows[block.goal]), block.goal
        seen = np.mean(residual[own] ** 2) * count / max(count - unknowns, 1)
        variances[own] = seen if goal.noise is None else (goal.noise * weights[own]) ** 2
        total += float(np.sum(weights[own] ** 2)) * float(np.var(goal.observed) or 1.0)
    return variances, total
