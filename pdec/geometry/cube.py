"""Evenly spread points strictly inside the unit cube, as arrays `[count, dimension]`."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array

_BITS = 32


def kronecker(count: int, dimension: int) -> Array:
    """Fixed points: the fractional parts of multiples of the square roots of the primes."""
    primes = (n for n in itertools.count(2) if all(n % k for k in range(2, math.isqrt(n) + 1)))
    steps = np.sqrt(np.fromiter(primes, float, dimension))
    multiples = steps[:, None] * np.arange(1, count + 1)
    return np.asarray(multiples - np.floor(multiples), float).T


def sobol(count: int, dimension: int, rng: np.random.Generator) -> Array:
    """Sobol points with a random digital shift, which makes each of them uniformly distributed."""
    shift = rng.integers(2**_BITS, size=(dimension, 1), dtype=np.uint32)
    digits = _sobol_digits(dimension, max(count - 1, 0).bit_length())[:, :count]
    points = (digits ^ shift) + 0.5
    points *= 2.0**-_BITS
    return points.T


@lru_cache(maxsize=64)
def _sobol_digits(dimension: int, power: int) -> NDArray[np.uint32]:
    """The first `2**power` points as binary fractions, one row for each axis."""
    from scipy.stats import qmc  # Slow to import, and not needed to compile.

    points = qmc.Sobol(dimension, scramble=False).random_base2(power)
    return np.ascontiguousarray(points.T * 2.0**_BITS, np.uint32)
