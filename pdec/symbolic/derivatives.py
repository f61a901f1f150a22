"""Total derivatives of real expressions. SymPy's own are complex, and lose jumps."""

from __future__ import annotations

from functools import cache

import sympy

from pdec.language.diagnostics import not_implemented
from pdec.symbolic.arithmetic import bounded, piecewise, symbol
from pdec.symbolic.growth import check_growth
from pdec.symbolic.jets import Jets
from pdec.symbolic.reductions import leibniz


class Partial(sympy.Function):
    """`Partial(expression, axis)`, left unexpanded so that a flux can still be seen in it."""

    nargs = 2
    is_real = True
    is_commutative = True


class Delta(sympy.Function):
    """A load concentrated where its argument is zero. It becomes an interface condition."""

    nargs = 1
    is_real = True
    is_commutative = True


def without_deltas(expression: sympy.Expr) -> sympy.Expr:
    return expression.xreplace(dict.fromkeys(expression.atoms(Delta), sympy.S.Zero))


def partial(expression: sympy.Expr, axis: str, jets: Jets) -> sympy.Expr:
    if expression.is_Atom:
        return derivative(expression, axis, jets)
    return Partial(expression, symbol(axis))


def expand(expression: sympy.Expr, jets: Jets) -> sympy.Expr:
    """The expression with every `Partial` worked out."""

    @cache
    def expanded(part: sympy.Basic) -> sympy.Basic:
        arguments = tuple(map(expanded, part.args))
        if isinstance(part, Partial):
            return derivative(arguments[0], arguments[1].name, jets)
        return part if arguments == part.args else part.func(*arguments)

    return bounded(expanded(expression))


def derivative(expression: sympy.Expr, axis: str, jets: Jets) -> sympy.Expr:
    """Normals count as constant, so that `dn(dn(u))` is the second derivative along one.

    At a jump this is the derivative on either side. `jumps` accounts for what lies between.
    """

    @cache
    def d(part: sympy.Expr) -> sympy.Expr:
        if part in jets.meanings:
            jet = jets.meanings[part]
            arguments = {axis: symbol(axis), **dict(jet.moves)}
            slopes = {name: d(argument) for name, argument in arguments.items()}
            return sympy.Add(*(jets.raised(jet, n) * s for n, s in slopes.items() if s != 0))
        if part in jets.reductions:
            return leibniz(part, axis, d, jets)
        if part.is_Atom:
            return sympy.Integer(part.is_Symbol and part.name == axis)
        if isinstance(part, Delta) and d(part.args[0]) != 0:
            raise not_implemented("a derivative of 'delta'")
        if any(d(switch) != 0 and _moves(switch, jets) for switch in _switches(part)):
            hint = "a jump under a derivative must stay at one place, or happen at one moment"
            raise not_implemented("a derivative across a jump that moves", hint=hint)
        if isinstance(part, sympy.Piecewise):
            return piecewise(*((d(value), when) for value, when in part.args))
        inner = [d(argument) for argument in part.args]
        if isinstance(part, sympy.Min | sympy.Max):
            return _extreme_slope(part, inner)
        return sympy.Add(*(_outer(part, i) * slope for i, slope in enumerate(inner) if slope != 0))

    check_growth(expression, lambda atom: atom in jets.meanings or atom == symbol(axis))
    return bounded(d(expression))


def _switches(part: sympy.Expr) -> list[sympy.Expr]:
    """Expressions at whose zeros the part jumps."""
    if isinstance(part, sympy.Piecewise):
        relations = (r for _, when in part.args for r in when.atoms(sympy.Rel))
        return [relation.lhs - relation.rhs for relation in sympy.ordered(relations)]
    return list(part.args) if isinstance(part, sympy.sign) else []


def _moves(switch: sympy.Expr, jets: Jets) -> bool:
    """Whether it is neither at a fixed place nor at a fixed moment."""
    free = switch.free_symbols
    kinds = {axis.kind for axis in jets.domain.axes if symbol(axis.name) in free}
    solved = any(s in jets.meanings or s in jets.reductions or s.name in jets.dummies for s in free)
    return solved or kinds not in ({"space"}, {"time"})


def _outer(part: sympy.Expr, index: int) -> sympy.Expr:
    """The derivative with respect to one argument."""
    if part.is_Add:
        return sympy.S.One
    if part.is_Mul:
        return sympy.Mul(*part.args[:index], *part.args[index + 1 :])
    if part.is_Pow:
        base, exponent = part.args
        return part * sympy.log(base) if index else exponent * base ** (exponent - 1)
    if isinstance(part, sympy.Abs):
        return sympy.sign(part.args[0], evaluate=False)
    return sympy.S.Zero if isinstance(part, sympy.sign) else part.fdiff(index + 1)


def _extreme_slope(part: sympy.Expr, slopes: list[sympy.Expr]) -> sympy.Expr:
    wins = sympy.Ge if isinstance(part, sympy.Max) else sympy.Le
    branches = [
        (slope, sympy.And(*(wins(value, later, evaluate=False) for later in part.args[i + 1 :])))
        for i, (value, slope) in enumerate(zip(part.args, slopes, strict=True))
    ]
    return piecewise(*branches)
