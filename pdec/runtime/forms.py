"""Forms laid on points, and their values for any model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Domain, Sample
from pdec.geometry.formula import Array, evaluate
from pdec.layout import Form, Need, Probe
from pdec.runtime.module import ResidualModule


@dataclass(frozen=True, eq=False)
class Site:
    """Derivatives that are needed at points `[n, axes]`."""

    needs: tuple[Need, ...]
    points: Tensor


@dataclass(frozen=True, eq=False)
class Placed:
    """A form on `count` points. `inputs` are those that no model changes."""

    form: Form
    count: int
    inputs: dict[str, Tensor]
    sites: tuple[Site, ...]


# A site's derivatives, each `[n]`, in the order of its needs.
Read = Callable[[Site], Sequence[Tensor] | Tensor]


def place_form(
    form: Form,
    domain: Domain,
    sample: Sample,
    rng: np.random.Generator | None,
    device: torch.device | str = "cpu",
) -> Placed:
    columns = domain.columns(sample.points)
    if sample.normals is not None:
        columns |= {f"normal.{a.name}": sample.normals[:, k] for k, a in enumerate(domain.space)}
    sites = tuple(
        Site(probe.needs, _tensor(_moved(probe, domain, columns), device))
        for probe in form.probes
        if probe.needs
    )
    inputs = {name: _tensor(column, device) for name, column in columns.items()}
    return Placed(form, len(sample.points), inputs, sites)


def evaluate_form(
    module: ResidualModule, placed: Placed, read: Read, unknowns: Mapping[str, Tensor]
) -> Tensor:
    """The form's outputs `[size, n]`."""
    at = {**placed.inputs, **unknowns}
    for site in placed.sites:
        at.update(zip((need.name for need in site.needs), read(site), strict=True))
    return outputs(module, placed.form, at)


def outputs(module: ResidualModule, form: Form, at: Mapping[str, Tensor]) -> Tensor:
    """A form with no method gives its needs as they are."""
    if form.method:
        return module.evaluate(form.method, at)
    return torch.stack([at[need.name] for probe in form.probes for need in probe.needs])


def _moved(probe: Probe, domain: Domain, columns: Mapping[str, Array]) -> Array:
    moves = {name: evaluate(formula, columns) for name, formula in probe.moves}
    return np.stack([moves.get(name, columns[name]) for name in domain.names], axis=1)


def _tensor(values: Array, device: torch.device | str) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values)).to(device)
