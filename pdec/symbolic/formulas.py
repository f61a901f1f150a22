"""SymPy expressions as the plain formulas and predicates of a layout, with constants put in."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import Any

import sympy

from pdec.geometry import All, AnyOf, Compare, Formula, Not, Predicate
from pdec.geometry.formula import OPERATIONS, evaluate
from pdec.language.diagnostics import not_implemented

Values = Mapping[str, float]

_ORDERS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def formula(expression: sympy.Expr, values: Values) -> Formula:
    """Every part without a coordinate is folded to a float, which is NaN where undefined."""
    if expression.is_Symbol:
        return values.get(expression.name, expression.name)
    if expression.is_Atom:
        return float(expression) if expression.is_extended_real else math.nan
    if isinstance(expression, sympy.Piecewise):
        return formula(next(v for v, when in expression.args if _holds(when, values)), values)
    operation = type(expression).__name__.lower()
    if operation not in OPERATIONS:
        raise not_implemented(f"'{operation}' in a place or an argument")
    operands = [formula(argument, values) for argument in expression.args]
    whole = (operation, *operands)
    return float(evaluate(whole, {})) if all(isinstance(o, float) for o in operands) else whole


def number(expression: sympy.Expr, values: Values) -> float:
    """The value of an expression of constants alone."""
    return float(evaluate(formula(expression, values), {}))


def _holds(condition: Any, values: Values) -> bool:
    if any(free.name not in values for free in condition.free_symbols):
        raise not_implemented("'if' on a coordinate in a place or an argument")
    if condition.is_Relational:
        return bool(_ORDERS[condition.rel_op](*(number(side, values) for side in condition.args)))
    return bool(condition.func(*(_holds(part, values) for part in condition.args)))


def predicate(condition: Any, values: Values) -> Predicate:
    if condition.is_Relational:
        left, right = (formula(side, values) for side in condition.args)
        if condition.rel_op in ("==", "!="):
            equal = Compare(left, "=", right)
            return equal if condition.rel_op == "==" else Not(equal)
        return Compare(left, condition.rel_op, right)
    if isinstance(condition, sympy.Not):
        return Not(predicate(condition.args[0], values))
    operands = tuple(predicate(part, values) for part in condition.args)
    return (
        All(operands)
        if isinstance(condition, sympy.And) or condition is sympy.true
        else AnyOf(operands)
    )
