"""Radial kernels, as functions of the squared distance s = r^2."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.polynomial import Polynomial
from torch import Tensor

from pdec.models.functions import Function, decay, power

# Odd powers of r and its logarithm have no derivatives by s at a centre, so s is kept above this.
_CORE = 1e-10
_FLOOR = 1e-6


@dataclass(frozen=True)
class Kernel:
    """`floor` is added to a sum of kernels that could vanish.

    Derivatives above `smoothness` have spikes at the centres, which points do not find.
    """

    function: Function
    smoothness: float = math.inf
    floor: float = 0.0


def _gaussian(s: Tensor, order: int) -> list[Tensor]:
    """exp(-s), times a factor that normalising cancels, so that the sum cannot underflow."""
    return decay(s - s.amin(0, keepdim=True).detach(), order)


def _cubic(s: Tensor, order: int) -> list[Tensor]:
    return power(1.5)(s.clamp(min=_CORE), order)


def _thin_plate(s: Tensor, order: int) -> list[Tensor]:
    """r^2 log r dips to -1/(2e), so one is added: a sum of these stays positive."""
    s = s.clamp(min=_CORE)
    logarithm = s.log()
    tower = [s * logarithm / 2 + 1, (logarithm + 1) / 2]
    return (tower + [slope / 2 for slope in power(-1)(s, order - 2)])[: order + 1]


def _wendland(s: Tensor, order: int) -> list[Tensor]:
    """(1 - r)^8 (32 r^3 + 25 r^2 + 8 r + 1) within r = 1, and zero beyond."""
    r = s.clamp(_CORE, 1.0).sqrt()
    tower = []
    for contact, polynomial, pole in islice(_wendland_factors(), order + 1):
        value = (1 - r) ** contact if contact else (s < 1).to(s.dtype)
        series = r.new_zeros(())
        for coefficient in polynomial.coef[::-1].tolist():
            series = series * r + coefficient
        tower.append(value * series / r**pole if pole else value * series)
    return tower


def _wendland_factors() -> Iterator[tuple[int, Polynomial, int]]:
    """Each derivative by s as (1 - r)^contact p(r) / r^pole, which is exact near the rim."""
    r = Polynomial([0, 1])
    contact, p, pole = 8, Polynomial([1, 8, 25, 32]), 0
    while True:
        yield contact, p, pole
        slope = r * p.deriv() - pole * p
        if contact:
            contact, slope = contact - 1, (1 - r) * slope - contact * r * p
        coefficients = np.trim_zeros(np.asarray(slope.coef, float) / 2, "f")
        p, pole = Polynomial(coefficients), pole + 2 - (len(slope.coef) - len(coefficients))


KERNELS = {
    "gaussian": Kernel(_gaussian),
    "cubic": Kernel(_cubic, 3, _FLOOR),
    "tps": Kernel(_thin_plate, 2),
    "mq": Kernel(power(0.5, 1.0)),
    "imq": Kernel(power(-0.5, 1.0)),
}
WENDLAND = Kernel(_wendland, 7, _FLOOR)
