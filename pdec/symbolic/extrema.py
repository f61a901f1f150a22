"""`maximum` and `minimum`: over space or, for what is the same everywhere in space, over time."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import sympy

from pdec.geometry import All, Compare, Place
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, not_implemented
from pdec.symbolic import reductions
from pdec.symbolic.complex_values import real
from pdec.symbolic.integrals import placed, space_variables
from pdec.symbolic.jets import Jets
from pdec.symbolic.reductions import Operation, Reduction, reduced
from pdec.symbolic.tensors import Tensor, each

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator

_AXIS_MARGIN = 0.01


def extremum(operation: Operation, evaluator: Evaluator, call: syntax.Call) -> Tensor:
    if len(call.arguments) != 1:
        hint = f"write {operation}(u); for two values, write {operation[:3]}(a, b)"
        raise Refusal(f"'{operation}' takes one expression", hint)
    value, place = placed(evaluator, call.arguments[0])
    return each(partial(_extremum, operation, place, evaluator.scope.jets), value)


def _extremum(operation: Operation, place: Place, jets: Jets, body: sympy.Expr) -> sympy.Expr:
    body = real(body, f"the argument of '{operation}'")
    space, time = space_variables(jets), jets.domain.time
    names = reductions.variables(jets, body)
    if names & set(space):
        reduction = Reduction(operation, body, space, _off_axis(place, body, jets))
    elif time is None or time.name not in names:
        return body
    elif (inner := jets.reductions.get(body)) and inner.operation == operation:
        reduction = Reduction(operation, inner.body, (*inner.bound, time.name), inner.place)
    else:
        reduction = Reduction(operation, body, (time.name,), Place())
    if any(r.operation != "integral" for r in reductions.within(jets, reduction.body).values()):
        hint = f"for the {operation} over space and time, write {operation}({operation}(u))"
        raise not_implemented("this way of nesting extrema", hint=hint)
    return reduced(reduction, jets)


def _off_axis(place: Place, body: sympy.Expr, jets: Jets) -> Place:
    """Near the axis, `u_r/r` magnifies a model's error without bound, while its truth is flat."""
    radius = next((axis for axis in jets.domain.space if axis.name == jets.radius), None)
    if radius is None or radius.low > radius.tolerance or radius.name in dict(place.fixed):
        return place
    if not any(str(p.base) == radius.name and p.exp.is_negative for p in body.atoms(sympy.Pow)):
        return place
    away = Compare(radius.name, ">=", _AXIS_MARGIN * radius.high)
    return replace(place, where=All((place.where, away)) if place.where else away)
