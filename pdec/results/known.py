"""The known answer of a spec, and a model's errors against it. Training never sees either."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch

from pdec.errors import InputError
from pdec.geometry import Place
from pdec.geometry.domain import Array
from pdec.geometry.sampling import sample
from pdec.layout import Layout
from pdec.models.model import Model
from pdec.results.columns import coordinate_columns, named_columns
from pdec.runtime import ResidualModule
from pdec.tables import read_table
from pdec.training.norms import relative_errors

EXACT_POINTS = 2**14
# Past the seeds that a user may give, so that errors are not measured on training points.
EXACT_SEED = 2**32
_POINTS_A_MOMENT = 2**7


@dataclass(frozen=True)
class Truth:
    """Values at `points` `[n, axes]`, by field. NaN where a field's value is not known."""

    points: Array
    values: dict[str, Array]


@dataclass(frozen=True)
class Known:
    """A spec's `reference` table, read and checked, with what the user should know of it."""

    reference: Truth | None = None
    notes: tuple[str, ...] = ()


def read_known(module: ResidualModule) -> Known:
    layout = module.layout
    if layout.reference is None:
        return Known()
    path = module.folder / layout.reference
    table, fields = read_table(path), [field.name for field in layout.fields]
    points = np.column_stack(list(coordinate_columns(table, layout).values()))
    inside = layout.domain.contains(points)
    values = {name: found[inside] for name, found in named_columns(table, layout, fields).items()}
    if not values:
        raise InputError(
            f"the reference {path} has no column for any field ({', '.join(fields)}); "
            f"its columns are {', '.join(table.names)}"
        )
    if not any(np.isfinite(column).any() for column in values.values()):
        raise InputError(f"the reference {path} has no value inside the domain")
    return Known(Truth(points[inside], values), _notes(module, int(np.sum(~inside))))


def _notes(module: ResidualModule, outside: int) -> tuple[str, ...]:
    name, notes = module.layout.reference, []
    if outside:
        notes.append(f"rows of {name} that are outside the domain are left out: {outside}")
    if changed := ", ".join(module.changed_constants()):
        notes.append(f"errors are measured against {name}, which does not change with {changed}")
    return tuple(notes)


def field_errors(
    module: ResidualModule, model: Model, known: Known
) -> tuple[dict[str, float], dict[str, float]]:
    """The error and the plain relative L2 error of each known field. `exact` beats `reference`."""
    pairs: dict[str, tuple[float, float]] = {}
    for truth in (known.reference, _exact(module)):
        if truth is not None:
            pairs |= _compare(module.layout, model, truth)
    names = [field.name for field in module.layout.fields if field.name in pairs]
    return {name: pairs[name][0] for name in names}, {name: pairs[name][1] for name in names}


def exact_unknowns(module: ResidualModule) -> dict[str, float]:
    """The true value of each unknown constant that has an `exact` line."""
    names = {unknown.name for unknown in module.layout.unknowns}
    pairs = [(name, method) for name, method in module.layout.exact if name in names]
    return {name: module.evaluate(method, {}).item() for name, method in pairs}


def _exact(module: ResidualModule) -> Truth | None:
    layout = module.layout
    if not {field.name for field in layout.fields} & dict(layout.exact).keys():
        return None
    points = sample(layout.domain, Place(), EXACT_POINTS, np.random.default_rng(EXACT_SEED)).points
    if _gauged(layout):
        size = len(layout.domain.space)
        points[:, size:] = points[np.arange(len(points)) // _POINTS_A_MOMENT, size:]
    return exact_at(module, points)


def exact_at(module: ResidualModule, points: Array) -> Truth:
    """The fields that have an `exact` line."""
    layout = module.layout
    names = {field.name for field in layout.fields}
    pairs = [(name, method) for name, method in layout.exact if name in names]
    at = {name: torch.from_numpy(axis) for name, axis in layout.domain.columns(points).items()}
    with torch.no_grad():
        return Truth(points, {name: module.evaluate(m, at)[0].numpy() for name, m in pairs})


def differences(layout: Layout, model: Model, truth: Truth) -> dict[str, Array]:
    """The model minus the truth, by field. NaN where the truth is not known."""
    return {name: own - known for name, (own, known) in _paired(layout, model, truth).items()}


def _compare(layout: Layout, model: Model, truth: Truth) -> dict[str, tuple[float, float]]:
    pairs = zip(_paired(layout, model, truth).items(), model.sizes, strict=True)
    return {
        name: _errors(predicted, values, size)
        for (name, (predicted, values)), size in pairs
        if np.isfinite(values).any()
    }


def _paired(layout: Layout, model: Model, truth: Truth) -> dict[str, tuple[Array, Array]]:
    """Each field's predicted and true values."""
    with torch.no_grad():
        predicted = model.values(torch.from_numpy(truth.points)).numpy()
    moments, found = truth.points[:, len(layout.domain.space) :], {}
    for column, field in enumerate(layout.fields):
        values = truth.values.get(field.name, np.full(len(moments), np.nan))
        if field.name in _gauged(layout):
            values = _levelled(values, predicted[:, column], moments)
        found[field.name] = predicted[:, column], values
    return found


def _gauged(layout: Layout) -> set[str]:
    """The fields that are fixed only up to a constant, at each time and value of a parameter."""
    means = (term.form.integrals[0] for term in layout.terms if term.kind == "gauge")
    return {mean.integrand.probes[0].needs[0].field for mean in means}


def _levelled(values: Array, predicted: Array, moments: Array) -> Array:
    """The values, moved at each moment by the constant that brings them nearest the prediction.

    Points that are alone at their moments share one constant. A single value tells nothing.
    """
    given, found = np.isfinite(values), np.full(len(values), np.nan)
    _, groups, counts = np.unique(moments[given], axis=0, return_inverse=True, return_counts=True)
    groups = np.where(counts[groups] > 1, groups, len(counts))
    shared = np.bincount(groups)[groups]
    shifts = np.bincount(groups, (predicted - values)[given])[groups] / shared
    found[given] = np.where(shared > 1, values[given] + shifts, np.nan)
    return found


def _errors(predicted: Array, values: Array, size: float) -> tuple[float, float]:
    given = np.isfinite(values)
    error, truth = (predicted - values)[given, None], values[given, None]
    with np.errstate(all="ignore"):
        plain = np.linalg.norm(error) / np.linalg.norm(truth)
        return float(relative_errors(error, truth, (size,))[0]), float(plain)
