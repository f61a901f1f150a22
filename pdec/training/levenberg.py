"""Levenberg-Marquardt steps with momentum and geodesic acceleration."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from pdec.training.system import Linearisation, Solve

Residual = Callable[[Tensor], Tensor]

_TRIES = 20
_PROBE = 0.1
_MOST_BEND = 0.75
_MOMENTUM = 0.8
_LOW, _HIGH = 0.25, 0.75


@dataclass(frozen=True, eq=False)
class Descent:
    """`loss` is the sum of squares at `weights`. `velocity` is `None` if no step was taken."""

    weights: Tensor
    damping: float
    loss: float = math.inf
    velocity: Tensor | None = None


def descend(residual: Residual, linear: Linearisation, state: Descent) -> Descent:
    """One accepted step from the weights at which `linear` was taken, if there is one."""
    loss, damping, carried = _squared(linear.residual), state.damping, state.velocity
    for _ in range(_TRIES):
        solve = linear.factor(damping)
        if solve is not None:
            velocity = _velocity(linear, solve, carried)
            change = linear.jvp(velocity)
            step = velocity + _bend(residual, linear, solve, state.weights, velocity, change)
            reached = _squared(residual(state.weights + step))
            if reached < loss:
                gain = (loss - reached) / max(loss - _squared(linear.residual + change), 1e-300)
                damping *= 1 / 3 if gain > _HIGH else 2 if gain < _LOW else 1
                return Descent(state.weights + step, damping, reached, velocity)
        damping, carried = 3 * damping, None
    return Descent(state.weights, state.damping, loss)


def _velocity(linear: Linearisation, solve: Solve, carried: Tensor | None) -> Tensor:
    if carried is None:
        return -solve(linear.gradient)
    carried = _MOMENTUM * carried
    return carried - solve(linear.gradient + linear.gram_times(carried))


def _bend(
    residual: Residual,
    linear: Linearisation,
    solve: Solve,
    weights: Tensor,
    velocity: Tensor,
    change: Tensor,
) -> Tensor | float:
    """The second-order correction that keeps a step in a curved valley."""
    slope = (residual(weights + _PROBE * velocity) - linear.residual) / _PROBE
    acceleration = -solve(linear.vjp(2 / _PROBE * (slope - change)))
    return acceleration / 2 if acceleration.norm() < _MOST_BEND * velocity.norm() else 0.0


def _squared(rows: Tensor) -> float:
    return float(rows @ rows)
