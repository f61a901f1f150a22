"""Gauss-Newton steps for splines: undamped where that works, with each factor used many times."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.run import Run
from pdec.training.splines.sparse import SparseLinearisation
from pdec.training.system import System

_LEAST_DAMPING, _MOST_DAMPING = 1e-15, 1e3
_FRACTIONS = (1.0, 0.5, 0.2, 0.05, 0.01)
_MOST_ITERATIONS = 25
_MOST_REUSES = 6


@dataclass(frozen=True, eq=False)
class Solver:
    """Damped least squares by conjugate gradients, which repair the factor's rounding."""

    linear: SparseLinearisation
    approximate: Callable[[Array], Array]
    damping: float

    @classmethod
    def of(cls, linear: SparseLinearisation, damping: float) -> Solver | None:
        shifted = damping
        while shifted <= _MOST_DAMPING:
            if approximate := linear.factor(shifted):
                return cls(linear, approximate, damping if damping > _LEAST_DAMPING else 1e-19)
            shifted *= 100
        return None

    def length(self, step: Array) -> float:
        """How far a step moves the fields, or any one unknown, relative to their sizes."""
        start, reach = self.linear.model.starts[-1], self.linear.diagonal.clip(max=1e-2)
        fields = math.sqrt(reach[:start] @ step[:start] ** 2 / (reach[:start].sum() or 1.0))
        return float(np.abs(step[start:]).max(initial=fields))

    def __call__(self, rows: Array, enough: float, load: Array | float = 0.0) -> Array:
        """The x that minimises |Jx - rows|^2 - 2 load.x, plus the damping."""
        linear, shift = self.linear, self.damping * self.linear.metric()
        x, direction, before = np.zeros_like(shift), np.zeros_like(shift), math.inf
        for _ in range(_MOST_ITERATIONS):
            gradient = linear.vjp(rows) + load - shift * x
            guess = self.approximate(gradient)
            power = float(guess @ gradient)
            if not power > 0:
                break
            direction = guess + power / before * direction
            change = linear.jvp(direction)
            move = float(direction @ gradient) / (change @ change + shift @ direction**2)
            x, rows, before = x + move * direction, rows - move * change, power
            if self.length(move * direction) <= max(enough, 1e-3 * self.length(x)):
                break
        return x


@dataclass(frozen=True, eq=False)
class Fit:
    """`slack` is the length of the last step: about how far the minimum still is."""

    model: Model
    residual: Array
    slack: float
    solver: Solver | None
    steps: int

    @property
    def loss(self) -> float:
        return _squared(self.residual)


class _Step(NamedTuple):
    """`fraction` of a step of this `length` was taken, which promised to remove a `share` of the
    loss. It is `straight` if the residual changed just as its linearisation foresaw."""

    weights: Array
    residual: Array
    length: float
    fraction: float
    share: float
    straight: bool


def settle(run: Run, system: System, enough: float, most: int) -> Fit:
    """Steps until one is shorter than `enough`, or `most` have been taken."""
    start = system.model.weights
    weights, damping, slack, before = start.numpy(), _LEAST_DAMPING, math.inf, math.inf
    if run.replaying and (stored := run.recall("newton")) and torch.equal(stored[0], start):
        weights, damping = stored[1:]

    def residual_at(trial: Array) -> Array:
        return system.residual(torch.from_numpy(trial)).numpy()

    for steps in range(1, most + 1):
        run.begin_step()
        solver = linear = None  # Frees the last factor before the next is built.
        linear = SparseLinearisation(system, torch.from_numpy(weights))
        solver = Solver.of(linear, damping) if np.isfinite(linear.residual).all() else None
        if solver is None:
            return Fit(linear.model, linear.residual, math.inf, None, steps)
        step = _stepped(solver, residual_at, weights, enough)
        weights, residual = step.weights, step.residual
        if undamped := damping <= _LEAST_DAMPING:
            slack = step.length
            if step.fraction == 1 and slack > enough:
                weights, residual, slack = _reused(solver, residual_at, *step[:3], enough)
            if slack <= enough or step.straight:
                break
        # With a large residual the steps shrink slowly, and a finer mesh does more good.
        if step.share < 1e-2 and step.length > 0.5 * before and damping < 1e-6:
            slack = step.length if slack == math.inf else slack
            break
        if step.fraction < 1 and step.share < (1e-3 if undamped else 1e-4):
            break
        before, damping = step.length, _next_damping(damping, step.fraction)
        run.mark("newton", (start, weights, damping))
    return Fit(system.model.with_weights(torch.from_numpy(weights)), residual, slack, solver, steps)


def _stepped(
    solver: Solver, residual_at: Callable[[Array], Array], weights: Array, enough: float
) -> _Step:
    residual = solver.linear.residual
    step = solver(-residual, enough)
    change, loss = solver.linear.jvp(step), _squared(residual)
    hoped = loss - _squared(residual + change)
    length, share = solver.length(step), hoped / loss if loss else 1.0
    fraction, trial = _searched(solver, residual_at, weights, step, loss, hoped)
    if trial is None:
        return _Step(weights, residual, length, 0.0, share, False)
    straight = _squared(trial - (residual + change)) <= 1e-16 * _squared(change)
    return _Step(weights + fraction * step, trial, length, fraction, share, straight)


def _searched(
    solver: Solver,
    residual_at: Callable[[Array], Array],
    weights: Array,
    step: Array,
    loss: float,
    hoped: float,
) -> tuple[float, Array | None]:
    """The largest fraction of the step that makes headway, and the residual there.

    A good Newton step often raises the loss. So, after Deuflhard, it is also taken if the step
    that would follow it is shorter.
    """
    length = solver.length(step)
    for fraction in _FRACTIONS:
        trial = residual_at(weights + fraction * step)
        if _squared(trial) <= loss - 0.05 * fraction * hoped:
            return fraction, trial
        if solver.damping <= _LEAST_DAMPING and hoped > loss / 2 and math.isfinite(_squared(trial)):
            following = solver.length(solver(-trial, 0.1 * length))
            if following <= (1 - fraction / 4) * length:
                return fraction, trial
    return 0.0, None


def _reused(
    solver: Solver,
    residual_at: Callable[[Array], Array],
    weights: Array,
    residual: Array,
    length: float,
    enough: float,
) -> tuple[Array, Array, float]:
    """More steps with the same Jacobian, while they shrink fast."""
    first = length
    for _ in range(_MOST_REUSES):
        step = solver(-residual, max(enough, 1e-2 * length))
        before, length = length, solver.length(step)
        if length > enough and length > 0.4 * before:
            return weights, residual, max(length, before)
        trial = residual_at(weights + step)
        if not _squared(trial) <= 1.001 * _squared(residual):
            break
        weights, residual = weights + step, trial
        if length <= enough:
            return weights, residual, length * min(10 * length / before, 1.0)
    return weights, residual, min(length, first)


def _next_damping(damping: float, fraction: float) -> float:
    if fraction and damping <= _LEAST_DAMPING:
        return damping
    if fraction >= 0.5:
        lowered = damping / (30 if fraction == 1 else 3)
        return lowered if lowered > 1e-11 else _LEAST_DAMPING
    return min(max(damping * (10 if fraction else 100), 1e-9), _MOST_DAMPING)


def _squared(rows: Array) -> float:
    with np.errstate(all="ignore"):
        return float(rows @ rows)
