"""Forms laid on points, and their values for any model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.formula import Array, evaluate
from pdec.geometry.interfaces import beside
from pdec.geometry.quadrature import even_breaks, on_intervals, quadrature, with_walls
from pdec.layout import Form, Integral, Need, Probe
from pdec.layout.records import Summed
from pdec.runtime.module import ResidualModule


@dataclass(frozen=True, eq=False)
class Site:
    """Derivatives that are needed at points `[n, axes]`. `summed` is the probe's."""

    needs: tuple[Need, ...]
    points: Tensor
    summed: Summed = ()


@dataclass(frozen=True, eq=False)
class Nodes:
    """An integral for each of `count` groups of points: the sum of the nodes that it `owns`."""

    name: str
    integrand: Placed
    weights: Tensor
    owners: Tensor
    groups: Tensor
    count: int

    def summed(self, weighted: Tensor) -> Tensor:
        """From values `[…, nodes]` that are already weighted, to each point's sum `[…, n]`."""
        sums = weighted.new_zeros(*weighted.shape[:-1], self.count)
        return sums.index_add(-1, self.owners, weighted)[..., self.groups]


@dataclass(frozen=True, eq=False)
class Placed:
    """A form on `count` points. `inputs` are those that no model changes."""

    form: Form
    count: int
    inputs: dict[str, Tensor]
    sites: tuple[Site, ...]
    integrals: tuple[Nodes, ...] = ()

    @property
    def all_sites(self) -> list[Site]:
        inner = [site for nodes in self.integrals for site in nodes.integrand.all_sites]
        return [*self.sites, *inner]


# A site's derivatives, each `[n]`, in the order of its needs.
Read = Callable[[Site], Sequence[Tensor] | Tensor]


def place_form(
    form: Form,
    domain: Domain,
    sample: Sample,
    rng: np.random.Generator | None = None,
    device: torch.device | str = "cpu",
    lines: Sequence[Array] | None = None,
) -> Placed:
    """Integrals take Gauss rules between each axis' `lines`."""
    lines = lines or (even_breaks(domain) if form.integrals else ())
    return _placed(form, domain, _columns(domain, sample), device, lines)


def evaluate_form(
    module: ResidualModule, placed: Placed, read: Read, unknowns: Mapping[str, Tensor]
) -> Tensor:
    """The form's outputs `[size, n]`."""
    at = {**placed.inputs, **unknowns}
    for site in placed.sites:
        at.update(zip((need.name for need in site.needs), read(site), strict=True))
    for nodes in placed.integrals:
        values = evaluate_form(module, nodes.integrand, read, unknowns)[0]
        at[nodes.name] = nodes.summed(values * nodes.weights)
    return outputs(module, placed.form, at)


def outputs(module: ResidualModule, form: Form, at: Mapping[str, Tensor]) -> Tensor:
    """A form with no method gives its needs as they are."""
    if form.method:
        return module.evaluate(form.method, at)
    return torch.stack([at[need.name] for probe in form.probes for need in probe.needs])


def _placed(
    form: Form,
    domain: Domain,
    columns: Mapping[str, Array],
    device: torch.device | str,
    lines: Sequence[Array],
) -> Placed:
    sites = tuple(
        Site(probe.needs, _tensor(_moved(probe, domain, columns), device), probe.summed)
        for probe in form.probes
        if probe.needs
    )
    integrals = tuple(_nodes(own, domain, columns, device, lines) for own in form.integrals)
    inputs = {name: _tensor(column, device) for name, column in columns.items()}
    return Placed(form, len(columns[domain.names[0]]), inputs, sites, integrals)


def _nodes(
    integral: Integral,
    domain: Domain,
    columns: Mapping[str, Array],
    device: torch.device | str,
    lines: Sequence[Array],
) -> Nodes:
    count = len(columns[domain.names[0]])
    keys = np.stack([np.zeros(count), *(columns[name] for name in integral.depends)], axis=1)
    _, first, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    outer = {name: column[first] for name, column in columns.items()}
    if integral.variable is None:
        fenced = [_fenced(integral, *own) for own in zip(domain.names, lines, strict=True)]
        rule = quadrature(domain, integral.place or Place(), fenced)
        owners = np.arange(len(first)).repeat(len(rule.points))
        rule = rule.select(np.tile(np.arange(len(rule.points)), len(first)))
        kept = {axis.name for axis in domain.axes if axis.kind != "space"}
        own = {name: x for name, x in _columns(domain, rule).items() if name not in kept}
        own |= {name: np.full(len(owners), x) for name, x in (integral.place or Place()).fixed}
        weights = rule.weights
    else:
        low, high = evaluate(integral.low, outer), evaluate(integral.high, outer)
        breaks = _fenced(integral, integral.variable, _breaks(integral, domain, lines, low, high))
        powers = [evaluate(power, outer) for power in integral.powers]
        nodes, weights, owners = on_intervals(low, high, breaks, powers)
        own = {integral.variable: nodes}
    inner = {name: column[owners] for name, column in outer.items()} | own
    integrand = _placed(integral.integrand, domain, inner, device, lines)
    shares, owned, grouped = (_tensor(a, device) for a in (weights, owners, groups.ravel()))
    return Nodes(integral.name, integrand, shares, owned, grouped, len(first))


def _breaks(
    integral: Integral, domain: Domain, lines: Sequence[Array], low: Array, high: Array
) -> Array:
    """Those of the axis that the dummy variable stands for, or else as many even ones."""
    for probe in integral.integrand.probes:
        for name, formula in probe.moves:
            if formula == integral.variable:
                return lines[domain.index(name)]
    ends = np.append(low, high)
    return np.linspace(ends.min(initial=np.inf), ends.max(initial=-np.inf), max(map(len, lines)))


def _fenced(integral: Integral, name: str, breaks: Array) -> Array:
    walls = dict(integral.walls).get(name)
    return breaks if walls is None else with_walls(breaks, np.array(walls))


def _columns(domain: Domain, sample: Sample) -> dict[str, Array]:
    columns = domain.columns(sample.points)
    if sample.normals is not None:
        columns |= {f"normal.{a.name}": sample.normals[:, k] for k, a in enumerate(domain.space)}
    return columns


def _moved(probe: Probe, domain: Domain, columns: Mapping[str, Array]) -> Array:
    moves = {name: evaluate(formula, columns) for name, formula in probe.moves}
    points = np.stack([moves.get(name, columns[name]) for name in domain.names], axis=1)
    if not probe.side:
        return points
    normals = [columns[key] for axis in domain.space if (key := f"normal.{axis.name}") in columns]
    return beside(domain, points, np.stack(normals, axis=1) if normals else None, probe.side)


def _tensor(values: np.ndarray, device: torch.device | str) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values)).to(device)
