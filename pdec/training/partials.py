"""A form's partial derivatives by the derivatives and unknowns that it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from pdec.runtime import ResidualModule
from pdec.runtime.forms import Nodes, Placed, Site, outputs


@dataclass(frozen=True, eq=False)
class Partials:
    """`values` `[size, n]`, with slopes `[size, needs, n]` for each site and for the unknowns.

    `by_integral` is alike, and `inner` holds the integrands' own partials.
    """

    placed: Placed
    values: Tensor
    by_site: tuple[Tensor, ...]
    by_unknown: Tensor
    by_integral: Tensor
    inner: tuple[Partials, ...]

    def integrals(self) -> Iterator[tuple[Nodes, Tensor, Partials]]:
        """Each integral's nodes, the slopes `[size, n]` by it, and its integrand's partials."""
        return zip(self.placed.integrals, self.by_integral.unbind(1), self.inner, strict=True)


def partials(
    module: ResidualModule,
    placed: Placed,
    read: Callable[[Site], Tensor],
    unknowns: Mapping[str, Tensor],
) -> Partials:
    """A form is pointwise, so the gradient of an output's sum holds every point's own slopes."""
    like = next(iter(placed.inputs.values()))
    spread = like.new_empty(len(unknowns), placed.count)
    for row, value in zip(spread, unknowns.values(), strict=True):
        row.copy_(value)
    inner = tuple(partials(module, nodes.integrand, read, unknowns) for nodes in placed.integrals)
    sums = like.new_empty(len(inner), placed.count)
    for row, nodes, own in zip(sums, placed.integrals, inner, strict=True):
        row.copy_(nodes.summed(own.values[0] * nodes.weights))
    leaves = [leaf.detach().requires_grad_() for leaf in (*map(read, placed.sites), spread, sums)]
    names = [[need.name for need in site.needs] for site in placed.sites]
    names += [list(unknowns), [nodes.name for nodes in placed.integrals]]
    with torch.enable_grad():
        at = dict(placed.inputs)
        for group, leaf in zip(names, leaves, strict=True):
            at.update(zip(group, leaf.unbind(), strict=True))
        values = outputs(module, placed.form, at)
        slopes = [_slopes(output.sum(), leaves) for output in values]
    *by_site, by_unknown, by_integral = (torch.stack(parts) for parts in zip(*slopes, strict=True))
    return Partials(placed, values.detach(), tuple(by_site), by_unknown, by_integral, inner)


def _slopes(total: Tensor, leaves: list[Tensor]) -> list[Tensor]:
    found: tuple[Tensor | None, ...] = (None,) * len(leaves)
    if total.requires_grad:
        found = torch.autograd.grad(total, leaves, retain_graph=True, allow_unused=True)
    # An infinite slope, as of sqrt(u) at zero, says nothing that a step could use.
    return [
        torch.zeros_like(leaf) if slope is None else slope.nan_to_num(0.0, 0.0, 0.0)
        for slope, leaf in zip(found, leaves, strict=True)
    ]
