"""An integral's range: where it is split, and that fields exist all along it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import sympy

from pdec.geometry import All, Compare, Domain, Formula, Place
from pdec.geometry.formula import Array, evaluate
from pdec.geometry.sampling import dimension, sample
from pdec.language.diagnostics import Refusal, not_implemented
from pdec.symbolic import reductions
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.formulas import formula
from pdec.symbolic.reductions import Reduction
from pdec.symbolic.scope import Scope

MOST_SPLITS = 4
MOST_PORTIONS = 16
_POINTS = 256


def stretches(reduction: Reduction, scope: Scope) -> list[tuple[sympy.Expr, ...]]:
    """Limits between which the integrand is smooth, as `abs(x - s)` is on each side of `x`."""
    dummy = symbol(reduction.bound[0])
    plain = {*scope.jets.domain.names, *scope.jets.dummies, *scope.values}
    roots: dict[sympy.Expr, None] = {}
    for switch in reductions.switches(reduction.body, kinks=True):
        if switch.has(dummy) and {free.name for free in switch.free_symbols} <= plain:
            roots.update(dict.fromkeys(_roots(switch, dummy)))
    if len(roots) > MOST_SPLITS:
        message = f"an integrand may have {MOST_SPLITS} jumps or kinks at most"
        raise Refusal(message, "write it as a sum of integrals")
    parts = [reduction.limits]
    for root in (root for root in roots if root not in reduction.limits):
        parts = [pair for a, b in parts for pair in pairwise((a, _median(a, root, b), b))]
    return parts


def portions(reduction: Reduction, scope: Scope) -> list[Place]:
    """Parts of an integral's place on which the integrand is smooth."""
    domain, parts = scope.jets.domain, [reduction.place or Place()]
    plain = {*(axis.name for axis in domain.space), *scope.values}
    for switch in reductions.switches(reduction.body, kinks=True):
        read = {free.name for free in switch.free_symbols}
        still = read <= plain and read - scope.values.keys() and not switch.has(sympy.Piecewise)
        if still and len(parts) <= MOST_PORTIONS:
            gap = formula(switch, scope.fix(switch))
            parts = [half for part in parts for half in _halves(domain, part, gap)]
    return parts


def _halves(domain: Domain, place: Place, gap: Formula) -> list[Place]:
    sides = (Compare(gap, "<", 0.0), Compare(gap, ">", 0.0))
    halves = [replace(place, where=All((place.where, s)) if place.where else s) for s in sides]
    whole = dimension(domain, place)
    return halves if all(dimension(domain, half) == whole for half in halves) else [place]


def _roots(switch: sympy.Expr, dummy: sympy.Symbol) -> list[sympy.Expr]:
    if inner := next((p for p in sympy.ordered(switch.atoms(sympy.Abs)) if p.has(dummy)), None):
        branches = (switch.xreplace({inner: sign * inner.args[0]}) for sign in (-1, 1))
        return [root for branch in branches if branch.has(dummy) for root in _roots(branch, dummy)]
    if (slope := switch.diff(dummy)).has(dummy):
        hint = "split the integral there, and write each part's limits"
        raise not_implemented(f"in an integral, a jump or kink where {switch} = 0", hint=hint)
    return [] if slope == 0 else [-switch.xreplace({dummy: sympy.S.Zero}) / slope]


def _median(a: sympy.Expr, b: sympy.Expr, c: sympy.Expr) -> sympy.Expr:
    low, high = sympy.Min(a, c, evaluate=False), sympy.Max(a, c, evaluate=False)
    return sympy.Min(sympy.Max(low, b, evaluate=False), high, evaluate=False)


def check_arguments(expression: sympy.Expr, place: Place, scope: Scope) -> None:
    """A field has no value outside the domain, as `y(s)` for `s = t - 1..t` would need."""
    _check(expression, _columns(place, scope), scope)


def _columns(place: Place, scope: Scope) -> dict[str, Array]:
    domain = scope.jets.domain
    points = sample(domain, place, _POINTS).points
    return domain.columns(points[np.arange(2 * _POINTS) % len(points)])


def _check(expression: sympy.Expr, columns: Mapping[str, Array], scope: Scope) -> None:
    domain = scope.jets.domain

    def at(value: sympy.Expr) -> Array:
        return evaluate(formula(value, scope.values), columns)

    for jet in scope.jets.within(expression).values():
        moved = {**columns, **{name: at(value) for name, value in jet.moves}}
        points = np.stack([moved[name] for name in domain.names], axis=1)
        axes = [axis for axis in domain.axes if axis.name in dict(jet.moves)]
        if axes and not (inside := domain.contains(points)).all():
            where = ", ".join(f"{a.name} = {moved[a.name][inside.argmin()]:.3g}" for a in axes)
            hint = ", ".join(f"{a.name} is in [{a.low:.12g}, {a.high:.12g}]" for a in axes)
            raise Refusal(f"'{jet.field.name}' is taken at {where}, outside the domain", hint)
    for reduction in reductions.within(scope.jets, expression).values():
        if reduction.place is not None:
            nodes = _columns(reduction.place, scope)
            inner = {name: nodes[name] for name in reduction.bound if name in nodes}
            _check(reduction.body, {**columns, **inner}, scope)
        for limit in reduction.limits:
            _check(reduction.body, {**columns, reduction.bound[0]: at(limit)}, scope)
