"""The coordinates at which formulas switch or spike, so that no pulse is too short to be seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import sympy

from pdec.geometry import Domain
from pdec.symbolic.problem import Constant, Method

_MOST, _MOST_OPERATIONS = 200, 60
# A Gaussian is narrow below this share of its axis, and ends this many deviations from its peak.
_NARROW, _FLANK = 0.004, 4.0


def switches(
    methods: Iterable[Method], constants: Sequence[Constant], domain: Domain
) -> tuple[tuple[str, float], ...]:
    """Where a comparison in one coordinate turns, and the flanks of narrow Gaussians."""
    values = {constant.name: sympy.S.One * constant.value for constant in constants}
    axes = {axis.name: axis for axis in domain.axes}
    outputs = [output for method in methods for output in method.outputs]
    found = set()
    for part in set().union(*(output.atoms(sympy.Rel, sympy.exp) for output in outputs)):
        bump = isinstance(part, sympy.exp)
        inner = part.args[0] if bump else part.lhs - part.rhs
        inner = inner.xreplace({s: values[s.name] for s in inner.free_symbols if s.name in values})
        for x in inner.free_symbols if bump or len(inner.free_symbols) == 1 else ():
            if axis := axes.get(x.name):
                places = _flanks(inner, x, axis.extent) if bump else _roots(inner, x)
                found |= {(axis.name, at) for at in places if axis.low < at < axis.high}
    return tuple(sorted(found)) if len(found) <= _MOST else ()


def _flanks(exponent: sympy.Expr, x: sympy.Symbol, extent: float) -> Iterator[float]:
    if exponent.count_ops() > _MOST_OPERATIONS or not exponent.is_polynomial(x):
        return
    slope = exponent.diff(x)
    curvature, start = slope.diff(x), slope.xreplace({x: sympy.S.Zero})
    if all(own.is_number and own.is_finite for own in (curvature, start)) and curvature.is_negative:
        width = float(1 / sympy.sqrt(-curvature))
        if width < _NARROW * extent:
            yield from (float(-start / curvature) + side * _FLANK * width for side in (-1, 1))


def _roots(gap: sympy.Expr, x: sympy.Symbol) -> Iterator[float]:
    for sign in (1, -1):
        line = gap.replace(sympy.Abs, lambda inner, sign=sign: sign * inner)
        slope, start = line.diff(x), line.xreplace({x: sympy.S.Zero})
        if slope.is_number and slope.is_nonzero and start.is_finite and start.is_real:
            yield float(-start / slope)
