"""`integral` in its forms, and the statements that it turns into constraints."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import sympy

from pdec.geometry import Place
from pdec.geometry.formula import variables
from pdec.geometry.predicates import comparisons
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, Span, not_implemented
from pdec.layout import Field
from pdec.symbolic import reductions
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.complex_values import Complex, by_parts, real, split
from pdec.symbolic.derivatives import expand
from pdec.symbolic.jets import Jets
from pdec.symbolic.model import Statement
from pdec.symbolic.naming import unique
from pdec.symbolic.reductions import Reduction, reduced, taken_at
from pdec.symbolic.scope import Scope
from pdec.symbolic.tensors import Tensor, each, tensor

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator

MOST_NESTING = 3
_FORMS = (
    "write integral(u), integral(u on x = 0), integral(u in REGION) or integral(y(s), s = 0..t)"
)


def integral(evaluator: Evaluator, call: syntax.Call) -> Tensor:
    jets = evaluator.scope.jets
    match call.arguments:
        case (body, syntax.Sweep() as sweep):
            return _over_dummy(evaluator, body, sweep)
        case (argument,):
            if not jets.domain.space:
                hint = "give a variable and its limits, as in integral(y(s), s = 0..1)"
                raise Refusal("there is no space to integrate over", hint)
            value, place = placed(evaluator, argument)
            return each(partial(by_parts, partial(over_place, place=place, jets=jets)), value)
    raise Refusal("'integral' needs an expression, and perhaps a place or a range", _FORMS)


def placed(evaluator: Evaluator, node: syntax.Node) -> tuple[Tensor, Place]:
    """The value of `EXPR [PLACE]`, and a place in space. A time that it fixes is put in."""
    from pdec.symbolic import places  # Places are built on the evaluator, which is built on this.

    jets = evaluator.scope.jets
    place = Place()
    if isinstance(node, syntax.Placed):
        if places.is_rest(node.where):
            raise Refusal("'rest' is for conditions only", "name the sides", node.where.span)
        place = places.place(node.where, evaluator)
        node = node.operand
    space = {axis.name for axis in jets.domain.space}
    for compare in comparisons(place.where) if place.where else ():
        if others := sorted((variables(compare.left) | variables(compare.right)) - space):
            hint = f"give limits, as in integral(u, x = 0..{others[0]})"
            raise not_implemented(f"here, a place that changes with '{others[0]}'", hint=hint)
    moment = {name: sympy.Float(value) for name, value in place.fixed if name not in space}
    value = each(lambda part: taken_at(expand(part, jets), moment, jets), evaluator.value(node))
    if not place.boundary and _reads_normal(jets, *value.flat):
        message = "'normal', 'tangent' and 'dn' have a meaning only on the boundary"
        raise Refusal(message, "give the place inside the brackets, as in (dn(u) on x = 0)")
    return value, replace(place, fixed=tuple(pair for pair in place.fixed if pair[0] in space))


def over_place(body: sympy.Expr, place: Place, jets: Jets) -> sympy.Expr:
    measure = 2 * sympy.pi * symbol(jets.radius) if jets.radius else 1
    return _checked(Reduction("integral", body * measure, space_variables(jets), place), jets)


def space_variables(jets: Jets) -> tuple[str, ...]:
    """What a place in space binds."""
    return tuple(prefix + a.name for prefix in ("", NORMAL_PREFIX) for a in jets.domain.space)


def _over_dummy(evaluator: Evaluator, node: syntax.Node, sweep: syntax.Sweep) -> Tensor:
    """A coordinate may be the variable, as in `integral(u, y = 0..1)`."""
    scope, jets, name = evaluator.scope, evaluator.scope.jets, sweep.variable.text
    ends = (real(evaluator.scalar(end), "a limit") for end in (sweep.low, sweep.high))
    limits = tuple(expand(end, jets) for end in ends)
    allowed = {*jets.domain.names, *jets.dummies, *scope.values}
    if any(free.name not in allowed for limit in limits for free in limit.free_symbols):
        raise Refusal("an integral's limits may hold only coordinates and constants")
    if name in scope.fields:
        raise Refusal(f"'{name}' is a field", "choose another variable", sweep.variable.span)
    outer = reductions.variables(jets, *(p for v in evaluator.bound.values() for p in v.flat))
    taken = {*outer, *scope.declarations, *(free.name for free in jets.meanings)}
    dummy = unique(name + ".", taken) if name in taken or scope.readings(name) else name
    jets.dummies.add(dummy)
    own = name in jets.domain.names and name not in evaluator.bound
    inner = evaluator if own else evaluator.binding({name: tensor(symbol(dummy))})

    def swept(part: sympy.Expr) -> sympy.Expr:
        body = taken_at(expand(part, jets), {name: symbol(dummy)} if own else {}, jets)
        if _reads_normal(jets, body):
            raise not_implemented("the normal in an integral between limits", hint=_FORMS)
        return _checked(Reduction("integral", body, (dummy,), limits=limits), jets)

    return each(partial(by_parts, swept), inner.value(node))


def _reads_normal(jets: Jets, *expressions: sympy.Expr) -> bool:
    return any(name.startswith(NORMAL_PREFIX) for name in reductions.variables(jets, *expressions))


def _checked(reduction: Reduction, jets: Jets) -> sympy.Expr:
    if isinstance(body := split(reduction.body, jets), Complex):
        return by_parts(lambda part: _checked(replace(reduction, body=part), jets), body)
    level = [reduction.body]
    for _ in range(MOST_NESTING):
        inner = reductions.within(jets, *level).values()
        if extremum := next((r.operation for r in inner if r.operation != "integral"), None):
            raise not_implemented(f"'{extremum}' inside an integral")
        if not (level := [r.body for r in inner]):
            return reduced(reduction, jets)
    raise Refusal(f"integrals may be nested {MOST_NESTING} deep at most")


def constrained(statement: Statement, jets: Jets) -> Statement:
    """A statement that its integrals leave no function of the domain is a constraint."""
    sides = (*statement.left, *statement.right)
    if not reductions.within(jets, *sides) or jets.within(*sides):
        return statement
    place, space = statement.place, {axis.name for axis in jets.domain.space}
    # With time alone, a statement that still changes with it is an integral equation.
    time = {axis.name for axis in jets.domain.axes if axis.kind == "time"} - set(dict(place.fixed))
    if reductions.variables(jets, *sides) & (space or time):
        return statement
    fixed = tuple(pair for pair in place.fixed if pair[0] not in space)
    if place.where or len(fixed) < len(place.fixed) or (place.boundary and not fixed):
        hint = "put the place inside the brackets, as in integral(u on x = 0) = 1"
        raise Refusal("this is the same everywhere in space, so it takes no such place", hint)
    return replace(statement, kind="constraint", place=Place(fixed=fixed))


def zero_mean(field: Field, scope: Scope, span: Span) -> Statement:
    """The gauge that gives the field zero mean over space, at each time and parameter."""
    mean = over_place(scope.jets.value(field), Place(), scope.jets)
    return Statement(span, f"mean_{field.name}", "gauge", Place(), (mean,), (sympy.S.Zero,))
