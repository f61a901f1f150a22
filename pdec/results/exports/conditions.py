"""Regions and conditions on coordinates in torch, from operations that ONNX has in float64."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from pdec.errors import InputError
from pdec.geometry import Domain, Formula, Predicate
from pdec.geometry.meshes import Mesh
from pdec.geometry.polygons import Polygon
from pdec.geometry.predicates import All, AnyOf, Compare, Not
from pdec.geometry.regions import Combined, Region
from pdec.geometry.solids import Box, Cylinder, Ellipsoid


def constant(values: ArrayLike) -> Tensor:
    """A Python float would reach ONNX rounded to float32."""
    return torch.tensor(np.asarray(values).tolist(), dtype=torch.float64)


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    """In float32, then one step of Newton's method."""
    rough = torch.atan2(y.float(), x.float()).double()
    sin, cos = rough.sin(), rough.cos()
    return rough + (y * cos - x * sin) / torch.maximum(x * cos + y * sin, constant(1e-300))


_FOLDED: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": torch.add, "mul": torch.mul, "min": torch.minimum, "max": torch.maximum,
    "pow": torch.pow, "atan2": _atan2,
}  # fmt: skip
_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    **{name: getattr(torch, name) for name in ("sin", "cos", "tanh", "exp", "log", "sqrt")},
    "abs": torch.abs,
    "sign": torch.sign,
    "ln": torch.log,
    "tan": lambda x: x.sin() / x.cos(),
    "atan": lambda x: _atan2(x, torch.ones_like(x)),
    "asin": lambda x: _atan2(x, (1 - x * x).sqrt()),
    "acos": lambda x: _atan2((1 - x * x).sqrt(), x),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "sech": lambda x: 2 / (x.exp() + (-x).exp()),
}
_ORDERS = {"<": torch.lt, "<=": torch.le, ">": torch.gt, ">=": torch.ge}


def holds(predicate: Predicate, columns: Mapping[str, Tensor]) -> Tensor:
    match predicate:
        case Not(part=part):
            return ~holds(part, columns)
        case All(parts=parts) | AnyOf(parts=parts):
            join = torch.logical_and if isinstance(predicate, All) else torch.logical_or
            return reduce(join, (holds(part, columns) for part in parts))
        case Compare(relation=relation) if relation in _ORDERS:
            return _ORDERS[relation](_value(predicate.gap, columns), 0)
    raise InputError("exporting a model with an interface of this kind is not implemented")


def _value(formula: Formula, columns: Mapping[str, Tensor]) -> Tensor:
    if not isinstance(formula, tuple):
        return columns[formula] if isinstance(formula, str) else constant(formula)
    operation, operands = formula[0], [_value(operand, columns) for operand in formula[1:]]
    if operation in _FOLDED:
        return reduce(_FOLDED[operation], operands)
    if operation not in _UNARY:
        raise InputError(f"exporting a model with '{operation}' in an interface is not implemented")
    return _UNARY[operation](*operands)


def contains(domain: Domain, points: Tensor) -> Tensor:
    """As `Domain.contains`, but a mesh is not tested."""
    low = [axis.low - axis.tolerance for axis in domain.axes]
    found = _in_box(points, low, [axis.high + axis.tolerance for axis in domain.axes])
    if domain.region is None:
        return found
    return found & _in_region(domain.region, points[:, : len(domain.space)], domain.slack)


def _in_region(region: Region, x: Tensor, slack: float) -> Tensor:
    """In the region grown by `slack`, so that what is cut out of it shrinks."""
    match region:
        case Combined(operator="-", parts=(first, *others)):
            cuts = (~_in_region(other, x, -slack) for other in others)
            return reduce(torch.logical_and, cuts, _in_region(first, x, slack))
        case Combined(operator=operator, parts=parts):
            join = torch.logical_or if operator == "+" else torch.logical_and
            return reduce(join, (_in_region(part, x, slack) for part in parts))
        case Box(low=low, high=high):
            return _in_box(x, np.subtract(low, slack), np.add(high, slack))
        case Ellipsoid(centre=centre, radii=radii):
            return _squares((x - constant(centre)) / constant(np.add(radii, slack))) <= 1
        case Cylinder():
            own = (x - constant(region.start)) @ constant(region.frame.T)
            across = _squares(own[:, 1:]) <= constant((region.radius + slack) ** 2)
            return across & _in_box(own[:, :1], [-slack], [region.length + slack])
        case Mesh():
            return torch.full_like(x[:, 0], slack > 0, dtype=torch.bool)
    return _in_polygon(region, x, slack)


def _in_polygon(polygon: Polygon, x: Tensor, slack: float) -> Tensor:
    starts, spans = constant(polygon.starts), constant(polygon.ends - polygon.starts)
    offsets = x[:, None] - starts
    side = spans[:, 0] * offsets[..., 1] - spans[:, 1] * offsets[..., 0]
    begun, ended = (x[:, 1:] >= constant(ends[:, 1]) for ends in (polygon.starts, polygon.ends))
    winding = (begun & ~ended & (side > 0)).float() - (ended & ~begun & (side < 0)).float()
    inside = winding.sum(1).abs() > 0
    along = ((offsets * spans).sum(-1) / _squares(spans)).clamp(0, 1)
    near = _any(_squares(offsets - along[..., None] * spans) <= constant(slack**2))
    return inside | near if slack > 0 else inside & ~near


def _in_box(x: Tensor, low: ArrayLike, high: ArrayLike) -> Tensor:
    return ~_any(~((x >= constant(low)) & (x <= constant(high))))


def _any(truths: Tensor) -> Tensor:
    return truths.float().sum(1) > 0


def _squares(vectors: Tensor) -> Tensor:
    return (vectors * vectors).sum(-1)
