"""i h_t + 0.5 h_xx + |h|^2 h = 0, periodic on [-5,5], h(x,0) = 2 sech x.

The periodic initial data has a kink at x = +-5, which dispersion never smooths, so
the Fourier series decays only as 1/k^2. Low modes are stepped in time. The tiny
high modes see only the conserved mean of |h|^2, and are propagated in closed form.
"""

import numpy as np
from common import Complex, Real, write_csv
from fourier import etdrk4
from scipy.fft import fft, fftfreq, ifft

X = np.linspace(-5, 5, 256)
T = np.linspace(0, np.pi / 2, 21)
SHIFT = 1.6 * np.tanh(5)  # twice the mean of |h|^2


def initial(n: Real) -> Real:
    """Exact Fourier coefficients: the whole-line transform less the part |x| > 5."""
    k = np.abs(n) * np.pi / 5
    whole = 2 * np.pi * np.exp(-np.pi * k / 2) / (1 + np.exp(-np.pi * k))
    tails = sum((-1) ** (a // 2) * a * np.exp(-5 * a) / (a**2 + k**2) for a in range(1, 11, 2))
    return (whole - 4 * (-1) ** n * tails) / 5


def frequency(n: Real) -> Real:
    return SHIFT - 0.5 * (n * np.pi / 5) ** 2


def solve(size: int = 2048, steps: int = 10000, tail: int = 2**21) -> Complex:
    """Step `size` modes and add the rest up to mode `tail`; one row per time."""

    def nonlinear(v: Complex) -> Complex:
        h = ifft(v, norm="forward")
        return 1j * (fft((h.real**2 + h.imag**2) * h, norm="forward") - SHIFT * v)

    low = fftfreq(size, 1 / size).round()
    high = np.concatenate([np.arange(-tail, low.min()), np.arange(low.max() + 1, tail + 1)])
    stepped = etdrk4(1j * frequency(low), nonlinear, initial(low) + 0j, T, steps)
    n, period, amplitude = np.concatenate([low, high]).astype(int), X.size - 1, initial(high)
    rows = [2 / np.cosh(X) + 0j]
    for t, v in zip(T[1:], stepped[1:], strict=True):
        modes = np.concatenate([v, amplitude * np.exp(1j * frequency(high) * t)])
        folded = np.zeros(period, complex)  # modes that coincide on the output grid
        np.add.at(folded, n % period, np.where(n % 2, -modes, modes))
        rows.append(np.resize(ifft(folded, norm="forward"), X.size))
    return np.array(rows)


if __name__ == "__main__":
    h = solve()
    write_csv("schrodinger.csv", x=X, t=T[:, None], **{"h.re": h.real, "h.im": h.imag})
