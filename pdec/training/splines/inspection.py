"""What a fit's residual says of its error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.layout import Need
from pdec.models.model import Model
from pdec.runtime.forms import Site
from pdec.training.goals import Block, Pool, by_block
from pdec.training.run import Run
from pdec.training.scales import Lengths
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.refining import roughness, with_residuals
from pdec.training.splines.rows import Rows
from pdec.training.system import System

_WAVES = 3
_RADIANS_PER_CELL = 2.0
_UNEXPLAINED = 4.0


@dataclass(frozen=True, eq=False)
class Inspection:
    """`pools` hold the local errors that the residual shows on fresh points.

    `squares` are each axis' squared errors, slab by slab.
    """

    pools: list[Pool]
    squares: list[Array]

    @property
    def local(self) -> float:
        total = sum(float(pool.squares.sum()) for pool in self.pools)
        return math.sqrt(total) if math.isfinite(total) else math.inf


def fresh_points(mesh: Mesh) -> int:
    """Over the whole domain. Along one axis they are cheap enough to find very narrow features."""
    return 32_768 if len(mesh.knots) == 1 else 8192


def inspect(run: Run, rows: Rows, model: Model, count: int) -> Inspection:
    blocks = rows.elsewhere(count)
    found = System(run.module, model, blocks, run.workers).residuals(model)
    pools = [
        Pool(block.goal, block.sample, own.square().sum(0).numpy())
        for block, own in zip(blocks, found, strict=True)
    ]
    seen = [(pool.sample.points, np.nan_to_num(pool.squares, nan=1.0)) for pool in pools]
    squares = roughness(model, rows.mesh)
    # The residual cannot tell the axes apart, so it speaks only of what the splines have missed.
    if sum(own.sum() for _, own in seen) > _UNEXPLAINED * sum(own.sum() for own in squares):
        squares = with_residuals(squares, rows.mesh, seen)
    return Inspection(pools, squares)


def smooth_residual(
    rows: Rows, blocks: Sequence[Block], residual: Array, lengths: Lengths | None = None
) -> float:
    """The largest part of any equation's residual along a long wave, relative to its terms.

    Least squares leaves only short waves if the problem has a solution. If it has none, finer
    meshes agree ever better on the wrong answer, and this is what stays large.
    """
    sums: dict[object, Array] = {}
    for block, own in by_block(blocks, residual):
        if block.goal.kind == "equation":
            terms = (rows.scales.typical(block.placed, lengths) * block.weights).numpy()
            waves = _long_waves(rows, block.sample.points)
            moments = np.array([(own.reshape(terms.shape) * terms) @ waves, terms**2 @ waves**2])
            sums[block.goal] = sums.get(block.goal, 0.0) + moments
    shares = [np.abs(moment) / norm[:, :1] for moment, norm in sums.values()]
    return max((float(np.nan_to_num(share, nan=np.inf).max()) for share in shares), default=0.0)


def modal_squares(rows: Rows, blocks: Sequence[Block], residual: Array, column: int) -> Array:
    """Squared errors, slab by slab along one axis, of the modes that are long along the others.

    A stiff operator across the axis dwarfs their residual, so the pointwise test misses a
    vibration that the cells cannot follow, and that least squares has damped away.
    """
    knots, squares = rows.mesh.knots[column], np.zeros(rows.mesh.knots[column].cells)
    for block, own in by_block(blocks, residual):
        if block.goal.kind != "equation" or not block.sample.weights.all():
            continue
        lines, on_line = np.unique(block.sample.points[:, column], return_inverse=True)
        cells = knots.cell_of(lines)
        short = torch.from_numpy(knots.widths[cells][on_line] / _RADIANS_PER_CELL)

        def lengths(site: Site, need: Need, short: Tensor = short) -> list[float | Tensor]:
            spans = rows.scales.spans(site, need)
            return [short if k == column else span for k, span in enumerate(spans)]

        terms = (rows.scales.typical(block.placed, lengths) * block.weights).numpy()
        waves = _long_waves(rows, block.sample.points, without=column)
        for size, values in zip(terms, own.reshape(terms.shape), strict=True):
            by_line = csr_array((values * size, (on_line, np.arange(len(size)))))
            shares = np.abs(by_line @ waves).max(1) / np.bincount(on_line, size**2)
            means = np.bincount(cells, shares**2, knots.cells) / rows.mesh.counts[column]
            squares = np.maximum(squares, np.nan_to_num(means) * knots.widths / knots.widths.sum())
    return squares


def _long_waves(rows: Rows, points: Array, without: int | None = None) -> Array:
    """`[n, waves]`, of which the first is constant."""
    each = []
    for column, axis in enumerate(rows.mesh.domain.axes):
        if column == without:
            continue
        angle = np.pi * (points[:, column] - axis.low) / axis.extent
        waves = [np.cos((1 + axis.periodic) * k * angle) for k in range(_WAVES)]
        each.append(np.stack(waves + [np.sin(2 * angle)] * axis.periodic, axis=1))
    return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), each)
