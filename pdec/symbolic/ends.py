"""The power with which an integrand grows at an end of its range, as a fractional derivative's."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import sympy

from pdec.geometry import Axis
from pdec.geometry.formula import Formula, evaluate
from pdec.language.diagnostics import not_implemented
from pdec.symbolic.formulas import formula
from pdec.symbolic.profiles import Span, Values
from pdec.symbolic.scope import Scope

_POINTS, _ROUNDING = 64, 1e-12


def end_power(
    body: sympy.Expr, dummy: Axis, limit: Formula, outer: Sequence[Axis], scope: Scope
) -> Formula:
    """A formula of the `outer` axes. A part that is zero at the limit counts as a simple root."""
    shares = np.random.default_rng(0).random((_POINTS, len(outer) + 1))
    anywhere = Span((*outer, dummy), scope.values).columns(shares)
    inside = Values(anywhere, scope.values)
    at_end = Values(anywhere | {dummy.name: evaluate(limit, anywhere)}, scope.values)

    def order(part: sympy.Expr) -> sympy.Expr:
        if all(symbol.name != dummy.name for symbol in part.free_symbols):
            return sympy.S.Zero
        if part.is_Mul:
            return sympy.Add(*map(order, part.args))
        if part.is_Pow:
            return order(part.base) * part.exp
        if isinstance(near := at_end.of(part), np.ndarray) and (
            (np.abs(near) <= _ROUNDING * np.abs(inside.of(part))).any()
        ):
            return sympy.S.One
        return sympy.Min(*map(order, part.args), 0) if part.is_Add else sympy.S.Zero

    with np.errstate(all="ignore"):
        power = order(body)
    if power.is_nonnegative:
        return 0.0
    if {symbol.name for symbol in power.free_symbols} - {*scope.values, *(a.name for a in outer)}:
        hint = "make the power a 'const' or a 'param'"
        raise not_implemented("at an integral's end, a zero to a power that varies", hint=hint)
    return formula(power, scope.fix(power))
