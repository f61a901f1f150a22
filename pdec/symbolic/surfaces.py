"""The surfaces across which equations switch, and what a formula is on either side of one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from pdec.geometry import All, Compare, Formula, Inside, Not, Place, Predicate, Sample
from pdec.geometry.formula import Array, Mask, evaluate
from pdec.geometry.interfaces import beside, zeros
from pdec.geometry.predicates import AnyOf, holds
from pdec.geometry.sampling import sample
from pdec.language.diagnostics import Refusal, not_implemented
from pdec.symbolic.arithmetic import piecewise, symbol
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.formulas import formula, predicate
from pdec.symbolic.membership import membership
from pdec.symbolic.scope import Scope

MOST_SURFACES = 200
_MARKS = 2**15
_POINTS = 512
_OPERATIONS = {
    "add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "abs": sympy.Abs, "min": sympy.Min,
    "max": sympy.Max,
}  # fmt: skip


@dataclass(frozen=True)
class Surface:
    """A whole plane or level set. Side +1 is the one that its normal points to."""

    scope: Scope
    place: Place

    @cached_property
    def sample(self) -> Sample:
        return sample(self.scope.jets.domain, self.place, _POINTS)

    @cached_property
    def normal(self) -> dict[str, sympy.Expr]:
        """The components that are not zero."""
        if self.place.fixed:
            return {self.place.fixed[0][0]: sympy.S.One}
        assert self.sample.normals is not None
        axes = zip(self.scope.jets.domain.space, self.sample.normals.T, strict=True)
        return {axis.name: symbol(NORMAL_PREFIX + axis.name) for axis, n in axes if n.any()}

    @cached_property
    def seam(self) -> dict[sympy.Expr, sympy.Expr]:
        """Behind the start of a periodic axis lies its end."""
        axes = (a for a in self.scope.jets.domain.axes if (a.name, a.low) in self.place.fixed)
        return {symbol(axis.name): sympy.Float(axis.high) for axis in axes}

    def truths(self, condition: Any, side: int) -> Mask:
        domain = self.scope.jets.domain
        points = beside(domain, self.sample.points, self.sample.normals, side)
        return holds(predicate(condition, self.scope.fix(condition)), domain, points)

    def crosses(self, relation: Any) -> bool:
        return bool((self.truths(relation, 1) != self.truths(relation, -1)).mean() > 0.02)

    def limit(self, expression: Any, side: int) -> Any:
        """With every comparison that turns on the surface decided. Fields stay as they are."""
        expression = with_branches(expression, self.scope)
        decided = {}
        for relation in expression.atoms(sympy.Rel):
            if not is_placed(relation, self.scope):
                continue
            along = self.place.fixed and axes_of(relation, self.scope) == self.normal.keys()
            if along or (not self.seam and self.crosses(relation)):
                share = self.truths(relation, side).mean()
                if 0.02 < share < 0.98:
                    raise not_implemented("a pair of curved interfaces that coincide in part")
                decided[relation] = sympy.true if share > 0.5 else sympy.false
        found = expression.xreplace(decided)
        return found.xreplace(self.seam) if side < 0 else found


def axes_of(expression: Any, scope: Scope) -> set[str]:
    return {free.name for free in expression.free_symbols} & set(scope.jets.domain.names)


def is_placed(expression: Any, scope: Scope) -> bool:
    """Whether it depends on coordinates, and on nothing else but constants."""
    names = {free.name for free in expression.free_symbols} - scope.values.keys()
    return bool(names) and names <= set(scope.jets.domain.names)


def with_branches(expression: Any, scope: Scope) -> Any:
    """With `sign` of the coordinates written as a choice."""
    return expression.xreplace(
        {
            sign: piecewise((1, sympy.Gt(sign.args[0], 0, evaluate=False)), (-1, True))
            for sign in expression.atoms(sympy.sign)
            if is_placed(sign, scope)
        }
    )


def surfaces(conditions: Sequence[Any], scope: Scope) -> list[Surface]:
    """Each surface on which a comparison turns, once, and the seams of periodic axes."""
    found: list[Surface] = []
    relations = sympy.ordered({r for condition in conditions for r in condition.atoms(sympy.Rel)})
    for relation in sorted(relations, key=lambda own: len(axes_of(own, scope))):
        for place in _places(relation, scope):
            if any(_is_same(place, relation, other) for other in found):
                continue
            if len((surface := Surface(scope, place)).sample.points):
                found.append(surface)
            if len(found) > MOST_SURFACES:
                raise Refusal(f"the equations switch on more than {MOST_SURFACES} surfaces")
    return found


def _places(relation: Any, scope: Scope) -> Iterator[Place]:
    domain, names = scope.jets.domain, axes_of(relation, scope)
    level = formula(relation.lhs - relation.rhs, scope.fix(relation))
    if len(names) > 1:
        yield Place(across=level)
    for column, axis in enumerate(domain.axes):
        if axis.name in names and axis.periodic:
            yield Place(fixed=((axis.name, axis.low),), across=axis.name)
        if names == {axis.name}:
            marks = np.linspace(axis.low + axis.tolerance, axis.high - axis.tolerance, _MARKS)
            _, roots = zeros(domain, level, np.zeros((1, len(domain.axes))), column, marks)
            for root in roots[:, column].tolist():
                yield Place(fixed=((axis.name, _rounded(root, axis.extent)),), across=axis.name)


def _rounded(root: float, extent: float) -> float:
    """Without the last digit's noise from bisection."""
    return round(root, 14 - math.ceil(math.log10(max(abs(root), extent)))) + 0.0


def _is_same(place: Place, relation: Any, other: Surface) -> bool:
    if not place.fixed:
        return not other.place.fixed and other.crosses(relation)
    (name, value), domain = place.fixed[0], other.scope.jets.domain
    gap = abs(dict(other.place.fixed).get(name, math.inf) - value)
    return gap <= 1e-3 * domain.axes[domain.index(name)].tolerance


def within(surface: Surface, condition: Any) -> Place:
    where = predicate(condition, surface.scope.fix(condition))
    return surface.place if condition is sympy.true else replace(surface.place, where=where)


def values_on(surface: Surface, expression: sympy.Expr) -> Array:
    columns = surface.scope.jets.domain.columns(surface.sample.points)
    return evaluate(formula(expression, surface.scope.values), columns)


def condition_of(where: Predicate | None, scope: Scope) -> Any:
    """A part of the domain as comparisons of the coordinates."""
    match where:
        case Compare(left, relation, right):
            return sympy.Rel(_expression(left), _expression(right), relation, evaluate=False)
        case Inside(region):
            return membership(region, [symbol(axis.name) for axis in scope.jets.domain.space])
        case Not(part):
            return sympy.Not(condition_of(part, scope))
        case All(parts) | AnyOf(parts):
            connective = sympy.And if isinstance(where, All) else sympy.Or
            return connective(*(condition_of(part, scope) for part in parts))
    return sympy.true


def _expression(value: Formula) -> sympy.Expr:
    if not isinstance(value, tuple):
        return symbol(value) if isinstance(value, str) else sympy.Float(value)
    operation = _OPERATIONS.get(value[0]) or getattr(sympy, value[0])
    return operation(*map(_expression, value[1:]), evaluate=False)
