"""How much data count against the equations."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdec.geometry.formula import Array
from pdec.training.goals import Block, Goal
from pdec.training.noise import first_noises
from pdec.training.scales import Scales

_RELEASE = 2.5
_LEAST = 3e-5


@dataclass(frozen=True, eq=False)
class Trust:
    """Each column's rows are weighted by `level / noise`.

    At first the data lead, since a coarse mesh cannot meet the equations. Their level then falls
    with the equations' residual, until the equations hold as constraints and noise cannot bend them.
    """

    level: float
    noises: Mapping[Goal, Array]

    @classmethod
    def first(cls, scales: Scales, survey: Sequence[Block]) -> Trust:
        return cls(1.0, first_noises(scales, survey))

    @property
    def weights(self) -> dict[Goal, Array]:
        return {goal: self.level / noise for goal, noise in self.noises.items()}

    def after(self, blocks: Sequence[Block], residual: Array) -> Trust:
        """Refined by a fit's residual on `blocks`."""
        if not self.noises:
            return self
        parts = np.split(residual, np.cumsum([block.rows for block in blocks])[:-1])
        pairs = list(zip(blocks, parts, strict=True))
        misfits = {g: _rms([own for b, own in pairs if b.goal is g]) for g in self.noises}
        pooled = _rms([own for block, own in pairs if block.goal in self.noises])
        rest = _rms([own for block, own in pairs if block.goal not in self.noises])
        if not 0 < pooled < math.inf:
            return self
        level = self.level * min(1 / _RELEASE, max(rest / pooled, 0.03))
        stated = all(goal.noise is not None for goal in self.noises)
        noises = {
            goal: noise * (1.0 if stated else min(max(misfits[goal] / pooled, 0.3), 3.0))
            for goal, noise in self.noises.items()
        }
        return replace(self, level=max(level, _LEAST), noises=noises)


def _rms(parts: Sequence[Array]) -> float:
    return float(np.sqrt(np.mean(np.concatenate(parts) ** 2))) if parts else 0.0
