"""The coordinates at which formulas switch, so that no pulse is too short to be seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import sympy

from pdec.geometry import Domain
from pdec.symbolic.problem import Constant, Method

_MOST = 200


def switches(
    methods: Iterable[Method], constants: Sequence[Constant], domain: Domain
) -> tuple[tuple[str, float], ...]:
    """From comparisons that are linear in one coordinate, or in its distance from a value."""
    values = {constant.name: constant.value for constant in constants}
    axes = {axis.name: axis for axis in domain.axes}
    outputs = [output for method in methods for output in method.outputs]
    found = set()
    for relation in set().union(*(output.atoms(sympy.Rel) for output in outputs)):
        gap = relation.lhs - relation.rhs
        gap = gap.xreplace({s: values[s.name] for s in gap.free_symbols if s.name in values})
        if len(gap.free_symbols) == 1 and (axis := axes.get((x := gap.free_symbols.pop()).name)):
            found |= {(axis.name, root) for root in _roots(gap, x) if axis.low < root < axis.high}
    return tuple(sorted(found)) if len(found) <= _MOST else ()


def _roots(gap: sympy.Expr, x: sympy.Symbol) -> Iterator[float]:
    for sign in (1, -1):
        line = gap.replace(sympy.Abs, lambda inner, sign=sign: sign * inner)
        slope, start = line.diff(x), line.xreplace({x: sympy.S.Zero})
        if slope.is_number and slope.is_nonzero and start.is_finite and start.is_real:
            yield float(-start / slope)
