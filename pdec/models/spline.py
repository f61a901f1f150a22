"""A frozen layer of tensor-product B-splines under a linear head."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from pdec.geometry import Axis
from pdec.models.jets import Algebra
from pdec.models.knots import Knots
from pdec.models.stencils import Grid, Stencil, stencil_at
from pdec.models.tape import Tape


@dataclass(frozen=True, eq=False)
class Spline:
    """`coefficients` are `[outputs, functions along each axis…]`."""

    axes: tuple[Axis, ...]
    knots: tuple[Knots, ...]
    coefficients: Tensor

    @property
    def weights(self) -> Tensor:
        return self.coefficients.flatten()

    @property
    def arrays(self) -> dict[str, Tensor]:
        breaks = {
            f"breaks{k}": torch.from_numpy(knots.breaks) for k, knots in enumerate(self.knots)
        }
        return {"coefficients": self.coefficients, **breaks}

    def with_weights(self, weights: Tensor) -> Spline:
        return replace(self, coefficients=weights.view(self.coefficients.shape))

    def locate(self, points: Tensor, algebra: Algebra) -> Stencil | Grid:
        return stencil_at(self.knots, points, algebra)

    def jets(self, located: Stencil | Grid, tape: Tape) -> Tensor:
        """The outputs' jets `[outputs, streams, n]`."""
        return located.jets(self.coefficients, tape.algebra.streams)

    def structure(self) -> dict[str, Any]:
        return {"degrees": [knots.degree for knots in self.knots]}

    @classmethod
    def restore(
        cls, axes: tuple[Axis, ...], structure: Mapping[str, Any], arrays: Mapping[str, Tensor]
    ) -> Spline:
        knots = [
            Knots(arrays[f"breaks{k}"].numpy(), degree, axis.periodic)
            for k, (axis, degree) in enumerate(zip(axes, structure["degrees"], strict=True))
        ]
        return cls(axes, tuple(knots), arrays["coefficients"])
