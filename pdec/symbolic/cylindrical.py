"""`axisymmetric r`: fields that do not change round an axis, and vectors with no swirl.

A vector has a component for each coordinate. A matrix has one more row and column, the last, for
the hoop direction, since a radial flow stretches rings: `grad(U)` ends in `U_r/r`.
"""

from __future__ import annotations

import numpy as np
import sympy

from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.jets import Jets
from pdec.symbolic.scope import Scope
from pdec.symbolic.tensors import Tensor, describe

ANGLES = ("theta", "θ", "ϑ", "phi", "φ", "ϕ", "varphi", "angle")


def declare(node: syntax.Axisymmetric, jets: Jets) -> None:
    name, space = node.radius.text, {axis.name: axis for axis in jets.domain.space}
    if jets.radius:
        raise Refusal("there can be only one 'axisymmetric' line")
    if name not in space:
        hint = "name the radius, as in: space r in [0, 1], z in [0, 2]"
        raise Refusal(f"'{name}' is not a space coordinate", hint, node.radius.span)
    if len(space) > 2 or angle(jets):
        hint = "where fields change with the angle, write the operators out, or use x, y and z"
        raise Refusal("'axisymmetric' needs the radius alone, or it and the axial coordinate", hint)
    if space[name].low < -space[name].tolerance or space[name].periodic:
        hint = f"keep only the half with {name} >= 0"
        raise Refusal(f"'{name}' is a radius, so it cannot be negative or periodic", hint)
    jets.radius = name


def angle(jets: Jets) -> str | None:
    """A space coordinate that is named like an angle."""
    return next((axis.name for axis in jets.domain.space if axis.name.lower() in ANGLES), None)


def warn_of_angle(scope: Scope, errors: Errors) -> None:
    if scope.jets.cartesian and (name := angle(scope.jets)):
        message = f"'{name}' looks like an angle, but 'lap' treats it as a Cartesian coordinate"
        hint = f"in polar coordinates, write u_rr + u_r/r + diff(u, {name}, 2)/r^2"
        errors.warn(Refusal(message, hint), scope.declarations[name].span)


def radial(jets: Jets) -> int:
    return jets.domain.index(jets.radius or "")


def widened(jets: Jets, value: Tensor) -> Tensor:
    """With the hoop components, which for a vector are zero."""
    count = len(jets.domain.space)
    if value.shape == (count,):
        return np.append(value, sympy.S.Zero)
    if value.ndim == 1:
        hint = "swirl is not implemented: give it a scalar field, and write out its terms"
        raise Refusal(f"an axisymmetric vector has {count} components, not {len(value)}", hint)
    if set(value.shape) - {count + 1}:
        message = f"this needs the hoop entry too, which {describe(value)} lacks"
        raise Refusal(message, f"give {count + 1} rows and columns, with the hoop direction last")
    return value


def narrowed(value: Tensor) -> Tensor:
    """A vector without its hoop component."""
    if value.ndim != 1:
        return value
    if value[-1] != 0:
        raise Refusal("this vector has a hoop component, and swirl is not implemented")
    return value[:-1]


def hoop_slope(jets: Jets, value: Tensor) -> Tensor:
    """(1/r) ∂/∂θ of a widened tensor, whose directions turn: e_r' = e_θ and e_θ' = -e_r."""
    turned = np.full(value.shape, sympy.S.Zero, dtype=object)
    r, radius = radial(jets), symbol(jets.radius or "")
    for index in range(value.ndim):
        old, new = np.moveaxis(value, index, 0), np.moveaxis(turned, index, 0)
        new[-1] += old[r] / radius
        new[r] -= old[-1] / radius
    return turned
