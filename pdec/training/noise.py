"""What each observation's misfit is measured against, before any fit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pdec.geometry.formula import Array
from pdec.training.goals import Block, Goal
from pdec.training.scales import Scales, rms


def first_noises(scales: Scales, survey: Sequence[Block]) -> dict[Goal, Array]:
    """Each column's size; or its stated noise, times one factor that makes it about as large."""
    data = [block for block in survey if block.goal.kind == "data"]
    sizes = {block.goal: float(rms(scales.typical(block.placed)).max()) for block in data}
    stated = {goal: goal.noise for goal in sizes if goal.noise is not None}
    factor = max((sizes[goal] / np.median(noise) for goal, noise in stated.items()), default=1.0)
    return {
        goal: factor * stated[goal] if goal in stated else np.full(len(goal.observed), size)
        for goal, size in sizes.items()
    }
