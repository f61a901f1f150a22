"""The domain, fields and unknowns that a spec declares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pdec.geometry import Axis, Domain, Place
from pdec.geometry.extent import filled
from pdec.geometry.sampling import dimension, sample
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal, not_implemented
from pdec.layout import Field, Unknown
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.jets import Jets
from pdec.symbolic.regions import interval, region
from pdec.symbolic.tensors import tensor

MOST_AXES = 100
_KINDS = ("space", "time", "param")


def declare_domain(statements: Sequence[syntax.Node], evaluator: Evaluator, errors: Errors) -> bool:
    """Puts the coordinates in scope, and says whether that worked."""
    scope = evaluator.scope
    extents = [statement for statement in statements if isinstance(statement, syntax.Extent)]
    groups: list[Domain] = []
    for extent in sorted(extents, key=lambda extent: _KINDS.index(extent.kind)):
        with errors.gathering(extent.span):
            groups.append(_group(extent, evaluator, groups))
    axes = [axis for group in groups for axis in group.axes]
    if len(groups) < len(extents) or len({axis.name for axis in axes}) < len(axes):
        return False
    domain = Domain(tuple(axes), next((group.region for group in groups if group.region), None))
    periodic: set[str] = set()
    for statement in statements:
        if isinstance(statement, syntax.Periodic):
            with errors.gathering(statement.span):
                names = _periodic(statement.coordinate, evaluator, axes)
                for axis in domain.space if domain.region else ():
                    if axis.name in names:
                        _check_sides_match(domain, axis)
                periodic.update(names)
    marked = tuple(replace(axis, periodic=axis.name in periodic) for axis in axes)
    scope.jets = Jets(replace(domain, axes=marked))
    return True


def _group(extent: syntax.Extent, evaluator: Evaluator, groups: Sequence[Domain]) -> Domain:
    """The coordinates of one declaration, as a domain of their own."""
    earlier = [axis for group in groups for axis in group.axes]
    names = [name for item in extent.coordinates for name in _declare(item, extent, evaluator)]
    if extent.kind == "time" and len(names) + sum(axis.kind == "time" for axis in earlier) > 1:
        raise Refusal("there can be only one time coordinate")
    if len(earlier) + len(names) > MOST_AXES:
        raise Refusal(f"there may be at most {MOST_AXES} coordinates")
    if isinstance(extent.region, syntax.Interval):
        low, high = interval(extent.region, evaluator)
        group = Domain(tuple(Axis(name, extent.kind, low, high) for name in names))
    else:
        group = _shaped(extent, names, evaluator)
    if extent.kind == "space" and groups and any(part.region for part in (*groups, group)):
        hint = "put all of them in one region, such as a cylinder for a disc times an interval"
        raise not_implemented("a region in only some of the space coordinates", hint=hint)
    return group


def _shaped(extent: syntax.Extent, names: Sequence[str], evaluator: Evaluator) -> Domain:
    if extent.kind != "space":
        raise Refusal(f"'{extent.kind}' needs an interval, such as [0, 1]", span=extent.region.span)
    domain = filled(names, region(extent.region, evaluator, len(names)))
    if domain is None or dimension(domain, Place()) < len(names):
        hint = "a - b is what is left of a without b, and a & b is what they share"
        raise Refusal("the domain is empty", hint, extent.region.span)
    return domain


def _check_sides_match(domain: Domain, axis: Axis) -> None:
    for end, other in ((axis.low, axis.high), (axis.high, axis.low)):
        side = Place(fixed=((axis.name, end),))
        points = sample(domain, side, 1024).points
        points[:, domain.index(axis.name)] = other
        if dimension(domain, side) < len(domain.axes) - 1 or not domain.contains(points).all():
            sides = f"{axis.name} = {axis.low:g} and {axis.name} = {axis.high:g}"
            raise Refusal(f"a periodic region needs flat sides that match at {sides}")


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
    low, high = interval(statement.bounds, evaluator)
    if start is not None and not low <= start <= high:
        raise Refusal(f"the start {start:g} is outside [{low:g}, {high:g}]")
    return Unknown(statement.name.text, start, low, high)
