"""Vector calculus over the space coordinates."""

from __future__ import annotations

import sympy

from pdec.language.diagnostics import Refusal
from pdec.symbolic import cylindrical, tensors
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.derivatives import partial
from pdec.symbolic.jets import Jets
from pdec.symbolic.tensors import Tensor, describe, each, tensor

NORMAL_PREFIX = "normal."


def along(jets: Jets, value: Tensor, axis: str) -> Tensor:
    return each(lambda part: partial(part, axis, jets), value)


def grad(jets: Jets, value: Tensor) -> Tensor:
    """The first index is the coordinate's."""
    tensors.check_components(value.size * len(_space(jets)))
    if jets.radius and value.ndim:
        value = cylindrical.widened(jets, value)
        slopes = [along(jets, value, axis) for axis in _space(jets)]
        return tensors.stack([*slopes, cylindrical.hoop_slope(jets, value)])
    return tensors.stack([along(jets, value, axis) for axis in _space(jets)])


def div(jets: Jets, value: Tensor) -> Tensor:
    axes = _space(jets)
    if jets.radius and value.ndim:
        value = cylindrical.widened(jets, value)
        slopes = [along(jets, value[i, ...], axis) for i, axis in enumerate(axes)]
        hoop = cylindrical.hoop_slope(jets, value)[-1, ...]
        return cylindrical.narrowed(tensors.add([*slopes, hoop]))
    if value.shape[:1] != (len(axes),):
        raise Refusal(f"'div' needs a vector of {len(axes)} or a matrix, not {describe(value)}")
    return tensors.add([along(jets, value[i, ...], axis) for i, axis in enumerate(axes)])


def lap(jets: Jets, value: Tensor) -> Tensor:
    if jets.radius:
        return div(jets, grad(jets, value))
    jets.cartesian = True
    return tensors.add([along(jets, along(jets, value, axis), axis) for axis in _space(jets)])


def curl(jets: Jets, value: Tensor) -> Tensor:
    """In a plane, a vector's curl is a scalar, and a scalar's is `(f_y, -f_x)`."""
    if jets.radius:
        return _hoop_curl(jets, value)
    g = grad(jets, value)
    if g.shape == (2,):
        return tensor([g[1], -g[0]])
    if g.shape == (2, 2):
        return tensor(g[0, 1] - g[1, 0])
    if g.shape == (3, 3):
        return tensor([g[i - 2, i - 1] - g[i - 1, i - 2] for i in range(3)])
    raise Refusal(f"there is no curl of {describe(value)} in {len(g)}-D space")


def _hoop_curl(jets: Jets, value: Tensor) -> Tensor:
    """A scalar is the hoop component of a vector, and (r, θ, z) is right-handed."""
    g, r = grad(jets, value), cylindrical.radial(jets)
    if len(_space(jets)) != 2 or value.ndim > 1:
        raise Refusal("an axisymmetric curl needs a scalar or a vector, and an axial coordinate")
    if value.ndim:
        return tensor(g[1 - r, r] - g[r, 1 - r])
    parts = [-g[1 - r], g[r] + value.item() / symbol(_space(jets)[r])]
    return tensor(parts[::-1] if r else parts)


def dot(jets: Jets, left: Tensor, right: Tensor) -> Tensor:
    """An axisymmetric vector meets a matrix as if it had its hoop component."""
    count = len(jets.domain.space)
    if not jets.radius or {left.shape, right.shape} != {(count,), (count + 1, count + 1)}:
        return tensors.dot(left, right)
    widened = (cylindrical.widened(jets, side) for side in (left, right))
    return cylindrical.narrowed(tensors.dot(*widened))


def normal(jets: Jets) -> Tensor:
    return tensor([symbol(NORMAL_PREFIX + axis) for axis in _space(jets)])


def tangent(jets: Jets) -> Tensor:
    """Anticlockwise: the domain lies to its left."""
    outward = normal(jets)
    if len(outward) != 2:
        raise Refusal("'tangent' needs two space coordinates")
    return tensor([-outward[1], outward[0]])


def dn(jets: Jets, value: Tensor) -> Tensor:
    slopes = tensors.stack([along(jets, value, axis) for axis in _space(jets)])
    return tensors.dot(normal(jets), slopes)


def identity(jets: Jets) -> Tensor:
    return tensor(sympy.eye(len(_space(jets)) + bool(jets.radius)).tolist())


def _space(jets: Jets) -> list[str]:
    if not jets.domain.space:
        raise Refusal("this needs space coordinates, and there are none here")
    return [axis.name for axis in jets.domain.space]
