"""Time stepping of Fourier series."""

from collections.abc import Callable

import numpy as np
from common import Complex, Real


def etdrk4(
    linear: Complex, nonlinear: Callable[[Complex], Complex], v: Complex, times: Real, steps: int
) -> Complex:
    """Solve v' = linear * v + nonlinear(v) by the Cox-Matthews scheme.

    `times` is uniform, with `steps` steps per interval. Returns one row per time.
    """
    dt = (times[1] - times[0]) / steps
    z = dt * linear
    # The weights cancel badly near z = 0, so there they are means over a circle about z.
    circle = 2 * np.exp(2j * np.pi * (np.arange(64) + 0.5) / 64)
    r = z[:, None] + (np.abs(z) < 1)[:, None] * circle
    q = dt * np.mean(np.expm1(r / 2) / r, axis=1)
    w1 = dt * np.mean((np.exp(r) * (4 - 3 * r + r**2) - 4 - r) / r**3, axis=1)
    w2 = dt * np.mean(2 * (np.exp(r) * (r - 2) + 2 + r) / r**3, axis=1)
    w3 = dt * np.mean((np.exp(r) * (4 - r) - 4 - 3 * r - r**2) / r**3, axis=1)
    half, growth = np.exp(z / 2), np.expm1(z)
    rows = [v]
    for _ in times[1:]:
        for _ in range(steps):
            n1 = nonlinear(v)
            a = half * v + q * n1
            n2 = nonlinear(a)
            n3 = nonlinear(half * v + q * n2)
            n4 = nonlinear(half * a + q * (2 * n3 - n1))
            v = v + (growth * v + w1 * n1 + w2 * (n2 + n3) + w3 * n4)
        rows.append(v)
    return np.array(rows)


def real_series(coefficients: Complex, k: Real, x: Real) -> Real:
    """Sum rows of one-sided Fourier coefficients at the points x."""
    return ((coefficients * np.where(k == 0, 1, 2)) @ np.exp(1j * np.outer(k, x))).real
