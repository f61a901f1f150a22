"""Equations and conditions, each with its place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from pdec.geometry import Place
from pdec.geometry.formula import evaluate
from pdec.geometry.sampling import sample
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal
from pdec.layout.records import TermKind
from pdec.symbolic import places, tensors
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.complex_fields import real_sides
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.formulas import formula
from pdec.symbolic.integrals import constrained
from pdec.symbolic.jets import Jet
from pdec.symbolic.model import Statement
from pdec.symbolic.reductions import axes
from pdec.symbolic.scope import Scope

_CHECKED_POINTS = 4096


def read_equations(
    nodes: Sequence[syntax.Equation], evaluator: Evaluator, errors: Errors
) -> tuple[Statement, ...]:
    statements: list[Statement] = []
    for node in chain.from_iterable(map(places.alternatives, nodes)):
        with errors.gathering(node.span):
            statement = _statement(node, evaluator, errors)
            statements.append(constrained(statement, evaluator.scope.jets))
    scope = evaluator.scope
    named = [p for s in statements if not s.rest for p in _named_places(s, scope)]
    for index, statement in enumerate(statements):
        if statement.rest:
            with errors.gathering(statement.span):
                statements[index] = replace(statement, place=places.rest(scope.jets.domain, named))
    return tuple(statements)


def _statement(node: syntax.Equation, evaluator: Evaluator, errors: Errors) -> Statement:
    scope = evaluator.scope
    # Each part reports its own error, before the first of them ends the statement.
    values: list[tensors.Tensor] = []
    fault = None
    for side in (node.left, node.right):
        try:
            values.append(evaluator.value(side))
        except Refusal as refusal:
            errors.add(fault := refusal, side.span)
    place = places.place(node.where, evaluator) if node.where else Place()
    if fault:
        raise fault
    sides = tensors.alike(values, "the two sides")
    left, right = real_sides(sides[0], sides[1], scope)
    jets = scope.jets.within(*left, *right).values()
    integrals = set().union(*(p.free_symbols for p in (*left, *right))) & set(scope.jets.reductions)
    swept = axes(scope.jets, *integrals)
    if node.where is None and (fixed := _fixed_by_arguments(jets, swept, scope)):
        place = places.section(scope.jets.domain, fixed)
    for jet in jets:
        if jet.moves:
            _check_arguments(jet, place, scope)
    free = (symbol.name for part in (*left, *right) for symbol in part.free_symbols)
    if not place.boundary and any(name.startswith(NORMAL_PREFIX) for name in free):
        message = "'normal', 'tangent' and 'dn' have a meaning only on the boundary"
        raise Refusal(message, "give the place, as in 'on boundary' or 'on x = 0'")
    inside = node.where.keyword == "in" if node.where else place == Place()
    kind: TermKind = "equation" if inside else "condition"
    return Statement(node.span, node.label, kind, place, left, right, places.is_rest(node.where))


def _numbers(jet: Jet, scope: Scope) -> dict[str, float]:
    """The arguments that are constants."""
    moves = {axis: formula(value, scope.fix(value)) for axis, value in jet.moves}
    return {axis: value for axis, value in moves.items() if isinstance(value, float)}


def _fixed_by_arguments(
    jets: Iterable[Jet], swept: Iterable[str], scope: Scope
) -> dict[str, float]:
    """In `u(0, t) = u(1, t)` no field varies with `x`, so it holds at the first value alone."""
    fixed: dict[str, float] = {}
    varying = set(swept)
    for jet in jets:
        numbers = _numbers(jet, scope)
        fixed = numbers | fixed
        varying.update(axis for axis in jet.field.axes if axis not in numbers)
        varying.update(free.name for _, value in jet.moves for free in value.free_symbols)
    return {axis: value for axis, value in fixed.items() if axis not in varying}


def _check_arguments(jet: Jet, place: Place, scope: Scope) -> None:
    """A field has no value outside the domain, as `y(t - 1)` would need at the start."""
    domain = scope.jets.domain
    points = sample(domain, place, _CHECKED_POINTS).points
    for name, value in jet.moves:
        axis = domain.axes[domain.index(name)]
        moved = evaluate(formula(value, scope.values), domain.columns(points))
        if not np.all((moved >= axis.low - axis.tolerance) & (moved <= axis.high + axis.tolerance)):
            message = f"'{jet.field.name}' is taken at {name} = {value}, outside the domain"
            raise Refusal(message, f"{name} is in [{axis.low:.12g}, {axis.high:.12g}]")


def _named_places(statement: Statement, scope: Scope) -> list[Place]:
    """A tie between two sides names both."""
    named = [statement.place]
    if statement.place.fixed:
        for jet in scope.jets.within(*statement.left, *statement.right).values():
            fixed = dict(statement.place.fixed) | _numbers(jet, scope)
            named.append(
                Place(statement.place.boundary, statement.place.where, tuple(fixed.items()))
            )
    return named
