"""The knots that all pieces of a window share, and the collocation lines between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pdec.geometry import Domain
from pdec.geometry.formula import Array
from pdec.geometry.quadrature import gauss_rule
from pdec.layout import Layout
from pdec.models.knots import Knots
from pdec.training.goals import Block

# Cells widen by at most this share of the distance from a smaller one.
_GRADING = 0.45
_SAMPLES = 8
_LEAST_CELLS = 2
_THIN = 0.02
# Beside walls this close, no cell is more than so many times as wide as its neighbour.
_SPIKE, _ABRUPT = 2e-3, 4.0


@dataclass(frozen=True, eq=False)
class Mesh:
    """`walls` are the breaks along each axis that stay: flat boundaries and interfaces."""

    domain: Domain
    knots: tuple[Knots, ...]
    walls: tuple[Array, ...]
    points_per_cell: int

    @property
    def functions(self) -> int:
        return math.prod(knots.count for knots in self.knots)

    @cached_property
    def counts(self) -> list[np.ndarray]:
        """Lines in each cell. Half a degree's worth of extra functions end beside each wall."""
        counts = []
        for knots, walls in zip(self.knots, self.walls, strict=True):
            at = np.isin(knots.breaks, walls[1:-1] if knots.periodic else walls).astype(int)
            counts.append(self.points_per_cell + (knots.degree // 2) * (at[:-1] + at[1:]))
        return counts

    @cached_property
    def lines(self) -> list[Array]:
        return [gauss_rule(k.breaks, n)[0] for k, n in zip(self.knots, self.counts, strict=True)]

    def with_widths(self, widths: Sequence[Array]) -> Mesh:
        """With cells of about these widths where today's cells are."""
        knots = [
            replace(knots, breaks=_spaced(knots, walls, own))
            for knots, walls, own in zip(self.knots, self.walls, widths, strict=True)
        ]
        return replace(self, knots=tuple(knots))

    def finer_in_spikes(self, widths: Sequence[Array], factor: float) -> list[Array]:
        """A spike's cells hold little error, but fits that kept them would share a wrong source."""
        finer = []
        for knots, walls, own in zip(self.knots, self.walls, widths, strict=True):
            gaps = np.diff(walls)[np.searchsorted(walls, knots.middles) - 1]
            within = gaps < _SPIKE * (walls[-1] - walls[0])
            finer.append(np.where(within, np.minimum(own, knots.widths / factor), own))
        return finer

    def with_breaks(self, column: int, breaks: Array, domain: Domain, walls: Array) -> Mesh:
        """Over another span of one axis."""
        knots, kept = list(self.knots), list(self.walls)
        knots[column], kept[column] = replace(knots[column], breaks=breaks), walls
        return Mesh(domain, tuple(knots), tuple(kept), self.points_per_cell)


def on_grids(layout: Layout) -> bool:
    """Whether the equations' rows on a lattice need not be stored."""
    whole = all(len(field.axes) == len(layout.domain.axes) > 1 for field in layout.fields)
    forms = [term.form for term in layout.terms if term.kind == "equation"]
    local = all(len(form.probes) == 1 and not form.integrals for form in forms)
    return whole and local and not layout.unknowns


def find_walls(layout: Layout, survey: Sequence[Block]) -> tuple[Array, ...]:
    """Where boundaries, interfaces, conditions and switches lie flat across each axis."""
    walls = []
    for column, axis in enumerate(layout.domain.axes):
        found = [axis.low, axis.high, *(at for name, at in layout.switches if name == axis.name)]
        for block in (block for block in survey if not block.goal.spaceless):
            found += [value for name, value in block.goal.place.fixed if name == axis.name]
            if (normals := block.sample.normals) is not None and axis.kind == "space":
                found += list(block.sample.points[np.abs(normals[:, column]) == 1, column])
        inner = np.unique(found[2:])
        inner = inner[np.diff(inner, prepend=axis.low) > 100 * axis.tolerance]
        inner = inner[inner < axis.high - 100 * axis.tolerance]
        walls.append(np.array([axis.low, *inner, axis.high]))
    return tuple(walls)


def _spaced(knots: Knots, walls: Array, widths: Array) -> Array:
    """Breaks that spread evenly over the density of cells, between each pair of walls."""
    steps = np.arange(_SAMPLES) / _SAMPLES
    edges = np.append(knots.breaks[:-1, None] + knots.widths[:, None] * steps, knots.breaks[-1])
    x = (edges[:-1] + edges[1:]) / 2
    wanted = _graded(x, np.exp(np.interp(x, knots.middles, np.log(widths))))
    total = np.append(0.0, np.cumsum(np.diff(edges) / wanted))
    marks = np.interp(walls, edges, total)
    least = max(_LEAST_CELLS, (knots.degree + 1) * knots.periodic)
    breaks = [walls[:1]]
    for start, end, wall in zip(marks[:-1], marks[1:], walls[1:], strict=True):
        # So thin a layer may be a slit, and no function may reach across that.
        thin = wall - breaks[-1][0] < _THIN * (walls[-1] - walls[0])
        cells = max(math.ceil(end - start - 0.01), knots.degree if thin else 0, least)
        breaks += [np.interp(np.linspace(start, end, cells + 1)[1:-1], total, edges), wall[None]]
    spiked = np.diff(walls).min() < _SPIKE * (walls[-1] - walls[0])
    return _eased(np.concatenate(breaks)) if spiked else np.concatenate(breaks)


def _eased(breaks: Array) -> Array:
    """With cells that widen step by step from each much smaller one."""
    while True:
        widths = np.diff(breaks)
        after = (breaks[1:-1] + _ABRUPT / 2 * widths[:-1])[widths[1:] > _ABRUPT * widths[:-1]]
        before = (breaks[1:-1] - _ABRUPT / 2 * widths[1:])[widths[:-1] > _ABRUPT * widths[1:]]
        # One side at a time, so that two new breaks never meet in one cell.
        if not len(more := after if len(after) else before):
            return breaks
        breaks = np.union1d(breaks, more)


def _graded(x: Array, widths: Array) -> Array:
    slope = _GRADING * (x - x[0])
    forward = np.minimum.accumulate(widths - slope) + slope
    backward = np.minimum.accumulate((widths + slope)[::-1])[::-1] - slope
    return np.asarray(np.maximum(np.minimum(forward, backward), widths.min()))
