"""Errors against the known answer, residuals of the equations, and the fit to data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from pdec.errors import InputError
from pdec.geometry import Sample
from pdec.geometry.domain import Array
from pdec.geometry.predicates import holds
from pdec.layout import Form, Term
from pdec.models.model import Model
from pdec.results.known import Truth, differences, exact_at, read_known
from pdec.results.plots.fields import panels_of
from pdec.results.plots.quantities import Quantity, View, columns_of
from pdec.results.plots.scatters import parity_panel, point_panel
from pdec.results.plots.sheet import Row
from pdec.runtime import ResidualModule
from pdec.runtime.forms import evaluate_form, place_form
from pdec.runtime.observations import read_observations

_BLOCK, _INTEGRAL_BLOCK = 2**14, 2**7


def error_rows(module: ResidualModule, model: Model, view: View) -> list[Row]:
    """Maps where the answer is `exact`, and the rows of the `reference` for the other fields."""
    layout, domain = module.layout, module.layout.domain
    exact = [field for field in layout.fields if field.name in dict(layout.exact)]

    def errors(points: Array) -> Array:
        found = differences(layout, model, exact_at(module, points))
        return np.column_stack([found[field.name] for field in exact])

    quantities = columns_of(domain, [f"error in {field.name}" for field in exact], errors, "misfit")
    rows: list[Row] = [
        panels_of(replace(own, axes=tuple(a for a in domain.axes if a.name in field.axes)), view)
        for own, field in zip(quantities, exact, strict=True)
    ]
    if reference := read_known(module).reference:
        rows += _reference_rows(model, reference, view, [field.name for field in exact])
    if not rows:
        raise InputError(f"{layout.name} has no `exact` or `reference` field; try --residual")
    return rows


def _reference_rows(model: Model, truth: Truth, view: View, skipped: Sequence[str]) -> list[Row]:
    names = [name for name in truth.values if name not in skipped]
    if names and (view.at or view.times):
        raise InputError("errors are known only at the reference's rows; drop --at and --times")
    found, domain = differences(model.layout, model, truth), model.layout.domain
    return [
        [point_panel(f"error in {name}", domain, truth.points, found[name], kind="misfit")]
        for name in names
    ]


def residual_rows(module: ResidualModule, model: Model, view: View) -> list[Row]:
    """Each equation's left side minus its right, in the spec's units."""
    terms = [
        term
        for term in module.layout.terms
        if term.kind == "equation" and not (term.place.boundary or term.place.fixed)
    ]
    if not terms:
        raise InputError(f"{module.layout.name} has no equation that holds inside its domain")
    return [panels_of(own, view) for term in terms for own in _residuals(module, model, term)]


def _residuals(module: ResidualModule, model: Model, term: Term) -> list[Quantity]:
    domain, size = module.layout.domain, term.form.size

    def values(points: Array) -> Array:
        found = _outputs(module, model, term.form, points)
        if term.place.where is not None:
            found[~holds(term.place.where, domain, points)] = np.nan
        return found

    name = f"residual of {term.label}" + (f" (line {term.line})" if term.line else "")
    return columns_of(
        domain, [name + f" [{k + 1}]" * (size > 1) for k in range(size)], values, "misfit"
    )


def data_rows(module: ResidualModule, model: Model) -> list[Row]:
    """For each observed column: the data, the fit against them, and what is left over."""
    if not module.layout.observations:
        raise InputError(f"{module.layout.name} has no `data`")
    domain = module.layout.domain
    rows: list[Row] = []
    for data in read_observations(module):
        fit = _outputs(module, model, data.form, data.points)[:, 0]
        rows.append(
            [
                point_panel(data.label, domain, data.points, data.values, fit, data.noise),
                parity_panel(data.values, fit),
                point_panel("data − fit", domain, data.points, data.values - fit),
            ]
        )
    return rows


@torch.no_grad()
def _outputs(module: ResidualModule, model: Model, form: Form, points: Array) -> Array:
    """`[n, size]`."""
    unknowns: Mapping[str, torch.Tensor] = {
        name: torch.tensor(value, dtype=torch.float64) for name, value in model.unknowns.items()
    }
    block, parts = _INTEGRAL_BLOCK if form.integrals else _BLOCK, []
    for own in np.split(points, range(block, len(points), block)):
        placed = place_form(form, module.layout.domain, Sample(own, np.ones(len(own))))
        parts.append(
            evaluate_form(module, placed, lambda s: model.derivatives(s.needs, s.points), unknowns)
        )
    return torch.cat(parts, dim=1).numpy().T
