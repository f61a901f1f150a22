"""Collocation rows on a mesh, weighted so that each is about a relative error in its cell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Sample
from pdec.geometry.formula import Array
from pdec.training.goals import Block, Goal
from pdec.training.scales import Scales
from pdec.training.splines.mesh import Mesh

_BLOCK_POINTS = 8192
# A spline's error is a wave of about this many radians a cell.
_WAVES_PER_CELL = 4.0


@dataclass(frozen=True, eq=False)
class Rows:
    """`trust` multiplies each column of data, whose rows have no cell."""

    mesh: Mesh
    scales: Scales
    goals: Sequence[Goal]
    trust: Mapping[Goal, Array] = field(default_factory=dict)

    def on_lattice(self) -> list[Block]:
        mesh, blocks = self.mesh, []
        for goal in self.goals:
            for block, rows in self._blocks(goal, goal.on_lattice(mesh.domain, mesh.lines)):
                if goal in self.trust:
                    weights = torch.from_numpy(self.trust[goal][rows])
                else:
                    widest = np.array([knots.widths.max() for knots in mesh.knots])
                    weights = self._shares(block) / self._magnitude(block, widest)
                blocks.append(replace(block, weights=weights))
        return blocks

    def elsewhere(self, count: int) -> list[Block]:
        """On even points that the lattice knows nothing of, so that squares sum to mean squares.

        An error on a boundary reaches about a cell into the domain, so it counts for less where
        the cells are small.
        """
        domain, blocks = self.mesh.domain, []
        for goal in self.goals:
            sample = goal.sample(domain, goal.share(domain, count))
            for block, _ in self._blocks(goal, sample) if goal.points is None else ():
                widths = self._widths(block.sample.points)
                reach = 1.0 if goal.kind == "equation" else self._ratios(widths).min(0)
                share = torch.as_tensor(np.sqrt(reach / len(sample.points)))
                magnitude = self._magnitude(block, widths / _WAVES_PER_CELL)
                blocks.append(replace(block, weights=share / magnitude))
        return blocks

    def _blocks(self, goal: Goal, sample: Sample) -> Iterator[tuple[Block, slice]]:
        for start in range(0, len(sample.points), _BLOCK_POINTS):
            rows = slice(start, start + _BLOCK_POINTS)
            yield goal.block(self.mesh.domain, sample, None, rows=rows), rows

    def _magnitude(self, block: Block, lengths: Array) -> Tensor:
        along = torch.from_numpy(lengths).unbind()
        return self.scales.typical(block.placed, lambda site, need: along)

    def _widths(self, points: Array) -> Array:
        """`[axes, n]`: the cells' widths at the points, smoothed."""
        pairs = zip(points.T, self.mesh.knots, strict=True)
        return np.array([np.interp(x, knots.middles, knots.widths) for x, knots in pairs])

    def _ratios(self, widths: Array) -> Array:
        return np.asarray(widths / [[knots.widths.max()] for knots in self.mesh.knots])

    def _shares(self, block: Block) -> Tensor:
        """The root of the measure that each row stands for, in the widest cells."""
        sample, mesh = block.sample, self.mesh
        spacings = np.empty_like(sample.points)
        for k, (knots, counts) in enumerate(zip(mesh.knots, mesh.counts, strict=True)):
            spacing = knots.widths / counts * mesh.points_per_cell / knots.widths.max()
            spacings[:, k] = spacing[knots.cell_of(sample.points[:, k])]
        free = np.ones(spacings.shape, bool)
        free[:, [mesh.domain.index(name) for name, _ in block.goal.place.fixed]] = False
        if sample.normals is not None:
            free[np.arange(len(free)), np.abs(sample.normals).argmax(1)] = False
        return torch.from_numpy(np.sqrt(spacings.prod(1, where=free)))
