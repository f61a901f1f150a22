"""Less weight for the rows in fronts, layers and corners.

The terms of an equation are huge there, and so is their truncation error. At full weight, least
squares would rather weaken the front, by bending the smooth solution that feeds it. At a
re-entrant corner the true residual is not even square-integrable, and the minimum would be wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.partials import partials
from pdec.training.run import Run
from pdec.training.splines.rows import Rows
from pdec.training.system import System, unknown_tensors

_LEAST_USUAL = 0.1


def lattice_system(run: Run, rows: Rows, model: Model) -> System:
    """The lattice's rows, lighter where the model's own terms are unusually large."""
    system = System(run.module, model, rows.on_lattice(), run.workers)
    eased: dict[Block, Block] = {}
    for goal in rows.goals:
        if goal.kind == "equation" and (blocks := [b for b in system.blocks if b.goal is goal]):
            eased |= zip(blocks, _eased(system, rows, blocks), strict=True)
    system.blocks = [eased.get(block, block) for block in system.blocks]
    return system


def _eased(system: System, rows: Rows, blocks: Sequence[Block]) -> list[Block]:
    mesh = rows.mesh
    points = np.concatenate([block.sample.points for block in blocks])
    ratios = np.concatenate([_ratios(system, rows, block) for block in blocks], axis=1)
    along = [knots.cell_of(x) for knots, x in zip(mesh.knots, points.T, strict=True)]
    cells = np.ravel_multi_index(along, [knots.cells for knots in mesh.knots])
    largest = np.zeros(cells.max() + 1)
    np.maximum.at(largest, cells, ratios.max(0))
    volumes = np.concatenate([block.sample.weights for block in blocks])
    sizes = largest[cells].clip(min=_LEAST_USUAL)
    usual = np.exp(np.average(np.log(sizes), weights=volumes))
    factors = torch.from_numpy(np.minimum(usual / sizes, 1.0))
    parts = factors.split([block.placed.count for block in blocks])
    return [replace(b, weights=b.weights * own) for b, own in zip(blocks, parts, strict=True)]


def _ratios(system: System, rows: Rows, block: Block) -> Array:
    """`[size, n]`: the model's terms over their typical size."""
    model, scales = system.model, rows.scales
    read = {site: system.read(model, site) for site in block.placed.sites}
    found = partials(system.module, block.placed, read.__getitem__, unknown_tensors(model))
    actual = torch.zeros_like(found.values)
    for (site, values), slopes in zip(read.items(), found.by_site, strict=True):
        for k, need in enumerate(site.needs):
            size = values[k].abs() if any(need.orders) else scales.sizes[need.field]
            actual += slopes[:, k].abs() * size
    return np.nan_to_num((actual / scales.typical(block.placed)).numpy(), posinf=0.0)
