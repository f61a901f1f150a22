"""A formula's parts as numbers, and the bumps that they show along lines through given points."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import sympy

from pdec.geometry import Axis
from pdec.geometry.formula import OPERATIONS, Array, Mask
from pdec.symbolic.curves import Interpolated

# Distances from a point, as shares of an axis. `_STRIDE` rungs make a factor of four.
RUNGS, _STRIDE = 1e-9 * 2 ** (np.arange(113) / 4), 8
OFFSETS = np.concatenate([-RUNGS[::-1], RUNGS])
_SETTLED, _TAIL, _NOISE, _AT_EDGE, _WIDEST_TAIL = 0.07, 1e-7, 1e-9, 1e-3, 0.004

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **OPERATIONS,
    "strictlessthan": np.less,
    "lessthan": np.less_equal,
    "strictgreaterthan": np.greater,
    "greaterthan": np.greater_equal,
    "and": lambda *conditions: reduce(np.logical_and, conditions),
    "or": lambda *conditions: reduce(np.logical_or, conditions),
    "not": np.logical_not,
    "heaviside": np.heaviside,
    "piecewise": lambda *pairs: _branch(pairs),
}


class Values:
    """`varying` collects the parts that change with the `columns`.

    A part that reads only other symbols counts as some number near one, so that a factor which
    vanishes here cannot hide a bump.
    """

    def __init__(self, columns: Mapping[str, Array], constants: Mapping[str, float]) -> None:
        self.varying: dict[sympy.Basic, Array] = {}
        self._given: dict[str, Any] = {**constants, **columns}
        self._others: dict[sympy.Basic, float] = {}

    def of(self, part: sympy.Basic) -> Any:
        """`None` if the part reads other symbols and no column."""
        if part.is_Atom:
            if part.is_Symbol:
                return self._given.get(part.name)
            return float(part) if part.is_number and part.is_real else float(part == sympy.true)
        if part in self.varying:
            return self.varying[part]
        inner = operands(part)
        found = [self.of(own) for own in inner]
        varies = any(isinstance(own, np.ndarray) for own in found)
        function = _function(part)
        if function is None or (not varies and None in found):
            return None
        pairs = zip(inner, found, strict=True)
        given = [self._other(own, part) if value is None else value for own, value in pairs]
        if not varies:
            return float(function(*given))
        self.varying[part] = np.asarray(function(*given), np.float64)
        return self.varying[part]

    def _other(self, part: sympy.Basic, within: sympy.Basic) -> float:
        if isinstance(within, sympy.Or):
            return 0.0
        if isinstance(within, sympy.Piecewise) and not isinstance(part, sympy.Expr):
            return math.nan
        return self._others.setdefault(part, 1 + math.sin(len(self._others) + 1) / 2)


@dataclass(frozen=True)
class Span:
    """The axes that an argument reads. Points `[..., axes]` are in shares of them."""

    axes: tuple[Axis, ...]
    constants: Mapping[str, float]

    def columns(self, points: Array) -> dict[str, Array]:
        return {a.name: a.low + a.extent * points[..., k] for k, a in enumerate(self.axes)}

    def values(self, points: Array) -> Values:
        return Values(self.columns(points), self.constants)


def _function(part: sympy.Basic) -> Callable[..., Any] | None:
    if isinstance(part, Interpolated):
        return partial(part.curve.cubics.at, order=part.order)
    return _FUNCTIONS.get(type(part).__name__.lower())


def operands(part: sympy.Basic) -> Sequence[sympy.Basic]:
    branching = isinstance(part, sympy.Piecewise)
    return [own for pair in part.args for own in pair.args] if branching else part.args


def _branch(pairs: Sequence[Any]) -> Any:
    """Branches whose conditions are open (NaN) are added, since each may hold somewhere."""
    total: Any = 0.0
    for value, holds in zip(pairs[-2::-2], pairs[::-2], strict=True):
        total = np.where(np.isnan(holds), total + value, np.where(holds, value, total))
    return total


@dataclass(frozen=True)
class Bumps:
    """For each line: the bump's mean distance, the reach of most of it, and of its tail.

    All are infinite where there is no bump.
    """

    radius: Array
    reach: Array
    tail: Array


def bumps(profiles: Array, at: Array) -> Bumps:
    """From values `[n, offsets]` along lines through the shares `at` of an axis.

    A bump rises and falls, and the moment of its variation settles with distance. That of a
    singularity lies all at the point. A step is seen from both sides, unless one is the axis' end.
    """
    left, right = profiles[:, len(RUNGS) - 1 :: -1], profiles[:, len(RUNGS) :]
    net = np.abs(right - left)
    steps = np.column_stack([net[:, 0], np.abs(np.diff(left)) + np.abs(np.diff(right))])
    variation, moment = steps.cumsum(1), (steps * RUNGS).cumsum(1)
    at_end = np.minimum(at, 1 - at) < _AT_EDGE
    net[at_end & (at_end.mean() > 0.5)] = 0.0
    near, far = moment[:, :-_STRIDE], moment[:, _STRIDE:]
    settled: Mask = (far < (1 + _SETTLED) * near) & (near > 4 * moment[:, [_STRIDE]])
    settled &= (net < 0.7 * variation)[:, _STRIDE:]
    settled &= (variation > _NOISE * np.abs(right[:, :1]))[:, _STRIDE:]
    first = settled.argmax(1)
    whole = np.arange(len(first)), first + _STRIDE
    ended = (far - near <= _TAIL * near) | (RUNGS[:-_STRIDE] > _WIDEST_TAIL)
    last = (ended & (np.arange(ended.shape[1]) >= first[:, None])).argmax(1)
    found = moment[whole] / variation[whole], RUNGS[first], RUNGS[last]
    return Bumps(*(np.where(settled.any(1), own, math.inf) for own in found))
