"""Integrals and extrema, each a symbol in the formulas around it, and what they change with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import sympy

from pdec.geometry import Place
from pdec.language.diagnostics import not_implemented
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.naming import unique

if TYPE_CHECKING:
    from pdec.symbolic.jets import Jets

Operation = Literal["integral", "maximum", "minimum"]


@dataclass(frozen=True)
class Reduction:
    """`body` as the variables in `bound` run over `place`, or one of them over `limits`."""

    operation: Operation
    body: sympy.Expr
    bound: tuple[str, ...]
    place: Place | None = None
    limits: tuple[sympy.Expr, ...] = ()


def reduced(reduction: Reduction, jets: Jets) -> sympy.Expr:
    """The symbol that stands for it."""
    if reduction.body == 0 or (reduction.limits and len(set(reduction.limits)) == 1):
        return sympy.S.Zero
    if reduction not in jets.reduced:
        name = symbol(f"{reduction.operation}.{len(jets.reduced) + 1}")
        jets.reduced[reduction], jets.reductions[name] = name, reduction
    return jets.reduced[reduction]


def within(jets: Jets, *expressions: sympy.Basic) -> dict[sympy.Symbol, Reduction]:
    """The outermost reductions, from the earliest."""
    if not jets.reductions:
        return {}
    free = set().union(*(expression.free_symbols for expression in expressions))
    return {name: reduction for name, reduction in jets.reductions.items() if name in free}


def bodies(jets: Jets, *expressions: sympy.Expr) -> list[sympy.Expr]:
    """The expressions, and the bodies of their reductions to any depth."""
    inner = [reduction.body for reduction in within(jets, *expressions).values()]
    return [*expressions, *(bodies(jets, *inner) if inner else ())]


def variables(jets: Jets, *expressions: sympy.Basic) -> set[str]:
    """The coordinates, dummy variables, constants and unknowns that the values change with."""
    names: set[str] = set()
    for free in set().union(*(expression.free_symbols for expression in expressions)):
        if jet := jets.meanings.get(free):
            names |= set(jet.field.axes) - {axis for axis, _ in jet.moves}
            names |= variables(jets, *(value for _, value in jet.moves))
        elif reduction := jets.reductions.get(free):
            inner = variables(jets, reduction.body) - set(reduction.bound)
            names |= inner | variables(jets, *reduction.limits)
        else:
            names.add(free.name)
    return names


def axes(jets: Jets, *expressions: sympy.Basic) -> tuple[str, ...]:
    """The coordinates that the values change with."""
    names = variables(jets, *expressions)
    return tuple(name for name in jets.domain.names if name in names)


def taken_at(expression: sympy.Expr, values: Mapping[str, sympy.Expr], jets: Jets) -> sympy.Expr:
    """The expression, with its fields and reductions, at other values of some variables."""
    changes = {symbol(name): value for name, value in values.items()}
    for name, jet in jets.within(expression).items():
        arguments = {axis: symbol(axis) for axis in jet.field.axes} | dict(jet.moves)
        moved = ((axis, value.xreplace(changes)) for axis, value in arguments.items())
        moves = tuple((axis, value) for axis, value in moved if value != symbol(axis))
        changes[name] = jets.symbol(replace(jet, moves=moves))
    for name, reduction in within(jets, expression).items():
        changes[name] = reduced(_taken_at(reduction, values, jets), jets)
    return expression.xreplace(changes)


def _taken_at(reduction: Reduction, values: Mapping[str, sympy.Expr], jets: Jets) -> Reduction:
    limits = tuple(taken_at(limit, values, jets) for limit in reduction.limits)
    bound, read = reduction.bound, variables(jets, reduction.body)
    inner = {name: value for name, value in values.items() if name in read - set(bound)}
    brought = variables(jets, *inner.values())
    if brought & set(bound):
        if not limits:
            raise not_implemented("an integral over space, taken at a time that varies in space,")
        fresh = unique(bound[0] + ".", brought | read)
        inner, bound = inner | {bound[0]: symbol(fresh)}, (fresh,)
        jets.dummies.add(fresh)
    return replace(
        reduction, body=taken_at(reduction.body, inner, jets), bound=bound, limits=limits
    )


def switches(expression: sympy.Expr, kinks: bool = False) -> list[sympy.Expr]:
    """Expressions at whose zeros it jumps or, with `kinks`, its slope does."""
    found = [relation.lhs - relation.rhs for relation in expression.atoms(sympy.Rel)]
    found += [part.args[0] for part in expression.atoms(sympy.sign)]
    if kinks:
        found += [part.args[0] for part in expression.atoms(sympy.Abs)]
        rivals = (part.args for part in expression.atoms(sympy.Min, sympy.Max))
        found += [a - b for args in rivals for i, a in enumerate(args) for b in args[:i]]
    return list(sympy.ordered(set(found)))


def leibniz(
    name: sympy.Symbol, axis: str, d: Callable[[sympy.Expr], sympy.Expr], jets: Jets
) -> sympy.Expr:
    """(∫ f ds)' = ∫ f' ds + f(high) high' - f(low) low', where `d` differentiates along `axis`."""
    reduction = jets.reductions[name]
    if axis not in variables(jets, name):
        return sympy.S.Zero
    if reduction.operation != "integral":
        raise not_implemented(f"a derivative of '{reduction.operation}'")
    if axis in variables(jets, *switches(reduction.body)):
        hint = "split the integral at the jump"
        raise not_implemented(
            f"a derivative of an integral whose jump moves with {axis}", hint=hint
        )
    total = reduced(replace(reduction, body=d(reduction.body)), jets)
    for sign, limit in zip((-1, 1), reduction.limits, strict=False):
        if (speed := d(limit)) != 0:
            end = taken_at(reduction.body, {reduction.bound[0]: limit}, jets)
            if end.has(sympy.zoo, sympy.nan):
                hint = "integrate by parts, so that the derivative is inside"
                raise not_implemented("a derivative of an integral that is singular", hint=hint)
            total += sign * speed * end
    return total
