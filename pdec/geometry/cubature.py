"""High-order rules on patches that are curved, or cut by curved or slanted edges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdec.geometry import charts
from pdec.geometry.charts import Chart, Known
from pdec.geometry.curves import Curve
from pdec.geometry.domain import Domain, Sample
from pdec.geometry.fibres import Crossings, Shape
from pdec.geometry.formula import Array, Mask, evaluate
from pdec.geometry.iterated import Effort, iterated
from pdec.geometry.patches import Cell, Patch, Trimmed
from pdec.geometry.portions import Portion
from pdec.geometry.predicates import All, Predicate, comparisons, holds, shapes
from pdec.geometry.roots import zeros

_EFFORTS = {1: Effort(6, 1e-11, 9), 2: Effort(5, 1e-11, 9), 3: Effort(4, 1e-8, 4)}
_LABELS_A_SOLID = 2**16
_ALWAYS = All(())


@dataclass(frozen=True)
class _Piece:
    """What `keeps` and `where` leave of a chart. They change only at edges of `solids` or where
    a comparison turns."""

    domain: Domain
    chart: Chart
    breaks: Sequence[Array]
    solids: tuple[Known, ...] = ()
    keeps: Callable[[Array], Mask] | None = None
    where: All = _ALWAYS

    def placed(self, at: Array) -> Array:
        rest = [axis.low for axis in self.domain.axes[len(self.breaks) :]]
        points = self.chart.points(at)
        return np.hstack([points, np.tile(rest, (len(at), 1))]) if rest else points

    def kept(self, at: Array) -> Mask:
        points = self.placed(at)
        found = holds(self.where, self.domain, points)
        return found & self.keeps(points[:, : len(self.breaks)]) if self.keeps else found

    def levels(self, at: Array) -> Array:
        """Straight fibres need no search for solids' edges, and end at the grid's planes."""
        points = self.placed(at)
        columns = self.domain.columns(points)
        gaps = dict.fromkeys(c.gap for c in comparisons(self.where) if c.relation != "=")
        found = [np.empty((len(at), 0)), *(evaluate(gap, columns) for gap in gaps)]
        if self.chart.free is None:
            found += [charts.levels(s, points[:, : len(self.breaks)]) for s in self.solids]
            found += [points[:, [axis]] - own for axis, own in enumerate(self.breaks)]
            # A face that lies in a level set would cross it at every rounding error.
            return np.column_stack(found) + self.domain.nudge * 1e-5
        return np.column_stack(found)

    def crossings(self, origins: Array, spans: Array) -> Crossings:
        found = [(np.empty(0, int), np.empty(0), np.empty(0, int))]
        if self.chart.free is None or any(comparisons(self.where)):
            found.append(zeros(self.levels, origins, spans))
        if self.chart.free is not None:
            starts = self.chart.points(origins)
            steps = np.zeros_like(starts)
            steps[:, self.chart.free] = spans
            for index, solid in enumerate(self.solids, 1):
                along = solid.crossings(starts, steps)
                rows, columns = np.nonzero((along > 0) & (along < 1))
                marks = along[rows, columns]
                met = solid.near(starts[rows] + marks[:, None] * steps[rows], self.domain.nudge)
                found.append((rows[met], marks[met], columns[met] + index * _LABELS_A_SOLID))
        rows, marks, labels = map(np.concatenate, zip(*found, strict=True))
        return rows, marks, labels


def cubature(domain: Domain, patch: Patch, breaks: Sequence[Array]) -> Sample | None:
    """A rule on a patch that extends in space alone; None if its kind has no chart."""
    piece = _piece(domain, patch, breaks) if patch.dimension else None
    if piece is None:
        return None
    chart = piece.chart
    marks = np.empty((0, chart.low.shape[1]))
    if chart.free is not None:
        marks = np.vstack([marks, *(charts.landmarks(s)[:, chart.free] for s in piece.solids)])
    effort = _EFFORTS[max(patch.dimension, 3 * (len(breaks) == 3))]
    if len(breaks) == 3 and patch.dimension < 3:
        effort = replace(effort, count=5, scan=9)
    at, weights = iterated(Shape(piece.kept, piece.crossings, marks), chart.low, chart.high, effort)
    return Sample(piece.placed(at), weights * chart.density(at), chart.normals(at))


def _piece(domain: Domain, patch: Patch, breaks: Sequence[Array]) -> _Piece | None:
    match patch:
        case Trimmed(whole=whole, where=where):
            piece = _piece(domain, whole, breaks)
            return piece and _trimmed(piece, where)
        case Cell():
            return _Piece(domain, charts.flat_chart(patch, breaks), breaks)
        case Curve():
            return _Piece(domain, charts.curve_chart(patch, domain.nudge), breaks)
        case Portion() if charts.is_known(patch):
            solids = tuple(s for s in patch.cutters if isinstance(s, Known))
            if charts.is_curved_face(patch):
                return _Piece(domain, charts.face_chart(patch), breaks, solids, patch.keeps)
            if isinstance(patch.solid, Known):
                chart = charts.flat_chart(patch.cell, breaks)
                return _Piece(domain, chart, breaks, (patch.solid, *solids), patch.keeps)
    return None


def _trimmed(piece: _Piece, where: Predicate) -> _Piece | None:
    named = [solid for solid in shapes(where) if isinstance(solid, Known)]
    if len(named) < len(shapes(where)):
        return None
    solids = tuple(dict.fromkeys([*piece.solids, *named]))
    return replace(piece, solids=solids, where=All((*piece.where.parts, where)))
