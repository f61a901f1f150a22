"""The numbers and curves that a spec's `report` lines ask of a trained model."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from pdec.training.system import unknown_tensors

Reported = float | dict[str, list[float]]

# A curve has about this many points along each of its axes, by their number.
_CURVE_POINTS = {1: 201, 2: 21, 3: 7}
_MOST_CURVE_POINTS = 512
_MOST_NODES = 2**23
_BATCH_NODES = 2**18
_LEAST_REFINED, _MOST_REFINED, _MOST_LINES_ON_REGIONS = 2**15, 2**19, {1: 4096, 2: 300}
_AGREED, _DOUBTFUL, _JITTER = 1e-6, 1e-4, 1e-9
_FEWEST_BREAKS = 9
_MOST_SAMPLES = 2**15


def reports_of(module: ResidualModule, model: Model) -> tuple[dict[str, Reported], str]:
    """With words on those whose integrals did not settle.

    A curve holds a list for each coordinate that it changes with, and one of `values`.
    """
    if not module.layout.reports:
        return {}, ""
    meter = Meter(module, model, breaks_of(model))
    found = {report.name: meter.reported(report) for report in module.layout.reports}
    return found, " ".join(
        f"The integrand of `{name}` is so rough that its value may be off by {doubt:.0e}."
        for name, doubt in meter.doubts.items()
    )


@dataclass(frozen=True, eq=False)
class Meter:
    """Takes measurements of a model, whose integrands are smooth between the `lines`."""

    module: ResidualModule
    model: Model
    lines: Sequence[Array]
    doubts: dict[str, float] = field(default_factory=dict)

    @property
    def domain(self) -> Domain:
        return self.module.layout.domain

    def reported(self, report: Report) -> Reported:
        rows = _grid(self.domain, report.depends)
        values, doubt = self._measured(report, rows)
        if doubt > _DOUBTFUL * _apart(values, 0.0):
            self.doubts[report.name] = doubt
        if not report.depends:
            return float(values[0])
        columns = self.domain.columns(rows)
        return {
            **{axis: columns[axis].tolist() for axis in report.depends},
            "values": values.tolist(),
        }

    def at(self, report: Report, rows: Array) -> Array:
        """The report's value `[n]` at points `[n, axes]`."""
        return self._measured(report, rows)[0]

    def _measured(self, report: Report, rows: Array) -> tuple[Array, float]:
        extrema = {inner.name: self._extremum(inner, rows) for inner in report.extrema}
        form, points = report.form, Sample(rows, np.ones(len(rows)))
        found, noise = [self._values(form, points, extrema)], 0.0
        for nodes, meter in self._finer(form, len(rows)):
            # What rounding could do to an integral whose parts cancel.
            noise = noise or _apart(found[0], self._values(form, points, extrema, jitter=_JITTER))
            found.append(meter._values(form, points, extrema))
            agreed = max(_AGREED * _apart(found[-1], 0.0), noise)
            # Coarse rules can agree because they all miss the same thing.
            if nodes > _LEAST_REFINED and not _apart(*found[-2:]) > agreed:
                break
        values, doubt = _limit(found)
        return values, doubt * (doubt > noise)

    def _finer(self, form: Form, count: int) -> Iterator[tuple[int, Meter]]:
        """Ever finer rules and their nodes, as an integrand may be far rougher than the model."""
        meter = self
        # On a region, the memory that a rule takes grows with the square of its lines.
        space = len(self.domain.space)
        most = _MOST_LINES_ON_REGIONS.get(space, 0) if self.domain.region else _MOST_REFINED
        while form.integrals and space <= 3:
            meter = replace(meter, lines=[*map(halved, meter.lines)])
            nodes = count * self._cost(form, meter.lines)
            if nodes > _MOST_REFINED * count**0.25 or max(map(len, meter.lines)) > most:
                return
            yield nodes, meter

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
        self,
        form: Form,
        points: Sample,
        given: Mapping[str, Array],
        budget: int = _MOST_NODES,
        jitter: float = 0.0,
    ) -> Array:
        lines, count = self.lines, len(points.points)
        while (
            max(map(len, lines)) > _FEWEST_BREAKS and self._cost(form, lines) > budget / count + 1
        ):
            lines = [_thinned(own) for own in lines]
        batch = max(1, _BATCH_NODES // self._cost(form, lines))
        unknowns = unknown_tensors(self.model)
        parts = []
        for rows in (slice(start, start + batch) for start in range(0, count, batch)):
            placed = place_form(form, self.domain, points.select(rows), None, "cpu", lines)
            for nodes in placed.integrals if jitter else ():
                shakes = np.random.default_rng(0).normal(1, jitter, len(nodes.weights))
                nodes.weights.mul_(torch.from_numpy(shakes))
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


def _limit(found: Sequence[Array]) -> tuple[Array, float]:
    """What the rules tend to, and how far off it may be.

    At a singularity they close in by a steady ratio, so the rest of the way is a geometric series.
    """
    steps = np.diff(found[-4:], axis=0)
    moves = np.abs(steps).max(axis=1).tolist()
    if len(moves) == 3 and moves[0] > moves[1] > moves[2] > _AGREED * _apart(found[-1], 0.0):
        earlier, later = (steps[k + 1] * moves[k + 1] / (moves[k] - moves[k + 1]) for k in (0, 1))
        if (gap := _apart(found[-1] + later, found[-2] + earlier)) < 0.1 * moves[2]:
            return found[-1] + later, gap
    return found[-1], moves[-1] if moves else 0.0


def _apart(a: Array, b: Array | float) -> float:
    return float(np.abs(a - b).max())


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
