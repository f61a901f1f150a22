"""Scalar arithmetic that keeps numbers real and finite, and formulas of a bounded size."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import sympy

from pdec.language.diagnostics import Refusal
from pdec.symbolic.formulas import number

MOST_NODES = 50_000
MOST_DEPTH = 120
_MOST_EXACT = 2**53
_MOST_EXACT_EXPONENT = 64


def symbol(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)


def literal(text: str) -> sympy.Expr:
    """Whole numbers are exact, so that `1/2` is a half. Others are the nearest float."""
    value = float(text)
    if math.isinf(value):
        raise Refusal("this number is too large", "the largest is about 1.8e308")
    exact = value.is_integer() and value < (_MOST_EXACT if text.isdigit() else 1000)
    return sympy.Integer(int(value)) if exact else sympy.Float(value)


def size(expression: sympy.Basic, sizes: dict[sympy.Basic, int] | None = None) -> int:
    """The number of nodes as a tree, in a time that grows with the number of distinct ones."""
    sizes = {} if sizes is None else sizes
    if expression not in sizes:
        sizes[expression] = 1 + sum(size(part, sizes) for part in expression.args)
    return sizes[expression]


def parts(expression: sympy.Basic) -> Iterator[sympy.Basic]:
    """Each distinct subexpression once."""
    seen, pending = {expression}, [expression]
    while pending:
        yield (part := pending.pop())
        fresh = [argument for argument in part.args if argument not in seen]
        seen.update(fresh)
        pending += fresh


def bounded(expression: sympy.Expr) -> sympy.Expr:
    if size(expression) > MOST_NODES:
        raise too_large()
    if _depth(expression, {}) > MOST_DEPTH:
        raise Refusal(f"written out, this is nested past the limit of {MOST_DEPTH} operations")
    return expression


def _depth(expression: sympy.Basic, depths: dict[sympy.Basic, int]) -> int:
    if expression not in depths:
        depths[expression] = max((1 + _depth(part, depths) for part in expression.args), default=0)
    return depths[expression]


def too_large() -> Refusal:
    return Refusal(f"written out, this has more than the limit of {MOST_NODES:,} operations")


def checked(expression: sympy.Expr) -> sympy.Expr:
    """The expression, with floats for fractions too long for a tensor's scalar."""
    long = {}
    for part in parts(bounded(expression)):
        if part in (sympy.I, sympy.zoo, sympy.nan) or (part.is_Number and not _finite(part)):
            raise _undefined()
        if part.is_Rational and max(abs(part.p), part.q) > _MOST_EXACT:
            long[part] = sympy.Float(float(part))
    return expression.xreplace(long) if long else expression


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base.is_number and exponent.is_number:
        _require_finite(sympy.Pow(base, exponent, evaluate=False))
    # SymPy would work out `2^n` in `(2*x)^n` digit by digit.
    if not base.is_Symbol:
        exponent = _inexact(exponent)
    return checked(base**exponent)


def apply(function: Callable[..., sympy.Expr], *arguments: sympy.Expr) -> sympy.Expr:
    if all(argument.is_number for argument in arguments):
        _require_finite(function(*arguments, evaluate=False))
    elif function in (sympy.Abs, sympy.sign, sympy.Min, sympy.Max):
        # SymPy's rules for these are slow, and bring in complex parts.
        return function(*arguments, evaluate=False)
    if function is sympy.exp and arguments[0].has(sympy.log):
        arguments = (_inexact(arguments[0]),)
    return checked(function(*arguments))


def piecewise(*branches: tuple[sympy.Expr, object]) -> sympy.Expr:
    """Its conditions hold only comparisons, `and`, `or` and `not`."""
    try:
        return sympy.Piecewise(*branches).replace(sympy.ITE, lambda *a: sympy.ITE(*a).to_nnf())
    except TypeError:
        # SymPy raises this on comparing a branch that is complex or undefined.
        raise _undefined() from None


def _inexact(expression: sympy.Expr) -> sympy.Expr:
    large = [a for a in expression.atoms(sympy.Rational) if abs(a.p) > _MOST_EXACT_EXPONENT]
    return expression.xreplace({atom: sympy.Float(float(atom)) for atom in large})


def _finite(value: sympy.Expr) -> bool:
    return math.isfinite(float(value))


def _require_finite(expression: sympy.Expr) -> None:
    if not math.isfinite(number(expression, {})):
        raise _undefined()


def _undefined() -> Refusal:
    hint = "look for a division by zero, a root or logarithm of a negative number, or a huge power"
    return Refusal("this is not a finite real number", hint)
