"""Offsets and sizes of the fields, and the size of each residual's terms, in the spec's units."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from pdec.layout import Need
from pdec.runtime import ResidualModule
from pdec.runtime.forms import Placed, Site
from pdec.training.partials import Partials, partials

# The length over which a field changes along each axis, at a site's points.
Lengths = Callable[[Site, Need], Sequence[float | Tensor]]


@dataclass(frozen=True, eq=False)
class Scales:
    """A field lies within about `size` of its `offset`.

    `rates` are the frequencies expected along the axes, in radians over half of each. `amplitude`
    multiplies the spec's guesses, so that they meet its constraints.
    """

    module: ResidualModule
    offsets: Mapping[str, float]
    sizes: Mapping[str, float]
    unknowns: Mapping[str, float]
    rates: Mapping[str, float] = field(default_factory=dict)
    amplitude: float = 1.0

    def resized(self, sizes: Mapping[str, float]) -> Scales:
        return replace(self, sizes={**self.sizes, **sizes})

    def spans(self, site: Site, need: Need) -> list[float]:
        axes = self.module.layout.domain.axes
        return [axis.extent / 2 / max(self.rates.get(axis.name, 1.0), 1.0) for axis in axes]

    def slopes(self, placed: Placed, excitement: float) -> Partials:
        """Partials where each derivative stands at `excitement` times its typical size."""

        def read(site: Site) -> Tensor:
            values = [
                (0.0 if any(need.orders) else self.offsets[need.field])
                + excitement * self.sizes[need.field] * _per_length(need, self.spans(site, need))
                for need in site.needs
            ]
            return site.points.new_tensor(values)[:, None].expand(-1, len(site.points))

        like = next(iter(placed.inputs.values()))
        unknowns = {name: like.new_tensor(value) for name, value in self.unknowns.items()}
        return partials(self.module, placed, read, unknowns)

    def sensitivities(self, found: Partials, lengths: Lengths | None = None) -> dict[str, Tensor]:
        """How far each output `[size, n]` moves when a field moves by one unit over `lengths`."""
        totals: dict[str, Tensor] = {}
        for site, slopes in zip(found.placed.sites, found.by_site, strict=True):
            for k, need in enumerate(site.needs):
                part = slopes[:, k].abs() * _per_length(need, (lengths or self.spans)(site, need))
                totals[need.field] = totals.get(need.field, 0.0) + part
        for nodes, slopes, inner in found.integrals():
            for name, own in self.sensitivities(inner).items():
                part = slopes.abs() * nodes.summed(own * nodes.weights.abs())
                totals[name] = totals.get(name, 0.0) + part
        return totals

    def magnitude(self, found: Partials, lengths: Lengths | None = None) -> Tensor:
        """The sum `[size, n]` of the sizes of the terms that hold fields."""
        parts = self.sensitivities(found, lengths).items()
        return sum((self.sizes[name] * s for name, s in parts), torch.zeros_like(found.values))

    def typical(self, placed: Placed, lengths: Lengths | None = None) -> Tensor:
        """`magnitude` for no solution in particular, so that no solution can shrink it."""
        above, below = (self.magnitude(self.slopes(placed, e), lengths) for e in (0.7, -0.6))
        return floored((above + below) / 2)


def floored(magnitude: Tensor) -> Tensor:
    """Positive everywhere, so that it can divide."""
    positive = torch.where(magnitude > 0, magnitude, math.nan)
    middle = positive.nanmedian(-1, keepdim=True).values.nan_to_num(1.0)
    return torch.where(magnitude > 0, torch.maximum(magnitude, 1e-6 * middle), middle)


def rms(values: Tensor) -> Tensor:
    """Along the last axis. Points where the values are undefined count as zero."""
    return values.nan_to_num(0.0, 0.0, 0.0).square().mean(-1).sqrt()


def _per_length(need: Need, lengths: Sequence[float | Tensor]) -> float | Tensor:
    factor: float | Tensor = 1.0
    for length, order in zip(lengths, need.orders, strict=True):
        factor = factor / length**order if order else factor
    return factor
