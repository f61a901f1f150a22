"""How much data count against the equations."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdec.geometry.formula import Array
from pdec.training.goals import Block, Goal, by_block
from pdec.training.noise import first_noises
from pdec.training.scales import Scales

_RELEASE, _MOST_RELEASE = {False: 2.5, True: 5.0}, 50.0
_MARGIN = 1.5
_LEADING, _RESOLVED = 10.0, 1e-3
# Any lower, and the data would drown in the rounding of the equations' rows.
_LEAST = {False: 7e-4, True: 3e-5}


@dataclass(frozen=True, eq=False)
class Trust:
    """Each column's rows are weighted by `level / noise`.

    At first the data lead, since a coarse mesh cannot meet the equations. Their level then falls
    with the mesh's error, until the equations hold as constraints and noise cannot bend them.
    On a `line` the first mesh can follow every observation, and is soon fine enough.
    """

    level: float
    noises: Mapping[Goal, Array]
    line: bool

    @classmethod
    def first(cls, scales: Scales, survey: Sequence[Block]) -> Trust:
        line = len(scales.module.layout.domain.axes) == 1
        return cls(_LEADING if line else 1.0, first_noises(scales, survey), line)

    @property
    def weights(self) -> dict[Goal, Array]:
        return {goal: self.level / noise for goal, noise in self.noises.items()}

    def after(self, blocks: Sequence[Block], residual: Array, error: float, weights: int) -> Trust:
        """Refined by a fit's residual on `blocks`. `error` is the part that its mesh explains."""
        if not self.noises:
            return self
        pairs = by_block(blocks, residual)
        misfits = {g: _rms([own for b, own in pairs if b.goal is g]) for g in self.noises}
        pooled = _rms([own for block, own in pairs if block.goal in self.noises])
        told = [own.noise * self.weights[own] for own in self.noises if own.noise is not None]
        if not 0 < pooled < math.inf:
            return self
        # With more weights than data, a small misfit may only mean that noise is being followed.
        resolved = self.line or error < _RESOLVED
        free = resolved and weights > sum(len(noise) for noise in self.noises.values())
        wanted = max(
            _MARGIN * error / (max(pooled, _rms(told)) / self.level), self.level / _MOST_RELEASE
        )
        level = min(wanted, self.level / (_RELEASE[self.line] if free else 1.0))
        stated = all(goal.noise is not None for goal in self.noises)
        noises = {
            goal: noise * (1.0 if stated else min(max(misfits[goal] / pooled, 0.3), 3.0))
            for goal, noise in self.noises.items()
        }
        return replace(self, level=max(level, _LEAST[self.line]), noises=noises)


def _rms(parts: Sequence[Array]) -> float:
    return float(np.sqrt(np.mean(np.concatenate(parts) ** 2))) if parts else 0.0
