"""The four specs, restated for solvers that cannot read them, and the answers that score them.

A point is `(x, t)` or `(x1, ..., xd)`, along an array's last axis. `xp` is NumPy, JAX or torch.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import pi
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import qmc

SPECS = Path(__file__).resolve().parents[2] / "specs"
VISCOSITY = 0.01 / pi
CENTRES = np.array([[0.3, 0.3], [-0.3, 0.3], [0.3, -0.3], [-0.3, -0.3]])
RADIUS = 0.1
SCORED_POINTS = 2**13

Array = Any
Formula = Callable[[Array, Any], Array]


@dataclass(frozen=True)
class Problem:
    """`[u_t] + [u u_x] - diffusivity lap(u) = source`, and `u = given` on sides and at `t = 0`."""

    name: str
    low: tuple[float, ...]
    high: tuple[float, ...]
    source: Formula
    given: Formula
    exact: Formula | None = None
    transient: bool = False
    convective: bool = False
    diffusivity: float = 1.0
    holes: bool = False

    @property
    def axes(self) -> int:
        return len(self.low)

    @property
    def space(self) -> int:
        return self.axes - self.transient

    def residual(self, at: Array, u: Array, slope: Callable, lap: Array, xp: Any) -> Array:
        """`slope(axis)` gives a first derivative."""
        found = -self.diffusivity * lap - self.source(at, xp)
        if self.transient:
            found = found + slope(1)
        return found + u * slope(0) if self.convective else found

    def scaling(self, reach: float) -> tuple[Array, Array]:
        """`(points - middle) * factor` spans `[-reach, reach]` on every axis."""
        low, high = np.array(self.low), np.array(self.high)
        return (low + high) / 2, 2 * reach / (high - low)

    def interior(self, count: int, rng: np.random.Generator) -> Array:
        points = self._box(2 * count if self.holes else count, rng)
        return (points[clearance(points) > 0] if self.holes else points)[:count]

    def sides(self, count: int, rng: np.random.Generator) -> Array:
        """Points on the box's faces in space, with half of them on the holes if there are any."""
        if self.holes:
            return np.vstack([self._faces(count // 2, rng), _rims(count // 2, rng)])
        return self._faces(count, rng)

    def start(self, count: int, rng: np.random.Generator) -> Array:
        return self._box(count, rng) * [1, 0]

    def border(self, count: int, rng: np.random.Generator) -> Array:
        """Points wherever `u` is given."""
        if self.transient:
            return np.vstack([self.sides(count // 2, rng), self.start(count // 2, rng)])
        return self.sides(count, rng)

    def truth(self) -> tuple[Array, Array]:
        if self.exact is None:
            table = np.loadtxt(SPECS / "reference" / f"{self.name}.csv", delimiter=",", skiprows=1)
            return table[:, :-1], table[:, -1]
        points = np.random.default_rng(2**32).uniform(
            self.low, self.high, (SCORED_POINTS, self.axes)
        )
        return points, self.exact(points, np)

    def _faces(self, count: int, rng: np.random.Generator) -> Array:
        """A face takes consecutive Sobol points: every other one would cover only half of it."""
        points, rows = self._box(count, rng), np.arange(count)
        faces = rows * 2 * self.space // count
        points[rows, faces // 2] = np.array([self.low, self.high])[faces % 2, faces // 2]
        return points

    def _box(self, count: int, rng: np.random.Generator) -> Array:
        unit = qmc.Sobol(self.axes, rng=rng).random_base2((count - 1).bit_length())
        return qmc.scale(unit[:count], self.low, self.high)


def clearance(points: Array) -> Array:
    """The distance to the nearest hole, negative inside it."""
    return np.linalg.norm(points[:, None] - CENTRES, axis=2).min(axis=1) - RADIUS


def _rims(count: int, rng: np.random.Generator) -> Array:
    turns = len(CENTRES) * (np.arange(count) + rng.random()) / count
    spokes = np.column_stack([np.cos(2 * pi * turns), np.sin(2 * pi * turns)])
    return CENTRES[turns.astype(int)] + RADIUS * spokes


def _zero(at: Array, xp: Any) -> Array:
    return xp.zeros_like(at[..., 0])


def _sine(at: Array, xp: Any) -> Array:
    return xp.sin(pi * at[..., 0])


def _sines(at: Array, xp: Any) -> Array:
    return xp.sin(pi * at / 2).sum(-1)


PROBLEMS = {
    problem.name: problem
    for problem in (
        Problem(
            "burgers",
            (-1.0, 0.0),
            (1.0, 1.0),
            source=_zero,
            given=lambda at, xp: -_sine(at, xp),
            transient=True,
            convective=True,
            diffusivity=VISCOSITY,
        ),
        Problem(
            "diffusion",
            (-1.0, 0.0),
            (1.0, 1.0),
            source=lambda at, xp: (pi**2 - 1) * xp.exp(-at[..., 1]) * _sine(at, xp),
            given=_sine,
            exact=lambda at, xp: xp.exp(-at[..., 1]) * _sine(at, xp),
            transient=True,
        ),
        Problem(
            "poisson",
            (-0.5, -0.5),
            (0.5, 0.5),
            source=_zero,
            # The holes end at 0.4 on each axis, and the square is at 0.5.
            given=lambda at, xp: 1.0 * (abs(at) > 0.45).any(-1),
            holes=True,
        ),
        Problem(
            "poisson_nd",
            (0.0,) * 10,
            (1.0,) * 10,
            source=lambda at, xp: pi**2 / 4 * _sines(at, xp),
            given=_sines,
            exact=_sines,
        ),
    )
}
