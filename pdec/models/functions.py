"""Scalar functions, each as its value and its first `order` derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor

Function = Callable[[Tensor, int], list[Tensor]]


def tanh(z: Tensor, order: int) -> list[Tensor]:
    # In float64 on a CPU, the logistic function is ten times faster than `torch.tanh`.
    tower = [torch.sigmoid(2 * z).mul(2).sub_(1)]
    for m in range(order):
        # Leibniz's rule on y' = 1 - y^2, whose terms come in equal pairs.
        total = torch.full_like(tower[0], float(m == 0))
        for i in range(m // 2 + 1):
            total.addcmul_(tower[i], tower[m - i], value=-math.comb(m, i) * (1 + (2 * i != m)))
        tower.append(total)
    return tower


def sin(z: Tensor, order: int) -> list[Tensor]:
    return _oscillation([z.sin(), z.cos()] if order else [z.sin()], order)


def cos(z: Tensor, order: int) -> list[Tensor]:
    return _oscillation([z.cos(), -z.sin()] if order else [z.cos()], order)


def _oscillation(tower: list[Tensor], order: int) -> list[Tensor]:
    for m in range(2, order + 1):
        tower.append(-tower[m - 2] if m < 4 else tower[m - 4])
    return tower


def exp(z: Tensor, order: int) -> list[Tensor]:
    return [z.exp()] * (order + 1)


def gaussian(z: Tensor, order: int) -> list[Tensor]:
    """exp(-z^2/2), by the recurrence of the Hermite polynomials."""
    tower = [(-0.5 * z * z).exp()]
    for m in range(order):
        tower.append(-z * tower[m] - m * tower[m - 1])
    return tower


def decay(z: Tensor, order: int) -> list[Tensor]:
    """exp(-z)."""
    value = (-z).exp()
    return [value if m % 2 == 0 else -value for m in range(order + 1)]


def hat(z: Tensor, order: int) -> list[Tensor]:
    """max(1 - |z|, 0), with the slope from the right at its corners."""
    slope = ((z >= -1) & (z < 0)).to(z.dtype) - ((z >= 0) & (z < 1)).to(z.dtype)
    return [(1 - z.abs()).clamp(min=0), slope, *[torch.zeros_like(z)] * order][: order + 1]


def power(exponent: float, shift: float = 0.0) -> Function:
    """(z + shift)^exponent, for a positive base."""

    def function(z: Tensor, order: int) -> list[Tensor]:
        base = z + shift
        tower = [base**exponent]
        for m in range(order):
            tower.append((exponent - m) * tower[m] / base)
        return tower

    return function


ACTIVATIONS: dict[str, Function] = {"tanh": tanh, "sin": sin, "gaussian": gaussian}
