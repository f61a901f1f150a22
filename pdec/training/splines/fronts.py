"""Less weight for the rows in fronts, layers and corners.

The terms of an equation are huge there, and so is their truncation error. At full weight, least
squares would rather weaken the front, by bending the smooth solution that feeds it. At a
re-entrant corner the true residual is not even square-integrable, and the minimum would be wrong.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.partials import partials
from pdec.training.run import Run
from pdec.training.splines.rows import Rows
from pdec.training.system import System, unknown_tensors

_LEAST_TERMS = 0.1
_LIGHT = 0.3
# At a power of one, a diffusing layer could be bent at almost no cost.
_POWER = 0.7
# An artificially viscous front is resolved, and light rows would only let it lag.
_VISCOUS_POWER = 0.3


def lattice_system(run: Run, rows: Rows, model: Model) -> System:
    """The lattice's rows, lighter where the model's own terms are unusually large."""
    system = System(run.module, model, rows.on_lattice(), run.workers)
    eased: dict[Block, Block] = {}
    for blocks in _equations(system):
        factors = torch.from_numpy(_steepness(system, model, rows, blocks).easing)
        for block, own in zip(blocks, factors.split([b.placed.count for b in blocks]), strict=True):
            eased[block] = replace(block, weights=block.weights * own)
    system.blocks = [eased.get(block, block) for block in system.blocks]
    return system


def leakage(system: System, model: Model, rows: Rows) -> float:
    """The error that light rows may hide, by letting an equation fail across a thin sheet.

    It is the squared share of a cross-section on which the residual is as large as the terms.
    At a corner that falls with the cells; along a false layer or an unresolved shock it does not.
    """
    whole, total = model.layout.domain, 0.0
    volume = math.prod(axis.extent for axis in whole.axes)
    for blocks in _equations(system) if whole.space else ():
        found = _steepness(system, model, rows, blocks)
        points, weights = _joined(blocks)
        pairs = zip(points.T, rows.mesh.knots, whole.space, strict=False)
        thinnest = np.min([k.widths[k.cell_of(x)] / axis.extent for x, k, axis in pairs], axis=0)
        total += float((found.misfit**2 * weights / volume / thinnest)[found.easing < _LIGHT].sum())
    return min(total, 1.0) ** 2


class _Steepness(NamedTuple):
    """For each point: the factor on its weight, and its residual over its cell's largest terms."""

    easing: Array
    misfit: Array


def _equations(system: System) -> Iterator[list[Block]]:
    """None for an ODE: there a front can always be resolved, and a light row can hide a jump."""
    for goal, blocks in groupby(system.blocks, key=lambda block: block.goal):
        if goal.kind == "equation" and len(system.model.layout.domain.axes) > 1:
            yield list(blocks)


def _joined(blocks: Sequence[Block]) -> tuple[Array, Array]:
    points = np.concatenate([block.sample.points for block in blocks])
    return points, np.concatenate([block.sample.weights for block in blocks])


def _steepness(system: System, model: Model, rows: Rows, blocks: Sequence[Block]) -> _Steepness:
    knots, (points, volumes) = rows.mesh.knots, _joined(blocks)
    terms, residual = np.concatenate([_sizes(system, model, rows, b) for b in blocks], axis=1)
    along = [own.cell_of(x) for own, x in zip(knots, points.T, strict=True)]
    cells = np.ravel_multi_index(along, [own.cells for own in knots])
    largest = np.full(cells.max() + 1, _LEAST_TERMS)
    np.maximum.at(largest, cells, terms)
    usual = np.exp(np.average(np.log(largest[cells]), weights=volumes))
    power = _VISCOUS_POWER if blocks[0].goal.inputs else _POWER
    return _Steepness(np.minimum(usual / largest[cells], 1.0) ** power, residual / largest[cells])


def _sizes(system: System, model: Model, rows: Rows, block: Block) -> Array:
    """`[2, n]`: the model's terms and its residual, over the terms' typical size."""
    read = {site: system.read(model, site) for site in block.placed.all_sites}
    found = partials(system.module, block.placed, read.__getitem__, unknown_tensors(model))
    terms = torch.zeros_like(found.values)
    for site, slopes in zip(block.placed.sites, found.by_site, strict=True):
        for k, need in enumerate(site.needs):
            size = read[site][k].abs() if any(need.orders) else rows.scales.sizes[need.field]
            terms += slopes[:, k].abs() * size
    sizes = torch.stack([terms, found.values.abs()]) / rows.scales.typical(block.placed)
    return np.nan_to_num(sizes.amax(1).numpy(), posinf=0.0)
