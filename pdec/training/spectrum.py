"""The frequencies to expect along each axis, from how fast the spec's data change along it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdec.training.goals import Block
from pdec.training.scales import Scales, rms

_NUDGE = 1e-4
_LEAST, _MOST = 1.5, 200.0


def frequencies(scales: Scales, blocks: Sequence[Block]) -> dict[str, float]:
    """In radians over half of each axis."""
    axes = scales.module.layout.domain.axes
    rates = np.max([_rates(scales, block) for block in blocks], axis=0).clip(_LEAST, _MOST)
    return {axis.name: float(rate) for axis, rate in zip(axes, rates, strict=True)}


def _rates(scales: Scales, block: Block) -> list[float]:
    domain, points = scales.module.layout.domain, block.sample.points
    values = scales.slopes(block.placed, 0.0).values
    spread = rms(values - values.nanmean(-1, keepdim=True))
    varies = spread > 1e-6 * rms(scales.typical(block.placed))
    rates = [0.0] * len(domain.axes)
    for column, axis in enumerate(domain.axes if varies.any() else ()):
        if np.ptp(points[:, column]):
            nudged = points.copy()
            nudged[:, column] += _NUDGE * axis.extent / 2
            moved = block.goal.block(
                domain, replace(block.sample, points=nudged), np.random.default_rng(0)
            )
            change = (scales.slopes(moved.placed, 0.0).values - values).abs()
            # A step in the data is no frequency: leave out the few points that cross one.
            change = change.minimum(change.nanquantile(0.98, -1, keepdim=True))
            rates[column] = float((rms(change) / spread)[varies].max()) / _NUDGE
    return rates
