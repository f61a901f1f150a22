"""Materials, and the statements that hold between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from pdec.geometry import Predicate
from pdec.geometry.sampling import dimension
from pdec.language.diagnostics import Errors, Refusal, Span, not_implemented
from pdec.symbolic.arithmetic import parts
from pdec.symbolic.derivatives import Delta, Partial, expand, without_deltas
from pdec.symbolic.formulas import predicate
from pdec.symbolic.model import Statement
from pdec.symbolic.scope import Scope
from pdec.symbolic.surfaces import (
    MOST_SURFACES,
    Surface,
    axes_of,
    condition_of,
    is_placed,
    surfaces,
    with_branches,
    within,
)
from pdec.symbolic.transmission import Transmission

_OUTSIDE = (
    "a coefficient jumps outside the derivative, so the slope is kept continuous, not the flux"
)
_INSIDE = "for a flux that is conserved, write it like div(k*grad(T))"


def with_interfaces(
    statements: Sequence[Statement], scope: Scope, errors: Errors
) -> tuple[list[Statement], tuple[Predicate, ...]]:
    """The statements, with interface conditions in place of deltas; and the layout's jumps."""
    equations = [statement for statement in statements if statement.kind == "equation"]
    switches: dict[Any, Statement] = {}
    for equation in equations:
        with errors.gathering(equation.span):
            switches = dict.fromkeys(_switches(equation, scope), equation) | switches
    for statement in statements:
        if statement.kind != "equation" and not statement.place.boundary:
            with errors.gathering(statement.span):
                _refuse_hidden_deltas(statement, scope)
    regular = [_regular(s) if s.kind == "equation" else s for s in statements]
    conditions = list(sympy.ordered(switches))
    used: dict[Any, None] = {}
    if conditions and not errors.found:
        with errors.gathering(switches[conditions[0]].span):
            for surface in surfaces(conditions, scope):
                turns = {c: turn for c in conditions if (turn := _turn(c, surface)) is not None}
                if turns:
                    used |= dict.fromkeys(turns)
                    span = min(switches[condition].span for condition in turns)
                    doubt = partial(errors.warn, Refusal(_OUTSIDE, _INSIDE), span)
                    regular += _joints(surface, sympy.Or(*turns.values()), equations, span, doubt)
    return regular, tuple(predicate(condition, scope.values) for condition in used)


def _refuse_hidden_deltas(condition: Statement, scope: Scope) -> None:
    for part in sympy.Tuple(*condition.residuals).atoms(Partial):
        inner = expand(part.args[0], scope.jets)
        jumps = any(choice.has(part.args[1]) for choice in _choices(inner, scope))
        if jumps and not scope.jets.within(inner):
            raise not_implemented("a derivative of given values that jump", hint="write it out")


def _regular(equation: Statement) -> Statement:
    left, right = (tuple(map(without_deltas, side)) for side in (equation.left, equation.right))
    return replace(equation, left=left, right=right)


def _switches(equation: Statement, scope: Scope) -> Iterator[Any]:
    """The conditions across which the equation's solution is not smooth."""
    yield from _spatial(condition_of(equation.place.where, scope), scope)
    for residual in equation.residuals:
        pieces = list(parts(residual))
        if not any(isinstance(part, _SWITCHING) for part in pieces):
            continue
        if sum(isinstance(part, Delta) for part in pieces) > MOST_SURFACES:
            raise Refusal(f"an equation may have at most {MOST_SURFACES} deltas")
        _require_linear(residual)
        for condition in _choices(expand(without_deltas(residual), scope.jets), scope):
            yield from _spatial(condition, scope)
        for part in pieces:
            if isinstance(part, Delta):
                yield _of_delta(part, scope)
            elif isinstance(part, Partial):
                yield from _differentiated(part, scope)


_SWITCHING = (sympy.Piecewise, sympy.sign, sympy.Abs, sympy.Min, sympy.Max, Delta)


def _choices(expression: sympy.Expr, scope: Scope) -> list[Any]:
    choices = with_branches(expression, scope).atoms(sympy.Piecewise)
    return [condition for choice in choices for _, condition in choice.args]


def _is_spatial(condition: Any, scope: Scope) -> bool:
    space = {axis.name for axis in scope.jets.domain.space}
    return is_placed(condition, scope) and axes_of(condition, scope) <= space


def _is_instant(condition: Any, scope: Scope) -> bool:
    time = scope.jets.domain.time
    return bool(time and is_placed(condition, scope) and axes_of(condition, scope) == {time.name})


def _spatial(condition: Any, scope: Scope) -> Iterator[Any]:
    """The largest parts of the condition that speak of space alone."""
    if _is_spatial(condition, scope):
        yield condition
    elif not condition.is_Relational:
        for part in condition.args:
            yield from _spatial(part, scope)


def _differentiated(part: Partial, scope: Scope) -> Iterator[Any]:
    """A switch in time counts only under a derivative in time."""
    for condition in _choices(expand(part.args[0], scope.jets), scope):
        for relation in condition.atoms(sympy.Rel):
            if _is_instant(relation, scope) and part.args[1] in relation.free_symbols:
                yield relation


def _of_delta(delta: Delta, scope: Scope) -> Any:
    condition = sympy.Gt(delta.args[0], 0, evaluate=False)
    if not (_is_spatial(condition, scope) or _is_instant(condition, scope)):
        hint = "its place must be fixed in space, or be one moment"
        raise not_implemented("a 'delta' that moves, or whose place is to be found", hint=hint)
    if not any(not s.seam and s.crosses(condition) for s in surfaces([condition], scope)):
        hint = "write a load on the boundary as a condition, and a point source as a narrow bump"
        raise Refusal("the argument of 'delta' does not change sign inside the domain", hint)
    return condition


def _require_linear(part: sympy.Basic) -> None:
    loaded = [argument for argument in part.args if argument.has(Delta)]
    if part.is_Mul and len(loaded) > 1:
        raise not_implemented("a product of deltas", hint="write a point source as a narrow bump")
    if isinstance(part, Partial) and loaded:
        raise not_implemented("a derivative of 'delta'")
    if loaded and not (part.is_Add or part.is_Mul or isinstance(part, sympy.Piecewise)):
        raise Refusal("a power or a function of 'delta' has no meaning")
    for argument in loaded:
        _require_linear(argument.args[0] if isinstance(part, sympy.Piecewise) else argument)


def _turn(condition: Any, surface: Surface) -> Any:
    """Where on the surface the condition differs between the sides, if anywhere."""
    if not (surface.seam or any(map(surface.crosses, condition.atoms(sympy.Rel)))):
        return None
    ahead, behind = surface.limit(condition, 1), surface.limit(condition, -1)
    turn = (ahead & ~behind) | (behind & ~ahead)
    occupied = ahead != behind and dimension(surface.scope.jets.domain, within(surface, turn)) >= 0
    return turn if occupied else None


def _joints(
    surface: Surface,
    turn: Any,
    equations: Sequence[Statement],
    span: Span,
    doubt: Callable[[], None],
) -> Iterator[Statement]:
    """One statement for each stretch of the surface with the same equations on its sides."""
    scope = surface.scope
    wheres = [condition_of(equation.place.where, scope) for equation in equations]
    points = Surface(scope, within(surface, turn))
    truths = np.array([[points.truths(where, side) for side in (1, -1)] for where in wheres])
    for pattern in np.unique(truths.transpose(2, 0, 1), axis=0).tolist():
        stretch = turn
        held: dict[tuple[bool, ...], list[sympy.Expr]] = {}
        for equation, where, sides in zip(equations, wheres, pattern, strict=True):
            held.setdefault(tuple(sides), []).extend(equation.residuals)
            for side, true in zip((1, -1), sides, strict=True):
                stretch &= surface.limit(where if true else ~where, side)
        groups = (held.get(key, []) for key in ((True, True), (True, False), (False, True)))
        found = tuple(Transmission(surface, doubt).conditions(*groups))
        place = within(surface, stretch)
        if found and dimension(scope.jets.domain, place) >= 0:
            yield Statement(span, None, "interface", place, found, (sympy.S.Zero,) * len(found))
