"""Regions as a spec writes them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from pdec.errors import InputError
from pdec.geometry.meshes import read_mesh
from pdec.geometry.polygons import Polygon
from pdec.geometry.regions import Combined, Region, bounds
from pdec.geometry.solids import Box, Cylinder, Ellipsoid, Point
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, did_you_mean, located
from pdec.symbolic.finite import length
from pdec.symbolic.formulas import number
from pdec.tables import read_table

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator

MOST_SOLIDS = 200
MOST_DEPTH = 40
MOST_VERTICES = 5000
_LARGEST = 1e100


def is_region(node: syntax.Node, evaluator: Evaluator) -> bool:
    declarations = evaluator.scope.declarations
    match node:
        case syntax.Name(text=name):
            return name not in evaluator.bound and isinstance(declarations.get(name), syntax.Region)
        case syntax.Call(callee=syntax.Name(text=name)):
            return name in _SHAPES and not isinstance(declarations.get(name), syntax.Let)
        case syntax.Sum(operands=operands):
            return any(is_region(operand, evaluator) for operand in operands)
    return False


def region(node: syntax.Node, evaluator: Evaluator, dimension: int | None = None) -> Region:
    """The region that the node writes, which must have this many dimensions."""
    with located(node.span):
        evaluator.scope.step()
        found = _region(node, evaluator)
        if dimension not in (None, own := len(bounds(found)[0])):
            raise Refusal(f"this region is {own}-dimensional, not {dimension}-dimensional")
        return found


def inside_argument(node: syntax.Node, evaluator: Evaluator) -> Region | None:
    """The region, if the node is `inside(REGION)`."""
    match node:
        case syntax.Call(callee=syntax.Name(text="inside"), arguments=arguments):
            if "inside" not in evaluator.scope.declarations:
                _count(node, 1, "inside(REGION)")
                return region(arguments[0], evaluator, len(evaluator.scope.jets.domain.space))
    return None


def _region(node: syntax.Node, evaluator: Evaluator) -> Region:
    scope = evaluator.scope
    match node:
        case syntax.Name(text=name) if isinstance(
            own := scope.declarations.get(name), syntax.Region
        ):
            if name not in scope.regions:
                with scope.defining(name):
                    scope.regions[name] = region(own.value, evaluator.outermost)
            return scope.regions[name]
        case syntax.Call(callee=syntax.Name(text=name)) if name in _SHAPES:
            return _checked(_SHAPES[name](node, evaluator))
        case syntax.Interval():
            low, high = interval(node, evaluator)
            return Box((low,), (high,))
        case syntax.Sum():
            return _combination(node, evaluator)
        case syntax.Name(text=name) | syntax.Call(callee=syntax.Name(text=name)):
            named = [key for key, d in scope.declarations.items() if isinstance(d, syntax.Region)]
            hint = did_you_mean(name, [*named, *_SHAPES]) or f"the shapes are {', '.join(_SHAPES)}"
            raise Refusal(f"'{name}' is not a region", hint)
    raise Refusal("expected a region", "write one like box([0, 1], [0, 2]) or disc((0, 0), 1)")


def _combination(node: syntax.Sum, evaluator: Evaluator) -> Region:
    if "&" in node.operators and len(set(node.operators)) > 1:
        raise Refusal("'&' beside '+' or '-' needs brackets", "write (a + b) & c or a + (b & c)")
    found = region(node.operands[0], evaluator)
    for mark, operand in zip(node.operators, node.operands[1:], strict=True):
        part = region(operand, evaluator, len(bounds(found)[0]))
        earlier = (
            found.parts if isinstance(found, Combined) and found.operator == mark else (found,)
        )
        found = Combined("+" if mark == "+" else "-" if mark == "-" else "&", (*earlier, part))
        count, depth = _size(found)
        if count > MOST_SOLIDS or depth > MOST_DEPTH:
            limit = f"at most {MOST_SOLIDS} shapes, nested at most {MOST_DEPTH} deep"
            raise Refusal(f"a region may have {limit}")
    return found


def _size(found: Region) -> tuple[int, int]:
    if not isinstance(found, Combined):
        return 1, 0
    counts, depths = zip(*map(_size, found.parts), strict=True)
    return sum(counts), 1 + max(depths)


def _checked(shape: Region) -> Region:
    low, high = bounds(shape)
    reach = np.maximum(np.abs(low), np.abs(high))
    if reach.max() > _LARGEST or (high - low <= 1e-12 * reach + 1 / _LARGEST).any():
        raise Refusal("this shape is too large or too small to work with", "choose other units")
    return shape


def interval(node: syntax.Interval, evaluator: Evaluator) -> tuple[float, float]:
    low, high = evaluator.number(node.low), evaluator.number(node.high)
    if not low < high:
        message = f"the interval [{low:g}, {high:g}] is empty"
        raise Refusal(message, "put the lower bound first", node.span)
    if math.isinf(high - low):
        raise Refusal("this interval is too long for a float", span=node.span)
    return low, high


def _count(call: syntax.Call, count: int, usage: str) -> None:
    if len(call.arguments) != count:
        raise Refusal(f"expected {count} arguments, not {len(call.arguments)}", f"write {usage}")


def _point(node: syntax.Node, evaluator: Evaluator, dimension: int | None = None) -> Point:
    value, scope = evaluator.value(node), evaluator.scope
    if value.ndim > 1 or dimension not in (None, value.size):
        wanted = f" of {dimension} coordinates" if dimension else ""
        raise Refusal(f"expected a point{wanted}, in round brackets", span=node.span)
    if any(free.name not in scope.values for part in value.flat for free in part.free_symbols):
        raise Refusal("a region is built of constants alone", span=node.span)
    point = tuple(number(part, scope.fix(part)) for part in value.flat)
    if not all(map(math.isfinite, point)):
        raise Refusal("this is not a finite real number", span=node.span)
    return tuple(length(coordinate, node.span) for coordinate in point)


def _radius(node: syntax.Node, evaluator: Evaluator) -> float:
    if (radius := evaluator.number(node)) <= 0:
        raise Refusal(f"a radius must be positive, and this is {radius:g}", span=node.span)
    return radius


def _box(call: syntax.Call, evaluator: Evaluator) -> Region:
    sides = [interval(a, evaluator) for a in call.arguments if isinstance(a, syntax.Interval)]
    if len(sides) < len(call.arguments):
        raise Refusal("a box takes an interval for each axis", "write box([x0, x1], [y0, y1])")
    return Box(*zip(*sides, strict=True))


def _ball(call: syntax.Call, evaluator: Evaluator) -> Region:
    _count(call, 2, "the centre and the radius, as in disc((0, 0), 1)")
    centre, radius = _point(call.arguments[0], evaluator), _radius(call.arguments[1], evaluator)
    if len(centre) == 1:
        return Box((centre[0] - radius,), (centre[0] + radius,))
    return Ellipsoid(centre, (radius,) * len(centre))


def _ellipse(call: syntax.Call, evaluator: Evaluator) -> Region:
    _count(call, 3, "ellipse((x, y), a, b)")
    centre, *radii = call.arguments
    return Ellipsoid(_point(centre, evaluator, 2), tuple(_radius(r, evaluator) for r in radii))


def _cylinder(call: syntax.Call, evaluator: Evaluator) -> Region:
    _count(call, 3, "cylinder((0, 0, 0), (0, 0, 1), r)")
    start, end = (_point(node, evaluator, 3) for node in call.arguments[:2])
    if math.dist(start, end) <= 1 / _LARGEST:
        raise Refusal("a cylinder's two ends must differ")
    return Cylinder(start, end, _radius(call.arguments[2], evaluator))


def _polygon(call: syntax.Call, evaluator: Evaluator) -> Region:
    match call.arguments:
        case (syntax.String(text=name),):
            listed = _outline(name, evaluator)
        case _:
            listed = [_point(node, evaluator, 2) for node in call.arguments]
    if len(listed) > MOST_VERTICES + 1:
        raise Refusal(f"a polygon may have at most {MOST_VERTICES:,} vertices")
    # An outline is often closed by its first point again, perhaps rounded.
    slack = 1e-12 * max((abs(value) for point in listed for value in point), default=0.0)
    pairs = zip(listed, listed[1:] + listed[:1], strict=True)
    polygon = Polygon(tuple(point for point, after in pairs if math.dist(point, after) > slack))
    if len(polygon.vertices) < 3 or np.linalg.matrix_rank(polygon.starts - polygon.starts[0]) < 2:
        raise Refusal("a polygon needs three vertices that are not on one line")
    _checked(polygon)
    if (point := polygon.self_crossing()) is not None:
        message = f"the polygon crosses itself at ({point[0]:g}, {point[1]:g})"
        raise Refusal(message, "list the vertices in their order along the outline")
    return polygon


def _outline(name: str, evaluator: Evaluator) -> list[Point]:
    """From the columns named after the space coordinates, or else `x` and `y`, or unnamed."""
    scope = evaluator.scope
    declared = scope.declarations.items()
    own = [key for key, d in declared if isinstance(d, syntax.Extent) and d.kind == "space"]
    try:
        table = read_table(scope.folder / name, unnamed=own if len(own) == 2 else ("x", "y"))
        choices = ([table.column(title) for title in titles] for titles in (own, ["x", "y"]))
        found = ([column for column in choice if column is not None] for choice in choices)
        columns = next((choice for choice in found if len(choice) == 2), None)
    except InputError as error:
        hint = "" if (scope.folder / name).is_file() else "paths are relative to the spec"
        raise Refusal(str(error), hint) from None
    if columns is None:
        wanted = " and ".join(own if len(own) == 2 else "xy")
        first = f"row {table.header.row.line}, read as the header, has {', '.join(table.names)}"
        raise Refusal(f"{name} needs columns {wanted}", first)
    points = np.column_stack(columns)
    empty = np.isnan(points)
    if (half := empty[:, 0] != empty[:, 1]).any():
        raise Refusal(f"{name}, row {table.row_numbers[half.argmax()]}: a coordinate is missing")
    scope.outlines.add(name)
    return [tuple(point) for point in points[~empty[:, 0]][: MOST_VERTICES + 2].tolist()]


def _mesh(call: syntax.Call, evaluator: Evaluator) -> Region:
    match call.arguments:
        case (syntax.String(text=name),):
            try:
                mesh = read_mesh(evaluator.scope.folder, name)
            except InputError as error:
                message, _, hint = str(error).partition("; ")
                raise Refusal(message, hint or "paths are relative to the spec") from None
            evaluator.scope.outlines.add(name)
            return mesh
    raise Refusal("a mesh takes the name of an STL file, in quotes", 'write mesh("part.stl")')


_SHAPES: dict[str, Callable[[syntax.Call, Evaluator], Region]] = {
    "box": _box,
    "ball": _ball,
    "disc": _ball,
    "ellipse": _ellipse,
    "polygon": _polygon,
    "cylinder": _cylinder,
    "mesh": _mesh,
}
