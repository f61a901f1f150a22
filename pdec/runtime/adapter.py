"""Residuals and a loss for your own network, with derivatives by nested autograd.

    network = torch.nn.Sequential(torch.nn.Linear(2, 32), torch.nn.Tanh(), torch.nn.Linear(32, 1))
    loss = Adapter(load_file("generated/burgers.py"), network)
    loss().backward()

The network maps points `[n, axes]` to values `[n, fields]`, each row by itself, with columns in
the order of the module's `layout`. Unknown constants are parameters of the adapter, so give the
optimiser `loss.parameters()`, and read them from `loss.unknowns()`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from pdec.errors import InputError
from pdec.geometry import Sample
from pdec.geometry.sampling import sample
from pdec.layout import Form, Layout, Unknown
from pdec.runtime.forms import Read, Site, evaluate_form, place_form
from pdec.runtime.module import ResidualModule
from pdec.runtime.observations import Observed, read_observations

# A start on a bound is moved inside by this share of the range, so that it can still move.
EDGE = 1e-4


class Adapter(torch.nn.Module):
    """A problem and a network, on about `points` points for each term."""

    def __init__(
        self, module: ResidualModule, network: torch.nn.Module, points: int = 1024, seed: int = 0
    ) -> None:
        super().__init__()
        _check_supported(module.layout)
        if points < 1:
            raise InputError(f"points must be at least 1, not {points}")
        self.module, self.network, self.points = module, network, points
        self.observed = read_observations(module)
        like, count = self._like(), len(module.layout.unknowns)
        self.shifts = torch.nn.Parameter(like.new_zeros(count)) if count else None
        self._rng = np.random.default_rng(seed)
        self.resample()

    def resample(self) -> None:
        """Draw fresh points."""
        domain, terms = self.module.layout.domain, self.module.layout.terms
        self._samples = [sample(domain, term.place, self.points, self._rng) for term in terms]
        self._seed = int(self._rng.integers(2**32))

    def unknowns(self) -> dict[str, Tensor]:
        """The present value of each unknown constant, which is always within its bounds."""
        shifts = () if self.shifts is None else self.shifts.double()
        pairs = zip(self.module.layout.unknowns, shifts, strict=True)
        return {unknown.name: _shifted(unknown, shift) for unknown, shift in pairs}

    def residuals(self) -> dict[str, Tensor]:
        """Each term's residuals `[components, n]` in the spec's units, by its method's name.

        A column of data gives prediction minus observation, over the noise if its file has that.
        """
        layout, like, unknowns = self.module.layout, self._like(), self.unknowns()
        read = autograd_reader(lambda points: self.network(points.to(like.dtype)), layout)
        rng = np.random.default_rng(self._seed)

        def values(form: Form, points: Sample) -> Tensor:
            placed = place_form(form, layout.domain, points, rng, like.device)
            return evaluate_form(self.module, placed, read, unknowns)

        pairs = zip(layout.terms, self._samples, strict=True)
        rows = {term.form.method: values(term.form, points) for term, points in pairs}
        for data in self.observed:
            predicted = values(data.form, Sample(data.points, np.ones(len(data.points))))
            rows[data.form.method] = _misfit(predicted, data)
        return rows

    def forward(self) -> Tensor:
        """The sum of the terms' mean squares. To weight them, build a loss from `residuals`."""
        return torch.stack([rows.square().mean() for rows in self.residuals().values()]).sum()

    def _like(self) -> Tensor:
        """A tensor of the network's dtype and device."""
        tensors = chain(self.network.parameters(), self.network.buffers())
        floating = (tensor for tensor in tensors if tensor.is_floating_point())
        return next(floating, torch.zeros((), dtype=torch.float64))


def _shifted(unknown: Unknown, shift: Tensor) -> Tensor:
    """The start at a shift of 0. A shift of 1 is a change of about the unknown's own size."""
    start, low, high = unknown.start, unknown.low, unknown.high
    if low is None or high is None:
        start = 1.0 if start is None else start
        return start + (abs(start) or 1.0) * shift
    # A range of one sign may span decades, so it is divided evenly in the logarithm.
    sign = math.copysign(1.0, low)
    warp = (lambda value: math.log(abs(value))) if low * high > 0 else float
    first, width = warp(low), warp(high) - warp(low)
    share = 0.5 if start is None else (warp(start) - first) / width
    moved = first + width * torch.sigmoid(shift + torch.logit(shift.new_tensor(share), EDGE))
    return (sign * moved.exp() if low * high > 0 else moved).clamp(low, high)


def _misfit(predicted: Tensor, data: Observed) -> Tensor:
    misfit = predicted - predicted.new_tensor(data.values)
    return misfit if data.noise is None else misfit / predicted.new_tensor(data.noise)


def autograd_reader(network: Callable[[Tensor], Tensor], layout: Layout) -> Read:
    """Reads derivatives of any order, sharing the lower ones that they are built on."""
    names = [field.name for field in layout.fields]

    @torch.enable_grad()
    def read(site: Site) -> list[Tensor]:
        points = site.points.detach().requires_grad_()
        values = _checked(network(points), len(points), names)

        @cache
        def gradient(field: str, orders: tuple[int, ...]) -> Tensor:
            return _gradient(derivative(field, orders), points)

        def derivative(field: str, orders: tuple[int, ...]) -> Tensor:
            if not any(orders):
                return values[:, names.index(field)]
            axis = next(axis for axis, order in enumerate(orders) if order)
            lower = (*orders[:axis], orders[axis] - 1, *orders[axis + 1 :])
            return gradient(field, lower)[:, axis]

        return [derivative(need.field, need.orders) for need in site.needs]

    return read


def _gradient(values: Tensor, points: Tensor) -> Tensor:
    if not values.requires_grad:
        return torch.zeros_like(points)
    return torch.autograd.grad(values.sum(), points, create_graph=True, materialize_grads=True)[0]


def _checked(values: Tensor, count: int, names: list[str]) -> Tensor:
    if values.shape != (count, len(names)):
        raise InputError(
            f"the network must give one column for each field ({', '.join(names)}): "
            f"shape {[count, len(names)]} for {count} points, not {list(values.shape)}"
        )
    return values


def _check_supported(layout: Layout) -> None:
    forms = [term.form for term in layout.terms]
    forms += [form for file in layout.observations for _, form in file.columns]
    axes = set(layout.domain.names)
    uses = {
        "interfaces": any(probe.side for form in forms for probe in form.probes),
        "fields of only some coordinates": any(set(field.axes) != axes for field in layout.fields),
    }
    if used := [name for name, present in uses.items() if present]:
        raise InputError(
            f"problems with {' and '.join(used)} are not implemented yet for your own network; "
            "solve this one with `pdec train`"
        )
