"""Complex values as pairs of real formulas. Each operation is split as soon as it is written."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

import sympy

from pdec.language.diagnostics import Refusal, not_implemented
from pdec.symbolic import derivatives
from pdec.symbolic.arithmetic import apply, checked, parts, piecewise, power
from pdec.symbolic.jets import Jets

PARTS = (".re", ".im")
# Past this, the binomial sum cancels badly, and the polar form is shorter.
_MOST_EXPANDED_POWER = 16

Pair = tuple[sympy.Expr, sympy.Expr]

sin, cos, sinh, cosh, exp, log, atan2 = (
    partial(apply, getattr(sympy, name))
    for name in ("sin", "cos", "sinh", "cosh", "exp", "log", "atan2")
)


class Complex(sympy.Expr):
    """`Complex(re, im)`. SymPy knows nothing of it, so applies no rule that holds for reals."""

    is_commutative = True
    is_number = False


def pair(value: sympy.Expr) -> Pair:
    return value.args if isinstance(value, Complex) else (value, sympy.S.Zero)


def conjugate(value: sympy.Expr) -> sympy.Expr:
    return Complex(value.args[0], -value.args[1]) if isinstance(value, Complex) else value


def real(value: sympy.Expr, role: str) -> sympy.Expr:
    """The value, for a role that no complex number can fill."""
    a, b = pair(value)
    if b != 0:
        raise Refusal(f"{role} must be real, but is complex", "take re(...), im(...) or abs(...)")
    return a


def by_parts(function: Callable[[sympy.Expr], sympy.Expr], value: sympy.Expr) -> sympy.Expr:
    """A linear operation, such as a derivative or an integral."""
    return Complex(*map(function, value.args)) if isinstance(value, Complex) else function(value)


def split(expression: sympy.Expr, jets: Jets) -> sympy.Expr:
    """A real formula, or one `Complex` of two."""

    @cache
    def visit(part: sympy.Basic) -> sympy.Basic:
        if isinstance(part, Complex):
            return part
        if isinstance(part, sympy.Piecewise):
            return _choice(part, [visit(value) for value, _ in part.args])
        arguments = [visit(argument) for argument in part.args]
        if not any(isinstance(argument, Complex) for argument in arguments):
            return part if tuple(arguments) == part.args else part.func(*arguments)
        if isinstance(part, derivatives.Partial):
            axis = arguments[1].name
            return by_parts(lambda each: derivatives.partial(each, axis, jets), arguments[0])
        return _operation(part, arguments)

    return visit(expression) if _holds_complex(expression) else expression


def _holds_complex(expression: sympy.Basic) -> bool:
    return any(isinstance(part, Complex) for part in parts(expression))


def _choice(whole: sympy.Piecewise, values: Sequence[sympy.Expr]) -> sympy.Expr:
    conditions = [when for _, when in whole.args]
    if any(map(_holds_complex, conditions)):
        raise Refusal("a complex value has no order", "take re(...), im(...) or abs(...)")
    if not any(isinstance(value, Complex) for value in values):
        return piecewise(*zip(values, conditions, strict=True))
    sides = zip(*map(pair, values), strict=True)
    return Complex(*(piecewise(*zip(side, conditions, strict=True)) for side in sides))


def _operation(whole: sympy.Expr, arguments: Sequence[sympy.Expr]) -> sympy.Expr:
    name, pairs = type(whole).__name__.lower(), [pair(argument) for argument in arguments]
    if whole.is_Add:
        return Complex(*(sympy.Add(*side) for side in zip(*pairs, strict=True)))
    if whole.is_Mul:
        factor = sympy.Mul(*(each for each in arguments if not isinstance(each, Complex)))
        a, b = _product([each.args for each in arguments if isinstance(each, Complex)])
        return Complex(factor * a, factor * b)
    if whole.is_Pow:
        return Complex(*_power(*pairs))
    if name == "abs":
        return _modulus(*pairs[0])
    if name in _FUNCTIONS:
        return Complex(*_FUNCTIONS[name](*pairs[0]))
    if name in ("min", "max", "atan2", "sign") or all(b == 0 for _, b in pairs):
        return apply(whole.func, *(real(each, f"the argument of '{name}'") for each in arguments))
    raise not_implemented(f"'{name}' of a complex value", hint="take re(...), im(...) or abs(...)")


def _product(factors: Sequence[Pair]) -> Pair:
    """By halves: written out, the formula then grows as the square of the count."""
    if len(factors) == 1:
        return factors[0]
    middle = len(factors) // 2
    (a, b), (c, d) = _product(factors[:middle]), _product(factors[middle:])
    return checked(a * c - b * d), checked(a * d + b * c)


def _reciprocal(a: sympy.Expr, b: sympy.Expr) -> Pair:
    scale = power(a**2 + b**2, sympy.S.NegativeOne)
    return a * scale, -b * scale


def _modulus(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    if a == 0 or b == 0:
        return apply(sympy.Abs, a + b)
    return power(a**2 + b**2, sympy.S.Half)


def _power(base: Pair, exponent: Pair) -> Pair:
    """The principal value."""
    (a, b), (p, q) = base, exponent
    if q == 0 and p.is_Integer and abs(p) <= _MOST_EXPANDED_POWER:
        n = abs(int(p))
        terms = [(-1) ** (k // 2) * math.comb(n, k) * a ** (n - k) * b**k for k in range(n + 1)]
        whole = sympy.Add(*terms[::2]), sympy.Add(*terms[1::2])
        return whole if p >= 0 else _reciprocal(*whole)
    if q == 0:
        size, angle = power(a**2 + b**2, p / 2), p * _angle(a, b)
        return size * cos(angle), size * sin(angle)
    return _exp(*_product([exponent, _log(a, b)]))


def _angle(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    # Evaluated, SymPy turns `atan2(0, x)` into steps, which it cannot differentiate.
    return atan2(b, a) if a.is_number and b.is_number else sympy.atan2(b, a, evaluate=False)


def _exp(a: sympy.Expr, b: sympy.Expr) -> Pair:
    return exp(a) * cos(b), exp(a) * sin(b)


def _log(a: sympy.Expr, b: sympy.Expr) -> Pair:
    return log(a**2 + b**2) / 2, _angle(a, b)


def _tanh(a: sympy.Expr, b: sympy.Expr) -> Pair:
    """In terms of tanh and sech, which do not overflow."""
    t, s = apply(sympy.tanh, a), apply(sympy.sech, a)
    scale = cos(b) ** 2 + (t * sin(b)) ** 2
    return t / scale, s**2 * sin(b) * cos(b) / scale


def _sech(a: sympy.Expr, b: sympy.Expr) -> Pair:
    c, d = _reciprocal(cos(b), apply(sympy.tanh, a) * sin(b))
    return apply(sympy.sech, a) * c, apply(sympy.sech, a) * d


def _atan(a: sympy.Expr, b: sympy.Expr) -> Pair:
    """(log(1 + iz) - log(1 - iz)) / 2i."""
    (c, d), (e, f) = _log(1 - b, a), _log(1 + b, -a)
    return (d - f) / 2, (e - c) / 2


def _asin(a: sympy.Expr, b: sympy.Expr) -> Pair:
    """-i log(iz + sqrt(1 - z^2))."""
    c, d = _power((1 - a**2 + b**2, -2 * a * b), pair(sympy.S.Half))
    size, angle = _log(c - b, d + a)
    return angle, -size


def _acos(a: sympy.Expr, b: sympy.Expr) -> Pair:
    c, d = _asin(a, b)
    return sympy.pi / 2 - c, -d


_FUNCTIONS: dict[str, Callable[[sympy.Expr, sympy.Expr], Pair]] = {
    "exp": _exp,
    "log": _log,
    "sin": lambda a, b: (sin(a) * cosh(b), cos(a) * sinh(b)),
    "cos": lambda a, b: (cos(a) * cosh(b), -sin(a) * sinh(b)),
    "tan": lambda a, b: _tanh(b, a)[::-1],
    "sinh": lambda a, b: (sinh(a) * cos(b), cosh(a) * sin(b)),
    "cosh": lambda a, b: (cosh(a) * cos(b), sinh(a) * sin(b)),
    "tanh": _tanh,
    "sech": _sech,
    "asin": _asin,
    "acos": _acos,
    "atan": _atan,
}
