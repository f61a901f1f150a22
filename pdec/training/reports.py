"""The numbers and curves that a spec's `report` lines ask of a trained model."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.cube import kronecker
from pdec.geometry.formula import Array
from pdec.geometry.quadrature import halved
from pdec.layout import Form, Report
from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.runtime.forms import evaluate_form, place_form
from pdec.training.extrema import largest
from pdec.training.quadrature import breaks_of

Reported = float | dict[str, list[float]]

# A curve has about this many points along each of its axes, by their number.
_CURVE_POINTS = {1: 201, 2: 21, 3: 7}
_MOST_CURVE_POINTS = 512
_MOST_NODES = 2**23
_BATCH_NODES = 2**18
_MOST_REFINED, _AGREED = 2**21, 1e-8
_FEWEST_BREAKS = 9
_MOST_SAMPLES = 2**15


def reports_of(module: ResidualModule, model: Model) -> dict[str, Reported]:
    """A curve holds a list for each coordinate that it changes with, and one of `values`."""
    if not module.layout.reports:
        return {}
    meter = Meter(module, model, breaks_of(model))
    return {report.name: meter.reported(report) for report in module.layout.reports}


@dataclass(frozen=True, eq=False)
class Meter:
    """Takes measurements of a model, whose integrands are smooth between the `lines`."""

    module: ResidualModule
    model: Model
    lines: Sequence[Array]

    @property
    def domain(self) -> Domain:
        return self.module.layout.domain

    def reported(self, report: Report) -> Reported:
        rows = _grid(self.domain, report.depends)
        values = self.at(report, rows)
        if not report.depends:
            return float(values[0])
        columns = self.domain.columns(rows)
        return {
            **{axis: columns[axis].tolist() for axis in report.depends},
            "values": values.tolist(),
        }

    def at(self, report: Report, rows: Array) -> Array:
        """The report's value `[n]` at points `[n, axes]`."""
        extrema = {inner.name: self._extremum(inner, rows) for inner in report.extrema}
        return self._settled(report.form, Sample(rows, np.ones(len(rows))), extrema)

    def _settled(self, form: Form, points: Sample, given: Mapping[str, Array]) -> Array:
        """An integrand may be far rougher than the model, so ever finer rules are tried."""
        meter, found = self, self._values(form, points, given)
        agreed, budget = 0, _MOST_REFINED // len(points.points)
        while form.integrals and agreed < 2 and len(self.domain.space) <= 3:
            meter = replace(meter, lines=[*map(halved, meter.lines)])
            if max(self._cost(form, meter.lines), *map(len, meter.lines)) > budget:
                break
            before, found = found, meter._values(form, points, given)
            same = not np.abs(found - before).max() > _AGREED * np.abs(found).max()
            agreed = agreed + 1 if same else 0
        return found

    def _extremum(self, report: Report, rows: Array) -> Array:
        sign = 1 if report.extremum == "maximum" else -1
        columns = [self.domain.index(name) for name in report.depends]
        _, first, back = np.unique(rows[:, columns], axis=0, return_index=True, return_inverse=True)
        count = _MOST_SAMPLES // math.isqrt(len(first))
        found = largest(
            lambda points: sign * self._values(report.form, points, {}, _MOST_NODES // 64),
            self.domain,
            report.place or Place(),
            rows[first],
            report.depends,
            count // 32 if report.form.integrals else count,
        )
        return np.asarray(sign * found[back.ravel()])

    @torch.no_grad()
    def _values(
        self, form: Form, points: Sample, given: Mapping[str, Array], budget: int = _MOST_NODES
    ) -> Array:
        lines, count = self.lines, len(points.points)
        while (
            max(map(len, lines)) > _FEWEST_BREAKS and self._cost(form, lines) > budget / count + 1
        ):
            lines = [_thinned(own) for own in lines]
        batch = max(1, _BATCH_NODES // self._cost(form, lines))
        unknowns = {k: torch.tensor(v, dtype=torch.float64) for k, v in self.model.unknowns.items()}
        parts = []
        for rows in (slice(start, start + batch) for start in range(0, count, batch)):
            placed = place_form(form, self.domain, points.select(rows), None, "cpu", lines)
            inputs = unknowns | {name: torch.from_numpy(own[rows]) for name, own in given.items()}
            found = evaluate_form(
                self.module, placed, lambda s: self.model.derivatives(s.needs, s.points), inputs
            )
            parts.append(found[0].numpy())
        return np.concatenate(parts)

    def _cost(self, form: Form, lines: Sequence[Array]) -> int:
        """About how many nodes one point takes."""
        space = sorted(5 * len(own) for own in lines[: len(self.domain.space)])
        total = 1
        for integral in form.integrals:
            if integral.place is None:
                nodes = 6 * (16 + max(map(len, lines)))
            else:
                nodes = math.prod(space[max(integral.place.boundary, len(integral.place.fixed)) :])
            total += min(nodes, _MOST_NODES) * self._cost(integral.integrand, lines)
        return total


def _thinned(breaks: Array) -> Array:
    return np.append(breaks[:-1:2], breaks[-1]) if len(breaks) > _FEWEST_BREAKS else breaks


def _grid(domain: Domain, names: Sequence[str]) -> Array:
    """Points that span the named axes. The others stand at their lower ends."""
    count = _CURVE_POINTS.get(len(names), 3)
    rows = np.array([[axis.low for axis in domain.axes]], dtype=float)
    axes = [axis for axis in domain.axes if axis.name in names]
    if count ** len(axes) > _MOST_CURVE_POINTS:
        shares = kronecker(_MOST_CURVE_POINTS, len(axes))
    else:
        shares = np.array(list(product(np.linspace(0, 1, count), repeat=len(axes))))
    rows = rows.repeat(len(shares), axis=0)
    for share, axis in zip(shares.T, axes, strict=True):
        rows[:, domain.index(axis.name)] += share * axis.extent
    return rows
