"""Closed-form expressions as data, so that a stored run can evaluate them without running code."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdec.errors import InputError

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

# A number, a coordinate's name, or `(operation, operand, ...)`, such as ("add", "x", -0.5).
Formula: TypeAlias = float | str | tuple[Any, ...]


def _folded(operation: np.ufunc) -> Callable[..., Any]:
    return lambda *operands: reduce(operation, operands)


_FOLDED = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: _folded(operation) for name, operation in _FOLDED.items()},
    "pow": np.power,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "sech": lambda x: 1 / np.cosh(x),
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
    "re": np.real,
    "im": np.imag,
    "conj": np.conj,
}


def evaluate(formula: Formula, columns: Mapping[str, Array]) -> Array:
    """A new array of the columns' common shape, NaN where the formula is undefined."""
    values = np.empty(np.broadcast_shapes(*{np.shape(column) for column in columns.values()}))
    with np.errstate(all="ignore"):
        values[...] = _value(formula, columns)
    return values


def _value(formula: Formula, columns: Mapping[str, Array]) -> Any:
    if isinstance(formula, str):
        return columns[formula]
    if not isinstance(formula, tuple):
        return np.float64(formula)
    operation, *operands = formula
    if operation not in OPERATIONS:
        raise InputError(f"'{operation}' cannot be used in a formula of coordinates")
    return OPERATIONS[operation](*(_value(operand, columns) for operand in operands))


def is_formula(value: object) -> bool:
    """Whether the value is a number, a name, or a known operation on the right count of these."""
    if not isinstance(value, tuple):
        return isinstance(value, int | float | str)
    if len(value) < 2 or not isinstance(value[0], str) or value[0] not in OPERATIONS:
        return False
    operation, *operands = value
    count = getattr(OPERATIONS[operation], "nin", 1)
    return (operation in _FOLDED or len(operands) == count) and all(map(is_formula, operands))


def variables(formula: Formula) -> frozenset[str]:
    """The names that the formula reads."""
    if isinstance(formula, tuple):
        return frozenset().union(*map(variables, formula[1:]))
    return frozenset([formula] if isinstance(formula, str) else [])


def is_affine(formula: Formula, name: str) -> bool:
    """Whether the formula is written as `a*name + b`, with `a` and `b` free of `name`."""
    if not isinstance(formula, tuple):
        return True
    varying = [operand for operand in formula[1:] if name in variables(operand)]
    linear = formula[0] == "add" or (formula[0] == "mul" and len(varying) == 1)
    return not varying or (linear and all(is_affine(operand, name) for operand in varying))
