"""Collocation points for networks: fresh at every step, and denser where the residual is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Sample
from pdec.models.model import Model
from pdec.training.goals import Block, Goal, Pool
from pdec.training.noise import first_noises
from pdec.training.run import Run
from pdec.training.scales import Scales, rms
from pdec.training.system import System
from pdec.training.uneven import uneven

_POOL = 4
_FITTED = 0.3
_LEAST_TRUST = 1e-3
_BLOCK_ROWS = {"cpu": 1536, "cuda": 65_536}
# Rows times the widest layer, for a block whose Jacobian is never formed.
_BLOCK_ENTRIES = 2**17


class Collocation:
    def __init__(self, run: Run, scales: Scales, survey: Sequence[Block]) -> None:
        self.run = run
        self.scales = scales
        self.domain = run.module.layout.domain
        self.goals = [block.goal for block in survey]
        self._trust, self._misfits = 1.0, [math.inf]
        self._noises = first_noises(scales, survey)
        self._forcing = {
            block.goal: rms(scales.slopes(block.placed, 0.0).values)[:, None].to(run.device)
            * (block.goal.kind == "equation")
            for block in survey
        }
        typical = {block.goal: scales.typical(block.placed).to(run.device) for block in survey}
        self._uniform = {
            goal: sizes.mean(1, keepdim=True)
            for goal, sizes in typical.items()
            if (sizes.amax(1) < 3 * sizes.amin(1)).all()
        }

    @property
    def state(self) -> tuple[float, Sequence[float]]:
        """How far the data are trusted, and their latest misfits."""
        return self._trust, self._misfits

    def restore(self, trust: float, misfits: Sequence[float]) -> None:
        self._trust, self._misfits = trust, list(misfits)

    def count(self, goal: Goal, interior: int) -> int:
        return goal.share(self.domain, interior)

    def pools(self, model: Model, interior: int) -> list[Pool]:
        samples = self.even(_POOL * interior, interior)
        system = self.system(model, samples, jacobian=False)
        parts = list(zip(system.blocks, system.residuals(model), strict=True))
        pools = [
            Pool(goal, sample, _squares([rows for block, rows in parts if block.goal is goal]))
            for goal, sample in samples.items()
        ]
        self._release(pools)
        return pools

    def _release(self, pools: Sequence[Pool]) -> None:
        """Data that can be fitted no better hold noise, which must not bend the equations."""
        data = math.sqrt(sum(pool.squares.sum() for pool in pools if pool.goal.kind == "data"))
        rest = math.sqrt(sum(pool.squares.sum() for pool in pools if pool.goal.kind != "data"))
        self._misfits = [*self._misfits[-2:], data / self._trust]
        if data > 2 * rest and 0.9 * self._misfits[0] < self._misfits[-1] < _FITTED:
            self._trust = max(0.7 * self._trust, _LEAST_TRUST)

    def even(self, count: int, interior: int | None = None) -> dict[Goal, Sample]:
        times = count // (interior or count)
        return {
            goal: goal.sample(self.domain, times * self.count(goal, count // times), self.run.rng)
            for goal in self.goals
        }

    def adapted(self, pools: Sequence[Pool], interior: int) -> dict[Goal, Sample]:
        return self.spaced({p.goal: self._drawn(p, self.count(p.goal, interior)) for p in pools})

    def spaced(self, samples: dict[Goal, Sample]) -> dict[Goal, Sample]:
        """Points to train on, as the `sampling` setting has them. Fits are judged on even ones."""
        if self.run.settings.sampling == "even":
            return samples
        return {
            goal: uneven(self.domain, goal.place, sample) if goal.points is None else sample
            for goal, sample in samples.items()
        }

    def system(self, model: Model, samples: dict[Goal, Sample], jacobian: bool = True) -> System:
        """With no `jacobian` to hold, a narrow network takes long blocks, which saves overhead."""
        rows = max(_BLOCK_ROWS[self.run.device.type], 0 if jacobian else _long_rows(model))
        blocks = [b for goal, sample in samples.items() for b in self._blocks(goal, sample, rows)]
        return System(self.run.module, model, blocks, self.run.workers)

    def _drawn(self, pool: Pool, count: int) -> Sample:
        if count >= len(pool.squares):
            return pool.sample
        sizes = np.sqrt(np.nan_to_num(pool.squares, posinf=0.0))
        bounds = np.cumsum(sizes / (sizes.mean() or 1.0) + 1)
        marks = (np.arange(count) + self.run.rng.random(count)) * bounds[-1] / count
        return pool.sample.select(np.searchsorted(bounds, marks).clip(max=len(bounds) - 1))

    def _blocks(self, goal: Goal, sample: Sample, most_rows: int) -> list[Block]:
        count = len(sample.points)
        # The nodes of integrals are points too.
        most_rows = _BLOCK_ROWS[self.run.device.type] if goal.form.integrals else most_rows
        parts = math.ceil(count * goal.form.size / most_rows)
        parts += -parts % self.run.processes
        share = 1 / math.sqrt(max(count, 1))
        blocks = []
        for rows in np.array_split(np.arange(count), min(parts, count)) if count else ():
            block = goal.block(self.domain, sample, self.run.rng, self.run.device, rows)
            if goal in self._noises:
                size = block.weights.new_tensor(self._noises[goal][rows] / self._trust)
            else:
                size = self._magnitude(block)
            blocks.append(replace(block, weights=share / size))
        return blocks

    def _magnitude(self, block: Block) -> Tensor:
        uniform = self._uniform.get(block.goal)
        terms = self.scales.typical(block.placed) if uniform is None else uniform
        return terms + self._forcing[block.goal]


def _long_rows(model: Model) -> int:
    sides = [
        side for p in model.pieces for array in p.basis.arrays.values() for side in array.shape
    ]
    return _BLOCK_ENTRIES // max(sides)


def _squares(parts: Sequence[Tensor]) -> np.ndarray:
    return torch.cat(list(parts), dim=1).square().sum(0).cpu().numpy()
