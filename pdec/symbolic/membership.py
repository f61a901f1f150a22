"""`inside(REGION)` as ordinary comparisons of the coordinates."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from pdec.geometry.formula import Array
from pdec.geometry.meshes import Mesh
from pdec.geometry.regions import Combined, Region
from pdec.geometry.solids import Box, Cylinder, Ellipsoid
from pdec.language.diagnostics import Refusal

MOST_TRAPEZOIDS = 100


def membership(region: Region, point: Sequence[sympy.Expr]) -> sympy.Basic:
    """Each solid includes its edge."""
    match region:
        case Combined(operator=operator, parts=parts):
            first, *others = (membership(part, point) for part in parts)
            if operator == "+":
                return sympy.Or(first, *others)
            return sympy.And(first, *(map(sympy.Not, others) if operator == "-" else others))
        case Box(low=low, high=high):
            return sympy.And(*map(_between, low, point, high))
        case Ellipsoid(centre=centre, radii=radii):
            scales = [(radii[0] / radius) ** 2 for radius in radii]
            terms = zip(point, centre, scales, strict=True)
            return _below(sum(_short(s) * (x - c) ** 2 for x, c, s in terms), radii[0] ** 2)
        case Cylinder(start=start, radius=radius):
            offsets = [x - c for x, c in zip(point, start, strict=True)]
            along, a, b = (
                sum(_short(weight) * offset for weight, offset in zip(row, offsets, strict=True))
                for row in region.frame.tolist()
            )
            return sympy.And(_between(0.0, along, region.length), _below(a**2 + b**2, radius**2))
        case Mesh():
            message = "'inside' a mesh is not implemented in an expression"
            raise Refusal(message, "give each part its own equation, with 'in REGION'")
    if len(region.trapezoids) > MOST_TRAPEZOIDS:
        message = f"in an expression, a polygon may have about {MOST_TRAPEZOIDS} vertices at most"
        raise Refusal(message, "give each part its own equation, with 'in REGION'")
    return sympy.Or(*(_in_trapezoid(corners, *point) for corners in region.trapezoids))


def _in_trapezoid(corners: Array, x: sympy.Expr, y: sympy.Expr) -> sympy.Basic:
    (*bottom, low), (*top, high) = corners.tolist()
    left, right = (a + (b - a) / (high - low) * (y - low) for a, b in zip(bottom, top, strict=True))
    return sympy.And(_between(low, y, high), _between(left, x, right))


def _between(low: sympy.Expr, value: sympy.Expr, high: sympy.Expr) -> sympy.Basic:
    return sympy.And(sympy.Ge(value, low, evaluate=False), _below(value, high))


def _below(value: sympy.Expr, high: sympy.Expr) -> sympy.Basic:
    return sympy.Le(value, high, evaluate=False)


def _short(factor: float) -> float:
    """So that a factor of one drops out."""
    return int(factor) if abs(factor) == 1 else factor
