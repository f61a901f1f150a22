"""The frequencies to expect along each axis, from the spec's data and from its operator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from pdec.layout import Need
from pdec.runtime.forms import Site
from pdec.training.goals import Block
from pdec.training.scales import Scales, rms

_NUDGE = 1e-4
_MOST = 200.0


def with_given_rates(scales: Scales, blocks: Sequence[Block]) -> Scales:
    """From how fast the given functions vary, with no regard to the operator."""
    names = scales.module.layout.domain.names
    found = np.max([_rates(scales, block) for block in blocks], axis=0).clip(max=_MOST)
    return replace(scales, rates=dict(zip(names, found.tolist(), strict=True)))


def with_rates(scales: Scales, blocks: Sequence[Block]) -> Scales:
    domain = scales.module.layout.domain
    scales = with_given_rates(scales, blocks)
    if domain.time is None:
        return scales
    column = domain.index(domain.time.name)
    paces = [_pace(scales, block, column) for block in blocks if block.goal.kind == "equation"]
    pace = min(max([*paces, scales.rates[domain.time.name]]), _MOST)
    return replace(scales, rates={**scales.rates, domain.time.name: float(pace)})


def _pace(scales: Scales, block: Block, column: int) -> float:
    """The rate at which the highest derivative in time matches the equation's other terms."""
    orders = [need.orders[column] for site in block.placed.sites for need in site.needs]
    if not any(orders):
        return 0.0
    found = scales.slopes(block.placed, 0.7)

    def terms(timed: bool) -> Tensor:
        def lengths(site: Site, need: Need) -> list[float]:
            counted = (need.orders[column] == max(orders)) == timed
            return scales.spans(site, need) if counted else [math.inf] * len(need.orders)

        return scales.magnitude(found, lengths).median(-1).values

    plain = scales.magnitude(found, lambda site, need: [math.inf] * len(need.orders))
    leading = terms(True) - plain.median(-1).values
    ratio = float((terms(False) / leading)[leading > 0].nan_to_num(0.0).sum()) / len(leading)
    name = scales.module.layout.domain.names[column]
    return max(scales.rates[name], 1.0) * ratio ** (1 / max(orders))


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
