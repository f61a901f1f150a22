"""A block's symbol: the matrix that it multiplies `exp(k . x)` by, with coefficients frozen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdec.geometry import Domain, Sample
from pdec.geometry.formula import Array
from pdec.symbolic.soundness.blocks import Block
from pdec.symbolic.soundness.matching import assign
from pdec.symbolic.soundness.rows import Rows

Complex = NDArray[np.complexfloating[Any, Any]]

ROUNDING = 1e-10
_MARGIN = 0.15
_DECADES, _STEPS_A_DECADE = 36, 12


@dataclass(frozen=True)
class Pencil:
    """A matrix polynomial `[power, row, column]`, and the degree of its determinant."""

    matrices: Complex
    degree: int
    powers: Array
    leading: Complex


def coefficients(rows: Rows, block: Block, at: Sample, state: int | Mapping[str, Any] = 0) -> Array:
    """`[point, entry]`: the slope of each equation along each derivative in it."""
    slopes = [rows.linearised(row, at, state)[1] for row in block.rows]
    found = [slopes[row][name] for row, _, name, _ in block.entries]
    return np.array(found).reshape(len(found), len(at.points)).T


def cleaned(found: Array, inside: Array) -> Array:
    """Beside its size inside, what is mere rounding is zero, and its reciprocal is infinite."""
    sizes = np.sort(np.nan_to_num(np.abs(inside), posinf=0.0), axis=0)
    found = np.where(np.abs(found) <= ROUNDING**1.3 * sizes[len(sizes) // 2], 0.0, found)
    return np.where((np.abs(found) * ROUNDING > sizes[-1]) & (sizes[-1] > 0), np.inf, found)


def wave(domain: Domain) -> Array:
    """A wave vector in space that is parallel to nothing, of about one over the domain's size."""
    return np.array(
        [
            (a.kind == "space") * (1 + 0.4 * np.sin(i + 1)) / a.extent
            for i, a in enumerate(domain.axes)
        ]
    )


def polynomial(block: Block, values: Array, base: Complex, direction: Array) -> Complex:
    """The symbol at `k = base + z*direction`, by powers of `z`."""
    size = len(block.rows)
    found = np.zeros((block.order + 1, size, size), complex)
    bound = np.zeros(found.shape)
    for value, (row, column, _, read) in zip(values, block.entries, strict=True):
        factor = np.array([value], complex)
        for axis, order in enumerate(read.orders):
            for _ in range(order):
                factor = np.convolve(factor, [base[axis], direction[axis]])
        found[: len(factor), row, column] += factor
        bound[: len(factor), row, column] += np.abs(factor)
    return np.where(np.abs(found) > ROUNDING * bound, found, 0)


def pencil(block: Block, values: Array, base: Complex, direction: Array) -> Pencil | None:
    """`None` where a coefficient is not finite, or the leading terms cancel."""
    if not np.isfinite(values).all():
        return None
    matrices = polynomial(block, values, base, direction)
    exponents = np.arange(len(matrices))[:, None, None]
    orders = np.where(matrices != 0, exponents, -1).max(axis=0)
    owners, powers = assign(orders.astype(float))
    matched = orders[owners, np.arange(len(owners))]
    leading = np.where(exponents == powers, matrices, 0).sum(axis=0)
    if (matched < 0).any() or is_singular(leading):
        return None
    return Pencil(matrices, int(matched.sum()), powers, leading)


def is_singular(matrix: Complex) -> bool:
    """Whether the determinant is lost in rounding, whatever the units of rows and columns."""
    jitter = 1 + ROUNDING * np.random.default_rng(0).standard_normal(matrix.shape)
    signs, sizes = np.linalg.slogdet(np.array([matrix, matrix * jitter]))
    return not (signs.all() and np.isfinite(sizes).all() and abs(sizes[0] - sizes[1]) < 0.01)


def right_roots(found: Pencil, smallest: float) -> tuple[int, int] | None:
    """At least and at most how many roots have a positive real part; `None` if some are tiny."""
    if not found.degree:
        return 0, 0
    fewest, most = (_in_sector(found, smallest, np.pi / 2 + turn) for turn in (-_MARGIN, _MARGIN))
    return None if fewest is None or most is None else (fewest, most)


def _in_sector(found: Pencil, smallest: float, angle: float) -> int | None:
    """The argument principle on a logarithmic grid, so that no choice of units upsets it."""
    radii = smallest * np.logspace(0, _DECADES, _DECADES * _STEPS_A_DECADE)
    ray = radii * np.exp(1j * angle)
    path = np.concatenate([ray[::-1].conj(), [0], ray])[:, None, None]
    size = 1 + np.abs(path)
    matrices = sum(
        matrix * (path / size) ** power * size ** np.minimum(power - found.powers, 0)
        for power, matrix in enumerate(found.matrices)
    )
    largest = np.abs(matrices).max(axis=2, keepdims=True)
    phases = np.linalg.slogdet(matrices / largest)[0]
    turns = np.angle(phases[1:] / phases[:-1])
    count = (2 * angle * found.degree - turns.sum()) / (2 * np.pi)
    near_zero = np.abs(turns[len(ray) - 1 : len(ray) + 1]).max()
    if not (np.abs(turns).max() < 2.5 and near_zero < 0.05):
        return None
    return round(count) if abs(count - round(count)) < 0.1 else None
