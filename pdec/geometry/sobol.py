"""Sobol points in the unit cube, with a random digital shift."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array

_BITS = 32


def sobol(count: int, dimension: int, rng: np.random.Generator) -> Array:
    """`[count, dimension]` points strictly inside the cube, each of them uniformly distributed."""
    digits = np.empty((dimension, count), np.uint32)
    digits[:, :1] = rng.integers(2**_BITS, size=(dimension, 1), dtype=np.uint32)
    directions = _directions(dimension)
    for bit in range(max(count - 1, 0).bit_length()):
        # Point 2^bit + i is point i, with that bit's direction number added digit by digit.
        block = digits[:, 2**bit : 2 ** (bit + 1)]
        np.bitwise_xor(digits[:, : block.shape[1]], directions[:, bit, None], out=block)
    return ((digits + 0.5) * 2.0**-_BITS).T


@cache
def _directions(dimension: int) -> NDArray[np.uint32]:
    rows = [_direction_numbers(axis) for axis in range(dimension)]
    return np.array(rows, np.uint32).reshape(dimension, _BITS)


@cache
def _direction_numbers(axis: int) -> list[int]:
    """The recurrence of Bratley and Fox (1988), on one primitive polynomial."""
    numbers = [1] * _BITS
    if axis > 0:
        polynomials, starts = _joe_kuo_table()
        polynomial = int(polynomials[axis])
        degree = polynomial.bit_length() - 1
        numbers = starts[axis, :degree].tolist()
        while len(numbers) < _BITS:
            number = numbers[-degree]
            for back in range(1, degree + 1):
                if polynomial >> (degree - back) & 1:
                    number ^= numbers[-back] << back
            numbers.append(number)
    return [number << (_BITS - 1 - bit) for bit, number in enumerate(numbers)]


@cache
def _joe_kuo_table() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """SciPy's copy, read as a file because importing `scipy.stats` takes most of a second."""
    scipy = find_spec("scipy")
    if scipy is None or scipy.origin is None:
        raise ModuleNotFoundError("No module named 'scipy'")
    with np.load(Path(scipy.origin).parent / "stats" / "_sobol_direction_numbers.npz") as table:
        return table["poly"], table["vinit"]
