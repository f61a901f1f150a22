"""SymPy's functions, conditions and branches as opaque calls, which SymPy leaves as they are."""

from __future__ import annotations

from functools import cache

import sympy
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from pdec.errors import InputError
from pdec.symbolic.curves import Interpolated

DIRECT = frozenset(
    {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "sech"}
    | {"asinh", "acosh", "atanh", "exp", "log", "erf", "erfc", "abs", "sign", "floor"}
    | {"min", "max", "and", "or", "not"}
)
# SymPy brings these in by itself, as in tan(pi/2 - x) = cot(x).
RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "csch": "sinh"}
OF_RECIPROCALS = {"acot": "atan", "asec": "acos", "acsc": "asin", "acoth": "atanh"}
# Starts the name of a call to a table. No other name holds a space.
TABLE = "table "


def call(name: str, *arguments: sympy.Expr | int) -> sympy.Expr:
    return sympy.Function(name)(*arguments)


def lower(formulas: tuple[sympy.Expr, ...]) -> list[sympy.Expr]:
    """The formulas as sums, products, powers and calls.

    Both sides of a `where` are computed, and a zero gradient times the NaN of a side that is not
    taken is NaN. So such a side reads each symbol through `live`, which stops its gradient there.
    """

    @cache
    def visit(node: sympy.Basic, gate: sympy.Expr | None) -> sympy.Expr:
        if node.is_Symbol:
            return node if gate is None else call("live", gate, node)
        if isinstance(node, sympy.Piecewise):
            return branches(node, gate)
        if isinstance(node, BooleanFunction) and _name(node) not in DIRECT:
            return visit(node.to_nnf(simplify=False), gate)
        return _lowered(node, [visit(argument, gate) for argument in node.args])

    def branches(node: sympy.Piecewise, gate: sympy.Expr | None) -> sympy.Expr:
        sides, untaken = [], gate
        for value, condition in node.args:
            test = None if condition is sympy.true else visit(condition, gate)
            sides.append((test, visit(value, _both(untaken, test) if _may_fail(value) else gate)))
            untaken = untaken if test is None else _both(untaken, call("not", test))
        result = call("nan")
        for test, side in reversed(sides):
            result = side if test is None else call("where", test, side, result)
        return result

    return [visit(formula, None) for formula in formulas]


def _lowered(node: sympy.Basic, arguments: list[sympy.Expr]) -> sympy.Expr:
    name = _name(node)
    if node.is_Add or node.is_Mul or node.is_Pow:
        return node if tuple(arguments) == node.args else node.func(*arguments)
    if node.is_Rational or node.is_Float or node.is_NumberSymbol:
        return node
    if node in (sympy.oo, -sympy.oo):
        return sympy.sign(node) * call("inf")
    if node in (sympy.nan, sympy.zoo):
        return call("nan")
    if isinstance(node, BooleanAtom):
        return call("==", 1, int(bool(node)))
    if node.is_Relational:
        return call(node.rel_op, *arguments)
    if isinstance(node, Interpolated):
        return call(TABLE + node.curve.name, *arguments, *([node.order] if node.order else []))
    if name in DIRECT:
        return call(name, *arguments)
    if name in RECIPROCALS:
        return 1 / call(RECIPROCALS[name], *arguments)
    if name in OF_RECIPROCALS:
        return call(OF_RECIPROCALS[name], 1 / arguments[0])
    return _of_a_real(node, *arguments)


def _of_a_real(node: sympy.Basic, *arguments: sympy.Expr) -> sympy.Expr:
    """Complex values were split before this stage, so an argument is real or else NaN."""
    match _name(node), arguments:
        case "re" | "conjugate", (x,):
            return x
        case "im", (x,):
            return call("where", call("==", x, x), 0, call("nan"))
        case "arg", (x,):
            return call("atan2", 0, x)
        case "heaviside", (x, middle):
            return call("where", call("==", x, 0), middle, call("where", call(">", x, 0), 1, 0))
        case "imaginaryunit", _:
            raise InputError("a value here is not a real number")
    raise InputError(f"{type(node).__name__} is not implemented yet in a formula")


def _name(node: sympy.Basic) -> str:
    return type(node).__name__.lower()


def _both(first: sympy.Expr | None, second: sympy.Expr | None) -> sympy.Expr | None:
    if first is None or second is None:
        return second if first is None else first
    return call("and", first, second)


def _may_fail(value: sympy.Expr) -> bool:
    """Whether it is anything but a polynomial, which is finite everywhere."""
    powers = (power.exp for power in value.atoms(sympy.Pow))
    return value.has(sympy.Function) or not all(n.is_Integer and n > 0 for n in powers)
