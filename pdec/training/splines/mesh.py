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
    return np.concatenate(breaks)


def _graded(x: Array, widths: Array) -> Array:
    slope = _GRADING * (x - x[0])
    forward = np.minimum.accumulate(widths - slope) + slope
    backward = np.minimum.accumulate((widths + slope)[::-1])[::-1] - slope
    return np.asarray(np.maximum(np.minimum(forward, backward), widths.min()))
