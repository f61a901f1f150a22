"""Rewriting whose work is bounded in advance, so that every machine gets the same formula."""

from __future__ import annotations

import math

import sympy

from pdec.symbolic.arithmetic import checked, size

_MOST_NODES = 2000
_MOST_TERMS = 200


def simplified(expression: sympy.Expr) -> sympy.Expr:
    """Products of sums are multiplied out where terms then cancel and the formula shrinks."""
    if size(expression) > _MOST_NODES or _count(expression) > _MOST_TERMS:
        return checked(expression)
    return checked(min(expression, sympy.Add(*_terms(expression)), key=size))


def _count(expression: sympy.Expr) -> int:
    if expression.is_Add:
        return sum(map(_count, expression.args))
    return math.prod(map(_count, expression.args)) if expression.is_Mul else 1


def _terms(expression: sympy.Expr) -> list[sympy.Expr]:
    if expression.is_Add:
        return [term for part in expression.args for term in _terms(part)]
    if not expression.is_Mul:
        return [expression]
    products = [sympy.S.One]
    for terms in map(_terms, expression.args):
        products = [product * term for product in products for term in terms]
    return products
