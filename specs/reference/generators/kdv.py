"""u_t + u u_x + 0.022^2 u_xxx = 0, periodic on [-1,1], u(x,0) = cos(pi x)."""

import numpy as np
from common import Complex, Real, write_csv
from fourier import etdrk4, real_series
from scipy.fft import irfft, rfft

X = np.linspace(-1, 1, 256)
T = np.linspace(0, 1, 21)


def solve(size: int = 512, steps: int = 4000) -> Real:
    """Fourier collocation on `size` points; one row per time."""
    k = np.pi * np.arange(size // 2 + 1)

    def nonlinear(v: Complex) -> Complex:
        return -0.5j * k * rfft(irfft(v, norm="forward") ** 2, norm="forward")

    start = rfft(np.cos(2 * np.pi * np.arange(size) / size), norm="forward")
    return real_series(etdrk4(1j * 0.022**2 * k**3, nonlinear, start, T, steps), k, X)


if __name__ == "__main__":
    write_csv("kdv.csv", x=X, t=T[:, None], u=solve())
