"""Where a statement holds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy

from pdec.geometry import All, AnyOf, Compare, Domain, Inside, Not, OnEdge, Place, Predicate
from pdec.geometry.predicates import comparisons
from pdec.geometry.sampling import dimension, measure
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, located, not_implemented
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.formulas import predicate
from pdec.symbolic.regions import inside_argument, is_region, region

BOUNDARY = Place(boundary=True)


def is_rest(where: syntax.Where | None) -> bool:
    return where is not None and where.keyword == "on" and _is_word(where.condition, "rest")


def alternatives(node: syntax.Equation) -> list[syntax.Equation]:
    """A place has one value for each fixed coordinate, so `at A or B` is two statements."""
    match node.where:
        case syntax.Where(span, "at", syntax.Logic(operator="or", operands=operands)):
            return [replace(node, where=syntax.Where(span, "at", part)) for part in operands]
    return [node]


def place(where: syntax.Where, evaluator: Evaluator) -> Place:
    """`on rest` gives the whole boundary, which `rest` cuts down once all places are known."""
    domain = evaluator.scope.jets.domain
    with located(where.span):
        nodes = list(_conjuncts(where.condition))
        if where.keyword == "on":
            nodes = [] if is_rest(where) else [n for n in nodes if not _is_word(n, "boundary")]
        if any(_is_word(node, "boundary") or _is_word(node, "rest") for node in nodes):
            raise Refusal("this is not a place", "write 'on boundary', or 'on rest' alone")
        shaped = [node for node in nodes if _names_region(node, evaluator)]
        plain = [_fixed(node, evaluator) for node in nodes if node not in shaped]
        conditions = [part for condition in plain for part in sympy.And.make_args(condition)]
        parts = [_of_regions(node, where.keyword, evaluator) for node in shaped]
        parts += [predicate(c, evaluator.scope.fix(c)) for c in sympy.ordered(conditions)]
        return _BY_KEYWORD[where.keyword](domain, parts)


def _fixed(node: syntax.Node, evaluator: Evaluator) -> sympy.Basic:
    condition = evaluator.condition(node)
    if evaluator.scope.jets.within(condition):
        hint = "choose within the equation, as in (A if u > 0 else B)"
        raise not_implemented("a place that depends on a field", node.span, hint)
    return condition


def _names_region(node: syntax.Node, evaluator: Evaluator) -> bool:
    if isinstance(node, syntax.Logic):
        return any(_names_region(operand, evaluator) for operand in node.operands)
    return is_region(node, evaluator) or inside_argument(node, evaluator) is not None


def _of_regions(node: syntax.Node, keyword: str, evaluator: Evaluator) -> Predicate:
    """After `on`, a region stands for its edge."""
    if isinstance(node, syntax.Logic):
        parts = tuple(_of_regions(operand, keyword, evaluator) for operand in node.operands)
        if node.operator == "not":
            return Not(parts[0])
        return All(parts) if node.operator == "and" else AnyOf(parts)
    if is_region(node, evaluator):
        named = region(node, evaluator, len(evaluator.scope.jets.domain.space))
        return OnEdge(named) if keyword == "on" else Inside(named)
    if (argument := inside_argument(node, evaluator)) is not None:
        return Inside(argument)
    condition = _fixed(node, evaluator)
    return predicate(condition, evaluator.scope.fix(condition))


def _on(domain: Domain, parts: Sequence[Predicate]) -> Place:
    found = Place(boundary=True, where=_all(parts))
    if dimension(domain, BOUNDARY) < 0:
        raise Refusal("this domain has no boundary in space", "write 'at', as in at t = 0")
    if dimension(domain, found) < dimension(domain, BOUNDARY):
        hint = "for a slice, a point, a moment or a periodic side, write 'at' in place of 'on'"
        raise Refusal(f"this is no piece of the boundary of {_bounds(domain)}", hint)
    return found


def _in(domain: Domain, parts: Sequence[Predicate]) -> Place:
    if _has_equality(parts):
        raise Refusal("'=' gives a slice, not a part of the domain", "write 'at' or 'on'")
    return _occupied(domain, Place(where=_all(parts)))


def _at(domain: Domain, parts: Sequence[Predicate]) -> Place:
    fixed: dict[str, float] = {}
    others = []
    for part in parts:
        match part:
            case Compare(str(name), "=", float(value)) | Compare(float(value), "=", str(name)) if (
                name not in fixed
            ):
                fixed[name] = value
            case _:
                others.append(part)
    if _has_equality(others):
        hint = "give each coordinate one value, as in 'at x = 0 and t = 1 or x = 1 and t = 1'"
        raise not_implemented("this kind of slice", hint=hint)
    if not fixed:
        raise Refusal("'at' needs a slice or a point, such as x = 0", "for a part, write 'in'")
    return section(domain, fixed, _all(others))


def _has_equality(parts: Sequence[Predicate]) -> bool:
    return any(compare.relation == "=" for compare in comparisons(All(tuple(parts))))


_BY_KEYWORD = {"on": _on, "in": _in, "at": _at}


def section(domain: Domain, fixed: Mapping[str, float], where: Predicate | None = None) -> Place:
    """A slice or a point. One that lies within a side is boundary, so it has a normal."""
    ordered = tuple((name, fixed[name]) for name in domain.names if name in fixed)
    inside = _occupied(domain, Place(False, where, ordered))
    side = Place(True, where, ordered)
    ends = [
        axis
        for axis in domain.space
        if axis.name in fixed
        and min(fixed[axis.name] - axis.low, axis.high - fixed[axis.name]) <= axis.tolerance
    ]
    on_side = len(ends) <= 1 and dimension(domain, side) == dimension(domain, inside)
    if on_side and domain.region is not None:
        # A slice may run along a side for part of its way only.
        on_side = math.isclose(measure(domain, side), measure(domain, inside), rel_tol=1e-3)
    return side if on_side else inside


def rest(domain: Domain, named: Sequence[Place]) -> Place:
    """The boundary without the pieces of it among the named places."""
    whole = dimension(domain, BOUNDARY)
    pieces = [piece for piece in named if piece.boundary and dimension(domain, piece) == whole]
    conditions = tuple(dict.fromkeys(map(_condition, pieces)))
    found = Place(boundary=True, where=Not(AnyOf(conditions)) if conditions else None)
    if dimension(domain, found) < whole:
        raise Refusal("'rest' has no points: other conditions name the whole boundary")
    return found


def _condition(piece: Place) -> Predicate:
    parts: list[Predicate] = [Compare(name, "=", value) for name, value in piece.fixed]
    return _all([*parts, piece.where] if piece.where else parts) or All(())


def _occupied(domain: Domain, found: Place) -> Place:
    if dimension(domain, found) < 0:
        raise Refusal("this place has no points", f"the domain is {_bounds(domain)}")
    return found


def _bounds(domain: Domain) -> str:
    box = ", ".join(f"{a.name} in [{a.low:.12g}, {a.high:.12g}]" for a in domain.axes)
    return box if domain.region is None else f"a region within {box}"


def _all(parts: Sequence[Predicate]) -> Predicate | None:
    return All(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _conjuncts(node: syntax.Node) -> Iterator[syntax.Node]:
    if isinstance(node, syntax.Logic) and node.operator == "and":
        for operand in node.operands:
            yield from _conjuncts(operand)
    else:
        yield node


def _is_word(node: syntax.Node, word: str) -> bool:
    return isinstance(node, syntax.Name) and node.text == word
