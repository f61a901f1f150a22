"""Fluxes, stresses and other expressions of a solution."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from pdec.codegen.module import print_module
from pdec.codegen.stamp import stamp_for
from pdec.errors import InputError
from pdec.geometry.domain import Array, Sample
from pdec.layout import Form, Report
from pdec.models.model import Model
from pdec.models.spline import Spline
from pdec.results.solution import Solution
from pdec.results.stored import StoredSpec, stored_spec
from pdec.runtime import ResidualModule
from pdec.runtime.forms import evaluate_form, place_form
from pdec.runtime.loading import load_text
from pdec.symbolic.quantities import Quantity, listed_vectors, lower_quantities
from pdec.training.quadrature import breaks_of
from pdec.training.reports import Meter

_BLOCK = 2**16
# Integrals at this many points share a budget of nodes, as those of a reported curve do.
_REDUCTION_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Derived:
    """Maps points `[n, axes]` to values `[n, names]`, which are NaN outside the domain."""

    quantities: tuple[Quantity, ...]
    solution: Solution = field(repr=False)
    module: ResidualModule = field(repr=False)

    @property
    def model(self) -> Model:
        return self.solution.model

    @property
    def names(self) -> tuple[str, ...]:
        """A vector gives `q[1]` and `q[2]`, a matrix `S[1, 2]`, and a complex value `z.re`."""
        return tuple(name for quantity in self.quantities for name in quantity.names)

    def __call__(self, points: Array) -> Array:
        points = np.asarray(points, dtype=np.float64)
        inside = self.solution.covers(points)
        values = np.full((len(points), len(self.names)), np.nan)
        if inside.any() and self.quantities:
            kept = points[inside]
            values[inside] = np.hstack([self._values(own, kept) for own in self.quantities])
        return values

    @cached_property
    def _meter(self) -> Meter:
        return Meter(self.module, self.model, breaks_of(self.model))

    @torch.no_grad()
    def _values(self, quantity: Quantity, points: Array) -> Array:
        model, blocks = self.model, []
        unknowns = {k: torch.tensor(v, dtype=torch.float64) for k, v in model.unknowns.items()}
        reduced = {own.name: self._reduced(own, points) for own in quantity.reductions}
        for rows in (slice(start, start + _BLOCK) for start in range(0, len(points), _BLOCK)):
            sample = Sample(points[rows], np.ones(len(points[rows])))
            found = evaluate_form(
                self.module,
                place_form(quantity.form, model.layout.domain, sample),
                lambda site: model.derivatives(site.needs, site.points),
                unknowns | {name: torch.from_numpy(own[rows]) for name, own in reduced.items()},
            )
            blocks.append(found.numpy().T)
        return np.concatenate(blocks)

    def _reduced(self, report: Report, points: Array) -> Array:
        keys = points[:, [self.model.layout.domain.index(name) for name in report.depends]]
        _, first, back = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        blocks = np.split(points[first], range(_REDUCTION_BLOCK, len(first), _REDUCTION_BLOCK))
        return np.concatenate([self._meter.at(report, rows) for rows in blocks])[back.ravel()]


def derive(solution: Solution, expressions: Sequence[str]) -> Derived:
    """Compile each `EXPR` or `NAME = EXPR` against the spec that the solution's run holds."""
    expressions = [expressions] if isinstance(expressions, str) else expressions
    scratch = Path(tempfile.mkdtemp(prefix="pdec-"))
    try:
        derived = _compiled(solution, _spec_of(solution, scratch), expressions)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    # The module reads its tables on first use.
    weakref.finalize(derived, shutil.rmtree, scratch, ignore_errors=True)
    return derived


def field_vectors(solution: Solution) -> dict[str, tuple[str, ...]]:
    """The spec's `let`s that list a real field for each axis of space, such as `U = (u, v)`."""
    with tempfile.TemporaryDirectory(prefix="pdec-") as scratch:
        vectors = listed_vectors(_spec_of(solution, Path(scratch)).text)
    return {
        name: parts
        for name, parts in vectors.items()
        if len(parts) == len(solution.layout.domain.space) and set(parts) <= set(solution.fields)
    }


def _spec_of(solution: Solution, scratch: Path) -> StoredSpec:
    if solution.folder is None:
        raise InputError("expressions need the spec that a saved run holds; train with `out`")
    return stored_spec(solution.folder, scratch)


def _compiled(solution: Solution, spec: StoredSpec, expressions: Sequence[str]) -> Derived:
    problem, quantities = lower_quantities(spec.path, spec.text, spec.overrides, expressions)
    stored, trained = problem.layout, solution.layout
    if (stored.fields, stored.domain.axes) != (trained.fields, trained.domain.axes):
        raise InputError(f"the spec stored in {solution.folder} is not the one that was trained")
    for quantity in quantities:
        _check_orders(quantity.title, quantity.form, quantity.reductions, solution.model)
    code = print_module(problem, stamp_for(spec.path, spec.text, (), (), None))
    return Derived(quantities, solution, load_text(code, spec.path.parent))


def _check_orders(title: str, form: Form, reports: Sequence[Report], model: Model) -> None:
    """Past a model's smoothness, its derivatives are zero whatever the solution's are."""
    for need in (need for probe in form.probes for need in probe.needs):
        orders = dict(zip(model.layout.domain.names, need.orders, strict=True))
        for basis in (piece.basis for piece in model.pieces if need.field in piece.fields):
            if isinstance(basis, Spline):
                pairs = zip(basis.axes, basis.knots, strict=True)
                limits = [(orders[axis.name], float(knots.degree)) for axis, knots in pairs]
            else:
                limits = [(sum(need.orders), basis.embedding.smoothness)]
            if passed := [limit for order, limit in limits if order > limit]:
                raise InputError(
                    f"'{title}' needs {need.name}, but this run's model has derivatives "
                    f"only up to order {passed[0]:g}"
                )
    for integral in form.integrals:
        _check_orders(title, integral.integrand, (), model)
    for report in reports:
        _check_orders(title, report.form, report.extrema, model)
