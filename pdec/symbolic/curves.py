"""`let f(t) = table("load.csv")`: a function that the generated module reads from a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from os.path import isfile
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import sympy

from pdec.errors import InputError
from pdec.geometry import Domain, Place
from pdec.geometry.formula import Array, evaluate
from pdec.geometry.sampling import sample
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, Span, located
from pdec.symbolic.arithmetic import parts
from pdec.symbolic.complex_values import real
from pdec.symbolic.derivatives import expand
from pdec.symbolic.formulas import formula, number
from pdec.symbolic.tensors import Tensor, each
from pdec.tables.curves import Cubics, read_curve

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator
    from pdec.symbolic.scope import Scope

_MOST_ORDER = 2
_CHECKED_POINTS = 4096


@dataclass(frozen=True, eq=False)
class Curve:
    """The file's columns are named `argument` and `name`."""

    name: str
    argument: str
    path: str
    cubics: Cubics
    span: Span


class Interpolated(sympy.Function):
    """A curve or one of its derivatives. Each has a subclass of its own."""

    nargs = 1
    is_real = True
    is_number = False
    curve: ClassVar[Curve]
    order: ClassVar[int]

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        if self.order == _MOST_ORDER:
            message = f"'{self.curve.name}' is a table, which has {_MOST_ORDER} derivatives at most"
            raise Refusal(message, "give the derivative a table of its own")
        return _function(self.curve, self.order + 1)(*self.args)


@cache
def _function(curve: Curve, order: int) -> type[Interpolated]:
    return type(curve.name + "'" * order + "()", (Interpolated,), {"curve": curve, "order": order})


def table(evaluator: Evaluator, call: syntax.Call) -> Tensor:
    scope = evaluator.scope
    curve = _curve(call, scope)

    def taken(argument: sympy.Expr) -> sympy.Expr:
        argument = expand(real(argument, f"the argument of '{curve.name}'"), scope.jets)
        return folded(_function(curve, 0)(argument), scope)

    return each(taken, evaluator.bound[curve.argument])


def folded(expression: sympy.Expr, scope: Scope) -> sympy.Expr:
    """A table at a constant is a number, so it may stand in a bound or a `const`."""

    def value(use: Interpolated) -> sympy.Expr:
        if any(free.name not in scope.values for free in use.free_symbols):
            return use
        _require_covered(use.curve, np.array([x := number(use.args[0], scope.fix(use))]))
        return sympy.Float(float(use.curve.cubics.at(x, use.order)))

    return expression.replace(lambda part: isinstance(part, Interpolated), value)


def _curve(call: syntax.Call, scope: Scope) -> Curve:
    lets = (node for node in scope.declarations.values() if isinstance(node, syntax.Let))
    let = next((node for node in lets if _within(call.span, node.value.span)), None)
    match let, call.arguments:
        case syntax.Let(name=name, parameters=(argument,)), (syntax.String() as path,):
            if name.text not in scope.curves:
                with located(path.span):
                    cubics = _read(path.text, argument.text, name.text, scope)
                scope.curves[name.text] = Curve(
                    name.text, argument.text, path.text, cubics, call.span
                )
            if scope.curves[name.text].span != call.span:
                raise Refusal("a function can hold one table only", "give each a 'let' of its own")
            return scope.curves[name.text]
    hint = 'write let f(t) = table("load.csv"), for a file with the columns t and f'
    raise Refusal("a table is a named function of one argument", hint)


def _within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _read(path: str, argument: str, name: str, scope: Scope) -> Cubics:
    if not isfile(scope.folder / path):
        raise Refusal(f"there is no file {scope.folder / path}", "paths are relative to the spec")
    try:
        return read_curve(scope.folder / path, argument, name)
    except InputError as error:
        raise Refusal(str(error)) from None


def curves_in(formulas: Iterable[sympy.Expr]) -> list[Curve]:
    found = {part.curve for f in formulas for part in parts(f) if isinstance(part, Interpolated)}
    return sorted(found, key=lambda curve: curve.span.start)


def check_ranges(formulas: Iterable[sympy.Expr], place: Place, scope: Scope) -> None:
    """Each table must cover the place. An argument that is solved for is known only later."""
    domain = scope.jets.domain
    given = {*scope.values, *domain.names}
    uses = (use for f in formulas for use in _uses(f, sympy.true)) if scope.curves else ()
    for use, when in dict.fromkeys(uses):
        if any(free.name not in given for free in (*use.free_symbols, *when.free_symbols)):
            continue
        points = _points(domain, place)
        columns = domain.columns(points)
        try:
            values = evaluate(formula(use.args[0], scope.fix(use)), columns)
            taken = _holds(when, scope.fix(when), columns)
        except Refusal:  # A table of a table: this too is left until the solution is known.
            continue
        _require_covered(use.curve, values[np.broadcast_to(taken, len(points))])


def _uses(part: sympy.Basic, when: sympy.Basic) -> Iterator[tuple[Interpolated, sympy.Basic]]:
    """Each table, and the condition under which its branch is taken."""
    if isinstance(part, Interpolated):
        yield part, when
    if isinstance(part, sympy.Piecewise):
        for value, condition in part.args:
            yield from _uses(value, when & condition)
            when &= ~condition
    else:
        for argument in part.args:
            yield from _uses(argument, when)


def _holds(when: sympy.Basic, values: dict[str, float], columns: dict[str, Array]) -> np.ndarray:
    if when.is_Relational:
        gap = evaluate(formula(when.lhs - when.rhs, values), columns)
        truths = [bool(when.func(sign, 0)) for sign in (-1, 0, 1)]
        return np.select([gap < 0, gap == 0, gap > 0], truths, False)
    if not when.args:
        return np.array(bool(when))
    operands = np.broadcast_arrays(*(_holds(part, values, columns) for part in when.args))
    if isinstance(when, sympy.Not):
        return ~operands[0]
    return np.all(operands, axis=0) if isinstance(when, sympy.And) else np.any(operands, axis=0)


def _points(domain: Domain, place: Place) -> Array:
    """Points of the place, some of them moved to the ends of the axes that it spans."""
    rng = np.random.default_rng(0)
    points = sample(domain, place, _CHECKED_POINTS, rng).points.copy()
    shaped = place.boundary or domain.region is not None
    for column, axis in enumerate(domain.axes) if place.where is None else ():
        if axis.name not in dict(place.fixed) and not (shaped and axis.kind == "space"):
            moved = rng.random(len(points)) < 0.5
            points[moved, column] = rng.choice([axis.low, axis.high], moved.sum())
    return points


def _require_covered(curve: Curve, arguments: Array) -> None:
    if len(arguments) and (missing := curve.cubics.shortfall(arguments.min(), arguments.max())):
        hint = f"extend {curve.path}, or say what holds beyond it with 'if', 'min' or 'max'"
        raise Refusal(f"'{curve.name}' {missing}", hint)
