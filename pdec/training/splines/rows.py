"""Collocation rows on a mesh, weighted so that each is about a relative error in its cell."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.lattice import lattice
from pdec.geometry.predicates import holds
from pdec.training.goals import Block, Goal
from pdec.training.scales import Scales
from pdec.training.splines.mesh import Mesh, on_grids

_BLOCK_POINTS, _SCATTERED_POINTS = 2**20, 8192
_RIM = 0.02
# A spline's error is a wave of about this many radians a cell.
_WAVES_PER_CELL = 4.0


@dataclass(frozen=True, eq=False)
class Rows:
    """`trust` multiplies each column of data, whose rows have no cell; `smoothing` the priors."""

    mesh: Mesh
    scales: Scales
    goals: Sequence[Goal]
    trust: Mapping[Goal, Array] = field(default_factory=dict)
    smoothing: float = 0.0

    def on_lattice(self) -> list[Block]:
        mesh, blocks = self.mesh, []
        volume = math.prod(axis.extent for axis in mesh.domain.axes)
        for goal in self.goals:
            for block, rows in (
                own for part in self._points(goal) for own in self._blocks(goal, part)
            ):
                if goal in self.trust:
                    weights = torch.from_numpy(self.trust[goal][rows])
                elif goal.kind == "prior":
                    shares = torch.from_numpy(np.sqrt(block.sample.weights / volume))
                    weights = self.smoothing * shares / self.scales.typical(block.placed)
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
            for block, _ in (
                self._blocks(goal, sample) if goal.kind not in ("data", "prior") else ()
            ):
                widths = self._widths(block.sample.points)
                reach = 1.0 if goal.kind == "equation" else self._ratios(widths).min(0)
                share = torch.as_tensor(np.sqrt(reach / len(sample.points)))
                magnitude = self._magnitude(block, widths / _WAVES_PER_CELL)
                blocks.append(replace(block, weights=share / magnitude))
        return blocks

    def _points(self, goal: Goal) -> list[Sample]:
        """In parts that are each a grid, where they can be."""
        domain = self.mesh.domain
        nodes = goal.on_lattice(domain, self.mesh.lines)
        if nodes.normals is not None and len(domain.axes) > 2:
            flat = np.abs(nodes.normals).max(1, initial=0.0) == 1
            sides = flat * (nodes.normals @ (1 + np.arange(len(domain.space))))
            return [nodes.select(sides == side) for side in np.unique(sides)]
        if goal.kind != "equation" or goal.place.fixed or not len(rim := self._rim):
            return [nodes]
        rim = rim if goal.place.where is None else rim[holds(goal.place.where, domain, rim)]
        return [nodes, Sample(rim, np.zeros(len(rim)))]

    @cached_property
    def _rim(self) -> Array:
        """Points beside the edges that cut through cells, whose slivers may hold no node."""
        domain, found = self.mesh.domain, [np.empty((0, len(self.mesh.knots)))]
        places = {goal.place for goal in self.goals if goal.kind == "interface"}
        for place in [Place(boundary=True)] * (domain.region is not None) + sorted(
            places, key=repr
        ):
            edge = lattice(domain, place, self.mesh.lines)
            if edge.normals is not None:
                edge = edge.select(np.abs(edge.normals).max(1, initial=0.0) < 1)
                assert edge.normals is not None
                step = np.zeros_like(edge.points)
                step[:, : len(domain.space)] = edge.normals
                step *= _RIM * self._widths(edge.points)[: len(domain.space)].min(0)[:, None]
                found += [edge.points - step] + [edge.points + step] * (not place.boundary)
        points = np.concatenate(found)
        return np.asarray(points[domain.contains(points)])

    def _blocks(self, goal: Goal, sample: Sample) -> Iterator[tuple[Block, slice]]:
        size, breaks = (
            goal.most_points(
                _BLOCK_POINTS if on_grids(self.scales.module.layout) else _SCATTERED_POINTS
            ),
            [k.breaks for k in self.mesh.knots],
        )
        for start in range(0, len(sample.points), size):
            rows = slice(start, start + size)
            yield goal.block(self.mesh.domain, sample, None, rows=rows, breaks=breaks), rows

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
