"""An expression's values and first derivatives at points. NaN stands for "cannot tell"."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
import sympy

from pdec.geometry.formula import OPERATIONS

Dual = tuple[Any, dict[str, Any]]

_STEP = 1e-6
_LOGIC: dict[type, Callable[..., Any]] = {
    sympy.StrictLessThan: np.less,
    sympy.LessThan: np.less_equal,
    sympy.StrictGreaterThan: np.greater,
    sympy.GreaterThan: np.greater_equal,
    sympy.And: lambda *parts: reduce(np.logical_and, parts),
    sympy.Or: lambda *parts: reduce(np.logical_or, parts),
    sympy.Not: np.logical_not,
}


def linearise(expression: sympy.Basic, values: Mapping[str, Any], varied: Container[str]) -> Dual:
    """The value, and the slope along each of the `varied` symbols that the expression holds."""

    @cache
    def dual(part: Any) -> Dual:
        if part.is_Symbol:
            value = np.asarray(values.get(part.name, np.nan), float)
            return value, {part.name: 1.0} if part.name in varied else {}
        if part.is_Atom:
            known = part.is_number and part.is_real
            return np.float64(part if known else 1 if part is sympy.true else np.nan), {}
        if isinstance(part, sympy.Piecewise):
            return _branches([(dual(value), dual(when)) for value, when in part.args])
        return _applied(part, [dual(argument) for argument in part.args])

    with np.errstate(all="ignore"):
        return dual(expression)


def _applied(part: sympy.Basic, operands: list[Dual]) -> Dual:
    values = [value for value, _ in operands]
    unknown = {name: np.nan for _, slopes in operands for name in slopes}
    if type(part) in _LOGIC:
        return np.where(np.isnan(sum(values)), np.nan, _LOGIC[type(part)](*values)), unknown
    operation = OPERATIONS.get(type(part).__name__.lower())
    if operation is None:
        return np.float64(np.nan), unknown
    if isinstance(part, sympy.sign):
        return operation(*values), unknown
    found: dict[str, Any] = {}
    for index, (_, slopes) in enumerate(operands):
        outer = _outer(part, operation, values, index) if slopes else 0.0
        for name, slope in slopes.items():
            found[name] = found.get(name, 0.0) + outer * slope
    return operation(*values), found


def _outer(part: sympy.Basic, operation: Callable[..., Any], values: list[Any], index: int) -> Any:
    before, value, after = values[:index], values[index], values[index + 1 :]
    if part.is_Add:
        return 1.0
    if part.is_Mul:
        return operation(*before, *after)
    if part.is_Pow:
        base, power = values
        return base**power * np.log(base) if index else power * base ** (power - 1)
    step = _STEP * np.where(value == 0, 1.0, np.abs(value))
    above, below = (operation(*before, value + shift, *after) for shift in (step, -step))
    return (above - below) / (2 * step)


def _branches(branches: list[tuple[Dual, Dual]]) -> Dual:
    """A symbol that picks the branch has no slope to speak of."""
    truths = [when for _, (when, _) in branches]
    tests = [np.asarray(when != 0) for when in truths]

    def chosen(choices: list[Any]) -> Any:
        return np.select(tests, [c * when for c, when in zip(choices, truths, strict=True)], np.nan)

    names = dict.fromkeys(name for (_, slopes), _ in branches for name in slopes)
    found = {name: chosen([slopes.get(name, 0.0) for (_, slopes), _ in branches]) for name in names}
    found |= {name: np.nan for _, (_, slopes) in branches for name in slopes}
    return chosen([value for (value, _), _ in branches]), found


@lru_cache(maxsize=1024)
def degree(expression: sympy.Basic, varied: frozenset[str], unknown: frozenset[str]) -> int:
    """0 or 1 if the expression is so in the `varied` symbols, with no `unknown` factor; or 2."""

    @cache
    def of(part: sympy.Basic) -> tuple[int, bool]:
        if part.is_Symbol:
            return int(part.name in varied), part.name in unknown
        found = [of(argument) for argument in part.args]
        degrees, hidden = [each for each, _ in found], any(each for _, each in found)
        if part.is_Add or isinstance(part, sympy.Piecewise | sympy.Tuple):
            return max(degrees, default=0), hidden
        scaled = any(each == (0, True) for each in found)
        return min(2, sum(degrees) * (1 if part.is_Mul and not scaled else 2)), hidden

    return of(expression)[0]
