"""Measured curves, read from the files beside a module's spec when they are first needed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import torch

from pdec.geometry.sampling import sample
from pdec.runtime.forms import Read, evaluate_form, place_form
from pdec.runtime.functions import Value, tensor
from pdec.runtime.module import ResidualModule
from pdec.tables.curves import Cubics, read_curve

# A solution is only approximate, so it may pass an end by this share of the range.
_STRAY = 1e-3
_CHECKED_POINTS = 2048


class Curve:
    """The column `name` as a function of the column `argument`.

    A solver may pass the table's ends on its way. There the curve levels off smoothly, within
    about one row's spacing, so that a positive coefficient is not carried far below zero.
    """

    def __init__(self, module: ResidualModule, path: str, argument: str, name: str) -> None:
        self.module, self.path, self.argument, self.name = module, path, argument, name
        self.strict = False
        self._tensors: dict[torch.device, tuple[torch.Tensor, torch.Tensor]] = {}

    @cached_property
    def cubics(self) -> Cubics:
        return read_curve(self.module.folder / self.path, self.argument, self.name)

    def __call__(self, value: Value, order: int = 0) -> torch.Tensor:
        """The curve, or its first or second derivative."""
        given = tensor(value)
        x = given.double()
        knots, coefficients = self._on(x.device)
        inside = torch.where(x < knots[0], knots[0], torch.where(x > knots[-1], knots[-1], x))
        cell = torch.searchsorted(knots[1:-1], inside.detach().contiguous(), right=True)
        (a, b, c, d), s = coefficients[:, cell], inside - knots[cell]
        slope, width = b + s * (2 * c + 3 * d * s), knots[cell + 1] - knots[cell]
        beyond = torch.tanh((x - inside) / width)
        if order == 0:
            result = a + s * (b + s * (c + s * d)) + slope * width * beyond
        elif order == 1:
            result = slope * (1 - beyond**2)
        else:
            levelling = -2 * slope * beyond * (1 - beyond**2) / width
            result = torch.where(x == inside, 2 * c + 6 * d * s, levelling)
        if self.strict:
            strayed = (x - inside).abs() > _STRAY * (knots[-1] - knots[0])
            result = result.masked_fill(strayed, torch.nan)
        return result.to(given.dtype)

    def _on(self, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
        if device not in self._tensors:
            self._tensors[device] = (
                torch.as_tensor(self.cubics.knots, device=device),
                torch.as_tensor(self.cubics.coefficients, device=device),
            )
        return self._tensors[device]


def beyond_tables(module: ResidualModule, read: Read, unknowns: Mapping[str, float]) -> str:
    """Says which table a solution reads past its ends, if any. A branch not taken reads none."""
    domain = module.layout.domain
    values = {name: tensor(value) for name, value in unknowns.items()}

    def undefined() -> int:
        rng, count = np.random.default_rng(0), 0
        for term in module.layout.terms:
            points = sample(domain, term.place, _CHECKED_POINTS, rng)
            placed = place_form(term.form, domain, points, rng)
            count += int(evaluate_form(module, placed, read, values).isnan().sum())
        return count

    for curve in (value for value in vars(module).values() if isinstance(value, Curve)):
        before = undefined()
        curve.strict = True
        try:
            strayed = undefined() > before
        finally:
            curve.strict = False
        if strayed:
            first, last = curve.cubics.knots[[0, -1]]
            return (
                f"The solution needs '{curve.name}' beyond its table, which goes from {first:.6g} "
                f"to {last:.6g}. Extend {curve.path}, or limit the argument with min and max."
            )
    return ""
