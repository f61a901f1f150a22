"""The domain, fields and unknowns that a spec declares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from pdec.geometry import Axis, Domain
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal, not_implemented
from pdec.layout import Field, Unknown
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.jets import Jets
from pdec.symbolic.tensors import tensor

MOST_AXES = 100
_KINDS = ("space", "time", "param")


def declare_domain(statements: Sequence[syntax.Node], evaluator: Evaluator, errors: Errors) -> bool:
    """Puts the coordinates in scope, and says whether that worked."""
    scope = evaluator.scope
    extents = [statement for statement in statements if isinstance(statement, syntax.Extent)]
    groups: list[list[Axis]] = []
    for extent in sorted(extents, key=lambda extent: _KINDS.index(extent.kind)):
        with errors.gathering(extent.span):
            groups.append(_axes(extent, evaluator, [axis for group in groups for axis in group]))
    axes = [axis for group in groups for axis in group]
    periodic: set[str] = set()
    if len(groups) < len(extents) or len({axis.name for axis in axes}) < len(axes):
        return False
    for statement in statements:
        if isinstance(statement, syntax.Periodic):
            with errors.gathering(statement.span):
                periodic.update(_periodic(statement.coordinate, evaluator, axes))
    scope.jets = Jets(Domain(tuple(replace(a, periodic=a.name in periodic) for a in axes)))
    return True


def _axes(extent: syntax.Extent, evaluator: Evaluator, earlier: Sequence[Axis]) -> list[Axis]:
    if not isinstance(extent.region, syntax.Interval):
        hint = "give each coordinate an interval, as in x in [0, 1], y in [0, 2]"
        raise not_implemented("a region", extent.region.span, hint)
    low, high = _interval(extent.region, evaluator)
    names = [name for item in extent.coordinates for name in _declare(item, extent, evaluator)]
    if extent.kind == "time" and len(names) + sum(axis.kind == "time" for axis in earlier) > 1:
        raise Refusal("there can be only one time coordinate")
    if len(earlier) + len(names) > MOST_AXES:
        raise Refusal(f"there may be at most {MOST_AXES} coordinates")
    return [Axis(name, extent.kind, low, high) for name in names]


def _interval(interval: syntax.Interval, evaluator: Evaluator) -> tuple[float, float]:
    low, high = evaluator.number(interval.low), evaluator.number(interval.high)
    if not low < high:
        message = f"the interval [{low:g}, {high:g}] is empty"
        raise Refusal(message, "put the lower bound first", interval.span)
    if math.isinf(high - low):
        raise Refusal("this interval is too long for a float", span=interval.span)
    return low, high


def _indices(coordinate: syntax.Coordinate, evaluator: Evaluator) -> range | None:
    if coordinate.first is None:
        return None
    first = evaluator.integer(coordinate.first)
    last = evaluator.integer(coordinate.last or coordinate.first)
    if first < 0 or not 0 <= last - first < MOST_AXES:
        message = f"{first}..{last} must count from 1 to {MOST_AXES} coordinates"
        raise Refusal(message, span=coordinate.span)
    return range(first, last + 1)


def _declare(item: syntax.Coordinate, extent: syntax.Extent, evaluator: Evaluator) -> list[str]:
    scope, stem = evaluator.scope, item.name.text
    indices = _indices(item, evaluator)
    if indices is None:
        scope.coordinates[stem] = tensor(symbol(stem))
        return [stem]
    names = [f"{stem}{index}" for index in indices]
    for name in names:
        scope.declare(name, extent)
        scope.coordinates[name] = tensor(symbol(name))
    scope.coordinates[stem] = tensor([symbol(name) for name in names])
    scope.first_indices[stem] = indices.start
    return names


def _periodic(item: syntax.Coordinate, evaluator: Evaluator, axes: Sequence[Axis]) -> list[str]:
    indices = _indices(item, evaluator)
    if indices is None:
        names = [str(part) for part in evaluator.value(item.name).flat]
    else:
        names = [f"{item.name.text}{index}" for index in indices]
    if not set(names) <= {axis.name for axis in axes if axis.kind != "param"}:
        raise Refusal("only a coordinate of space or time can be periodic")
    return names


def field(statement: syntax.Field, evaluator: Evaluator) -> Field:
    """Every field depends on the parameters, whichever coordinates it names."""
    domain = evaluator.scope.jets.domain
    if statement.axes is None:
        return Field(statement.name.text, domain.names)
    named = [str(part) for name in statement.axes for part in evaluator.value(name).flat]
    if named != [name for name in domain.names if name in named]:
        order = ", ".join(domain.names)
        raise Refusal(f"a field's arguments must be coordinates, in the order {order}")
    axes = tuple(axis.name for axis in domain.axes if axis.name in named or axis.kind == "param")
    return Field(statement.name.text, axes)


def unknown(statement: syntax.Unknown, evaluator: Evaluator) -> Unknown:
    start = evaluator.number(statement.start) if statement.start else None
    if statement.bounds is None:
        return Unknown(statement.name.text, start)
    low, high = _interval(statement.bounds, evaluator)
    if start is not None and not low <= start <= high:
        raise Refusal(f"the start {start:g} is outside [{low:g}, {high:g}]")
    return Unknown(statement.name.text, start, low, high)
