"""Scalars, vectors and matrices of SymPy expressions, as NumPy arrays of objects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray

from pdec.language.diagnostics import Refusal

Tensor: TypeAlias = NDArray[Any]

MOST_COMPONENTS = 10_000
MOST_PRODUCTS = 20_000


def tensor(items: Any) -> Tensor:
    return np.array(items, dtype=object)


def each(function: Callable[..., sympy.Expr], *operands: Tensor) -> Tensor:
    """The function of corresponding components."""
    spread = np.broadcast_arrays(*operands)
    results = [function(*row) for row in zip(*(part.flat for part in spread), strict=True)]
    return tensor(results).reshape(spread[0].shape)


def describe(value: Tensor) -> str:
    if value.ndim < 2:
        return f"a vector of {len(value)}" if value.ndim else "a scalar"
    return f"a {' by '.join(map(str, value.shape))} {'matrix' if value.ndim == 2 else 'tensor'}"


def scalar(value: Tensor) -> sympy.Expr:
    if value.ndim:
        hint = "take a component with [1], or a size with norm(...); name a vector with 'let'"
        raise Refusal(f"expected a scalar, but this is {describe(value)}", hint)
    return value.item()


def check_components(count: int) -> None:
    if count > MOST_COMPONENTS:
        raise Refusal(f"this has more than the limit of {MOST_COMPONENTS:,} components")


def stack(items: Sequence[Tensor]) -> Tensor:
    check_components(sum(item.size for item in items))
    return np.stack(alike(items, "the components"))


def alike(values: Sequence[Tensor], what: str) -> list[Tensor]:
    """Values of one shape. A scalar 0 stands for a zero of any shape."""
    shaped = [value for value in values if value.ndim or value.item() != 0] or values
    for value in shaped:
        if value.shape != shaped[0].shape:
            shapes = f"{describe(shaped[0])} and {describe(value)}"
            hint = "write a vector like (a, b), or take a component with [1] or dot(...)"
            raise Refusal(f"{what} differ in shape: {shapes}", hint)
    return [np.broadcast_to(value, shaped[0].shape) for value in values]


def add(values: Sequence[Tensor]) -> Tensor:
    return each(sympy.Add, *alike(values, "the terms"))


def multiply(values: Sequence[Tensor]) -> Tensor:
    if sum(value.ndim > 0 for value in values) > 1:
        raise Refusal("'*' needs one scalar side", "write dot(a, b) or cross(a, b)")
    return each(sympy.Mul, *values)


def dot(left: Tensor, right: Tensor) -> Tensor:
    """Contracts the last index of `left` with the first of `right`."""
    if not left.ndim or not right.ndim or left.shape[-1] != len(right):
        raise Refusal(f"'dot' cannot join {describe(left)} and {describe(right)}")
    if left.size * right.size > MOST_PRODUCTS * len(right):
        raise Refusal(f"this is past the limit of {MOST_PRODUCTS:,} products in one 'dot'")
    return tensor(np.tensordot(left, right, axes=1))


def cross(a: Tensor, b: Tensor) -> Tensor:
    if a.shape == b.shape == (2,):
        return tensor(a[0] * b[1] - a[1] * b[0])
    if a.shape == b.shape == (3,):
        return tensor([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])
    raise Refusal(f"'cross' needs two vectors of 2 or 3, not {describe(a)} and {describe(b)}")


def norm(value: Tensor) -> Tensor:
    return tensor(sympy.sqrt(sympy.Add(*(part**2 for part in value.flat))))


def transpose(value: Tensor) -> Tensor:
    if value.ndim != 2:
        raise Refusal(f"expected a matrix, but this is {describe(value)}")
    return value.T


def sym(value: Tensor) -> Tensor:
    return each(lambda a, b: (a + b) / 2, _square(value), value.T)


def trace(value: Tensor) -> Tensor:
    return tensor(sympy.Add(*_square(value).diagonal()))


def _square(value: Tensor) -> Tensor:
    if value.shape != transpose(value).shape:
        raise Refusal(f"expected a square matrix, but this is {describe(value)}")
    return value
