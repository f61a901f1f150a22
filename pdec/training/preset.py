"""The RBF-PINN paper's loss: fixed points, and residuals and fields in the spec's own units."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from pdec.geometry import Sample
from pdec.geometry.sampling import dimension, patches
from pdec.models.model import Model
from pdec.training.goals import Block, Goal
from pdec.training.points import Collocation, Pool
from pdec.training.system import System

_PIECE_POINTS = 1000
_MOST_CONDITION_POINTS = 30_000
_CONDITION_WEIGHT = 100.0


class PaperCollocation(Collocation):
    """The loss is the sum of the goals' mean squares, with the conditions' weighted."""

    _fixed: dict[Goal, Sample] | None = None

    def count(self, goal: Goal, interior: int) -> int:
        if goal.points is not None:
            return len(goal.points)
        if dimension(self.domain, goal.place) == len(self.domain.axes):
            return interior
        return min(_PIECE_POINTS * len(patches(self.domain, goal.place)), _MOST_CONDITION_POINTS)

    def adapted(self, pools: Sequence[Pool], interior: int) -> dict[Goal, Sample]:
        if self._fixed is None:
            self._fixed = self.spaced(self.even(interior))
        return self._fixed

    def system(self, model: Model, samples: dict[Goal, Sample], jacobian: bool = True) -> System:
        system = super().system(model, samples, jacobian)
        system.blocks = [_weighted(b, len(samples[b.goal].points)) for b in system.blocks]
        return system


def unscaled(model: Model) -> Model:
    """With fields that are the networks' outputs as they are."""
    pieces = [
        replace(piece, offsets=(0.0,) * len(piece.fields), sizes=(1.0,) * len(piece.fields))
        for piece in model.pieces
    ]
    return replace(model, pieces=tuple(pieces))


def _weighted(block: Block, count: int) -> Block:
    weight = 1.0 if block.goal.kind in ("equation", "data") else _CONDITION_WEIGHT
    return replace(block, weights=block.weights.new_tensor(math.sqrt(weight / count)))
