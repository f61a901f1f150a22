"""How far a source or an inflow lifts a whole field when no boundary holds it.

Derivatives in space do not resist a change of level, however large their coefficients are.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Place
from pdec.geometry.formula import Array
from pdec.layout import Need
from pdec.runtime.forms import Site
from pdec.training.goals import Block
from pdec.training.scales import Scales, rms

_SPELLS = 8
# A mean counts by how far its square exceeds this many times the variance of its estimate.
_CHANCE = 3.0
# Fluxes may carry off a source, or a sink an inflow, of this many times their own size.
_CARRIED = 2.0
_ONE_WAY = 0.99
_INNER = ("equation", "interface")


def drift(scales: Scales, blocks: Sequence[Block], name: str, block: Block, row: int) -> float:
    """The size at which the terms that feel the field's level match the net supply of `row`."""
    # An equation on a part of the domain may pass its source on to the other parts.
    if block.goal.place != Place():
        return 0.0
    walls = [b for b in blocks if b.goal.kind not in _INNER and not _is_instant(scales, b)]
    grip, relief = _hold(scales, walls, name)
    if grip >= 1:
        return 0.0
    whole, level = (float(own[row]) for own in _slopes(scales, block, name))
    source = scales.slopes(block.placed, 0.0).values[row].nan_to_num(0.0, 0.0, 0.0)
    diffusion = np.abs(_coefficients(scales, block, name, 2)[row]).mean(0)
    spans = np.array([axis.extent / 2 for axis in scales.module.layout.domain.space])
    transport = max(whole - level - float(diffusion @ spans**-2), 0.0)
    inflow = _inflow(scales, walls, name, diffusion) / block.sample.weights.sum()
    supply = max(
        _mean_in_space(source.numpy(), _times(scales, block)) - _CARRIED * (whole - level) * relief,
        inflow - _CARRIED * (float(rms(source)) + transport * relief),
    )
    resistance = level + grip * (whole - level)
    return float(max(supply, 0.0) / resistance) if resistance else 0.0


def _hold(scales: Scales, walls: Sequence[Block], name: str) -> tuple[float, float]:
    """The conditions' grip on the level, from 0 for a flux to 1 for a value, and what they ask."""
    grip = relief = 0.0
    for block in walls:
        whole, level = _slopes(scales, block, name)
        if (reads := whole > 0).any():
            forcing = rms(scales.slopes(block.placed, 0.0).values - block.targets)
            grip = max(grip, float((level / whole)[reads].max()))
            relief = max(relief, float((forcing / whole)[reads].max()))
    return grip, relief


def _inflow(scales: Scales, walls: Sequence[Block], name: str, diffusion: Array) -> float:
    """The boundary integral of `diffusion * dn(field)`, if it all flows the same way."""
    flows = [np.zeros(0)]
    for block in walls:
        if (normals := block.sample.normals) is not None:
            slopes = (_coefficients(scales, block, name, 1) * normals).sum(-1)
            values = scales.slopes(block.placed, 0.0).values.nan_to_num(0.0, 0.0, 0.0).numpy()
            gradients = np.divide(values, slopes, np.zeros_like(values), where=slopes != 0)
            flows += list(gradients * (normals**2 @ diffusion) * block.sample.weights)
    flow = np.concatenate(flows)
    return float(abs(flow.sum())) if abs(flow.sum()) > _ONE_WAY * np.abs(flow).sum() else 0.0


def _coefficients(scales: Scales, block: Block, name: str, order: int) -> Array:
    """`[size, n, space axes]`: the slopes by the field's derivative of that order along each."""
    domain, found = scales.module.layout.domain, scales.slopes(block.placed, 0.7)
    columns = [domain.index(axis.name) for axis in domain.space]
    table = np.zeros((*found.values.shape, len(columns)))
    for site, slopes in zip(block.placed.sites, found.by_site, strict=True):
        for k, need in enumerate(site.needs):
            if need.field == name and sum(need.orders) == order:
                table += slopes[:, k, :, None].numpy() * [need.orders[c] == order for c in columns]
    return table


def _times(scales: Scales, block: Block) -> Array | None:
    domain = scales.module.layout.domain
    return block.sample.points[:, domain.index(domain.time.name)] if domain.time else None


def _is_instant(scales: Scales, block: Block) -> bool:
    times = _times(scales, block)
    return times is not None and len(np.unique(times)) < 2


def _slopes(scales: Scales, block: Block, name: str) -> tuple[Tensor, Tensor]:
    """Each output's slope `[size]` by the field, and by its level alone."""
    axes = scales.module.layout.domain.axes

    def flat(site: Site, need: Need) -> list[float]:
        pairs = zip(axes, scales.spans(site, need), strict=True)
        return [math.inf if axis.kind == "space" else span for axis, span in pairs]

    found = scales.slopes(block.placed, 0.7)
    none = torch.zeros_like(found.values)
    whole, level = (scales.sensitivities(found, own).get(name, none) for own in (None, flat))
    return whole.mean(-1), level.mean(-1)


def _mean_in_space(source: Array, times: Array | None) -> float:
    """Its RMS over a few spells of time, less what the choice of points could explain."""
    spells = [source] if times is None else np.array_split(source[times.argsort()], _SPELLS)
    squares = [own.mean() ** 2 - _CHANCE * own.var() / len(own) for own in spells if len(own)]
    return math.sqrt(max(float(np.mean(squares)), 0.0))
