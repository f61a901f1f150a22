"""u_t + (100/16) u u_x + (100/16^2) u_xx + (100/16^4) u_xxxx = 0.

Periodic on [0,2pi], u(x,0) = cos(x)(1 + sin(x)).
"""

import numpy as np
from common import Complex, Real, write_csv
from fourier import etdrk4, real_series
from scipy.fft import irfft, rfft

X = np.linspace(0, 2 * np.pi, 256)
T = np.linspace(0, 0.5, 21)


def solve(size: int = 512, steps: int = 2000) -> Real:
    """Fourier collocation on `size` points; one row per time."""
    k = np.arange(size // 2 + 1.0)

    def nonlinear(v: Complex) -> Complex:
        return -0.5j * (100 / 16) * k * rfft(irfft(v, norm="forward") ** 2, norm="forward")

    x = 2 * np.pi * np.arange(size) / size
    start = rfft(np.cos(x) * (1 + np.sin(x)), norm="forward")
    linear = 100 * ((k / 16) ** 2 - (k / 16) ** 4) + 0j
    return real_series(etdrk4(linear, nonlinear, start, T, steps), k, X)


if __name__ == "__main__":
    write_csv("kuramoto.csv", x=X, t=T[:, None], u=solve())
