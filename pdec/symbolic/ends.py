"""The power with which an integrand grows at an end of its range, as a fractional derivative's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import sympy

from pdec.geometry import Axis
from pdec.geometry.formula import Formula, evaluate
from pdec.language.diagnostics import Refusal, not_implemented
from pdec.symbolic.formulas import formula
from pdec.symbolic.profiles import Span, Values
from pdec.symbolic.scope import Scope

_POINTS, _ROUNDING, _WHOLE = 64, 1e-12, 0.02
# Shares of the range from the end: on it, twice beside it, and well inside.
_STEPS = np.array([0.0, 1e-4, 2e-4, 0.37])[:, None]


def end_power(
    body: sympy.Expr, dummy: str, limits: Sequence[Formula], outer: Sequence[Axis], scope: Scope
) -> Formula:
    """At the first of the `limits`, as a formula of the `outer` axes."""
    shares = np.random.default_rng(0).random((_POINTS, len(outer)))
    columns = Span(tuple(outer), scope.values).columns(shares)
    end, other = (evaluate(limit, columns) for limit in limits)
    with np.errstate(all="ignore"):
        values = Values(columns | {dummy: end + _STEPS * (other - end)}, scope.values)
        power = _order(body, dummy, values)
        infinite = not power.is_nonnegative and _is_too_steep(values.of(body))
    if power.is_nonnegative:
        return 0.0
    given = {*scope.values, *columns}
    if not _names(power) <= given:
        hint = "make the power a 'const' or a 'param'"
        raise not_implemented("at an integral's end, a zero to a power that varies", hint=hint)
    found = formula(power, scope.fix(power))
    # A field may have a zero there, which the formula does not show.
    if _names(body) <= {*given, dummy} and infinite and (evaluate(found, columns) <= -1).all():
        hint = "only a singularity weaker than 1/distance can be integrated"
        raise Refusal("this integral is infinite at one of its limits", hint)
    return found


def _order(part: sympy.Expr, dummy: str, values: Values) -> sympy.Expr:
    if dummy not in _names(part):
        return sympy.S.Zero
    if part.is_Mul:
        return sympy.Add(*(_order(factor, dummy, values) for factor in part.args))
    if part.is_Pow:
        return _order(part.base, dummy, values) * part.exp
    if isinstance(part, sympy.Abs):
        return _order(part.args[0], dummy, values)
    if isinstance(part, sympy.Piecewise):
        return sympy.Min(*(_order(value, dummy, values) for value in _taken(part, values)), 0)
    if root := _multiplicity(values.of(part)):
        return sympy.Rational(str(root))
    terms = part.args if part.is_Add else ()
    return sympy.Min(*(_order(term, dummy, values) for term in terms), 0)


def _taken(part: sympy.Piecewise, values: Values) -> Iterator[sympy.Expr]:
    """The branches that may hold beside the end."""
    for value, condition in part.args:
        holds = values.of(condition)
        beside = holds[1] if isinstance(holds, np.ndarray) else np.array(holds, float)
        if (beside != 0).any():
            yield value
        if (beside == 1).all():
            return


def _is_too_steep(values: object) -> bool:
    """Whether it doubles as the distance halves. A factor such as exp(-1/s) may prevent that."""
    return isinstance(values, np.ndarray) and bool((abs(values[1]) > 1.9 * abs(values[2])).all())


def _multiplicity(values: object) -> float:
    """Of a root at the end, from the values at `_STEPS`; zero if there is none."""
    if not isinstance(values, np.ndarray):
        return 0
    at, near, farther, inside = np.abs(values)
    rates = np.log2(farther / near)[(at <= _ROUNDING * inside) & (near > 0)]
    rate = float(np.median(rates)) if len(rates) and np.isfinite(rates).all() else 0.0
    return round(rate) if abs(rate - round(rate)) < _WHOLE else round(rate, 2)


def _names(part: sympy.Expr) -> set[str]:
    return {symbol.name for symbol in part.free_symbols}
