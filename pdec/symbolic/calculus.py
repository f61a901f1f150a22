"""Vector calculus over the space coordinates."""

from __future__ import annotations

import sympy

from pdec.language.diagnostics import Refusal
from pdec.symbolic import tensors
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.derivatives import partial
from pdec.symbolic.jets import Jets
from pdec.symbolic.tensors import Tensor, describe, each, tensor

NORMAL_PREFIX = "normal."


def along(jets: Jets, value: Tensor, axis: str) -> Tensor:
    return each(lambda part: partial(part, axis, jets), value)


def grad(jets: Jets, value: Tensor) -> Tensor:
    """The first index is the coordinate's."""
    return tensors.stack([along(jets, value, axis) for axis in _space(jets)])


def div(jets: Jets, value: Tensor) -> Tensor:
    axes = _space(jets)
    if value.shape[:1] != (len(axes),):
        raise Refusal(f"'div' needs a vector of {len(axes)} or a matrix, not {describe(value)}")
    return tensors.add([along(jets, value[i, ...], axis) for i, axis in enumerate(axes)])


def lap(jets: Jets, value: Tensor) -> Tensor:
    return tensors.add([along(jets, along(jets, value, axis), axis) for axis in _space(jets)])


def curl(jets: Jets, value: Tensor) -> Tensor:
    """In a plane, a vector's curl is a scalar, and a scalar's is `(f_y, -f_x)`."""
    g = grad(jets, value)
    if g.shape == (2,):
        return tensor([g[1], -g[0]])
    if g.shape == (2, 2):
        return tensor(g[0, 1] - g[1, 0])
    if g.shape == (3, 3):
        return tensor([g[i - 2, i - 1] - g[i - 1, i - 2] for i in range(3)])
    raise Refusal(f"there is no curl of {describe(value)} in {len(g)}-D space")


def normal(jets: Jets) -> Tensor:
    return tensor([symbol(NORMAL_PREFIX + axis) for axis in _space(jets)])


def tangent(jets: Jets) -> Tensor:
    """Anticlockwise: the domain lies to its left."""
    outward = normal(jets)
    if len(outward) != 2:
        raise Refusal("'tangent' needs two space coordinates")
    return tensor([-outward[1], outward[0]])


def dn(jets: Jets, value: Tensor) -> Tensor:
    return tensors.dot(normal(jets), grad(jets, value))


def identity(jets: Jets) -> Tensor:
    return tensor(sympy.eye(len(_space(jets))).tolist())


def _space(jets: Jets) -> list[str]:
    if not jets.domain.space:
        raise Refusal("this needs space coordinates, and there are none here")
    return [axis.name for axis in jets.domain.space]
