"""Kovasznay's closed-form flow at Reynolds number 40, with p = 0 at the origin."""

import numpy as np
from common import Real, write_csv

RE = 40
DECAY = RE / 2 - np.sqrt(RE**2 / 4 + 4 * np.pi**2)


def solve(x: Real, y: Real) -> dict[str, Real]:
    wake = np.exp(DECAY * x)
    return {
        "u": 1 - wake * np.cos(2 * np.pi * y),
        "v": DECAY / (2 * np.pi) * wake * np.sin(2 * np.pi * y),
        "p": (1 - wake**2) / 2,
    }


if __name__ == "__main__":
    x, y = np.loadtxt("kovasznay.csv", delimiter=",", skiprows=1, usecols=(0, 1), unpack=True)
    write_csv("kovasznay.csv", x=x, y=y, **solve(x, y))
