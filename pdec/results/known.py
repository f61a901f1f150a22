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
    names = {field.name for field in layout.fields}
    pairs = [(name, method) for name, method in layout.exact if name in names]
    if not pairs:
        return None
    points = sample(layout.domain, Place(), EXACT_POINTS, np.random.default_rng(EXACT_SEED)).points
    at = {name: torch.from_numpy(axis) for name, axis in layout.domain.columns(points).items()}
    with torch.no_grad():
        return Truth(points, {name: module.evaluate(m, at)[0].numpy() for name, m in pairs})


def _compare(layout: Layout, model: Model, truth: Truth) -> dict[str, tuple[float, float]]:
    with torch.no_grad():
        predicted = model.values(torch.from_numpy(truth.points)).numpy()
    return {
        field.name: _errors(predicted[:, column], truth.values[field.name], model.sizes[column])
        for column, field in enumerate(layout.fields)
        if np.isfinite(truth.values.get(field.name, np.nan)).any()
    }


def _errors(predicted: Array, values: Array, size: float) -> tuple[float, float]:
    given = np.isfinite(values)
    error, truth = (predicted - values)[given, None], values[given, None]
    with np.errstate(all="ignore"):
        plain = np.linalg.norm(error) / np.linalg.norm(truth)
        return float(relative_errors(error, truth, (size,))[0]), float(plain)
