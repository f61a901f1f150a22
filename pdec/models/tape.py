"""Operations on jets that can be run backwards to give each point's own row of the Jacobian.

A jet is `[width, streams, n]`. Its adjoint is `[width, equations, streams, n]`, so that one
reverse pass serves all points and all equations of a system.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pdec.models.buffers import empty
from pdec.models.functions import Function, tanh
from pdec.models.jets import Algebra


@dataclass(frozen=True, eq=False)
class Jet:
    """`step` is the jet's place on the tape, or `None` if no weight moves it."""

    data: Tensor
    step: int | None = None


@dataclass(frozen=True, eq=False)
class Parameter:
    """`start` is where the parameter lies among the weights, or `None` if it is frozen."""

    value: Tensor
    start: int | None = None

    def rows(self, jacobian: Tensor) -> Tensor:
        """Its part of a Jacobian `[weights, equations, n]`, as `[*shape, equations, n]`."""
        assert self.start is not None
        part = jacobian[self.start : self.start + self.value.numel()]
        return part.unflatten(0, tuple(self.value.shape))


# Given the adjoint of an operation's result, fills in its parameters' rows of the Jacobian and
# returns the adjoint of each operand that is on the tape. It may overwrite the adjoint it is given.
Reverse = Callable[[Tensor, Tensor], Sequence[Tensor | None]]


class Tape:
    """Each parameter may be used once. With `recording` off, nothing is kept."""

    def __init__(self, algebra: Algebra, recording: bool = False) -> None:
        self.algebra = algebra
        self.recording = recording
        # Of an operand only its step and width are kept, so that its memory can be used again.
        self._steps: list[tuple[Sequence[tuple[int | None, int]], Reverse]] = []

    def pull(self, seeds: Tensor, jacobian: Tensor) -> None:
        """Fill `jacobian` `[weights, equations, n]`, given the last result's adjoint.

        If it is `[weights, equations, 1]`, it gets the sum over the points.
        """
        adjoints = {len(self._steps) - 1: seeds.clone()}
        for step, (operands, reverse) in reversed(list(enumerate(self._steps))):
            pulled = reverse(adjoints.pop(step), jacobian)
            for (source, width), adjoint in zip(operands, pulled, strict=True):
                if source is not None and adjoint is not None:
                    if width < len(adjoint):
                        adjoint = adjoint.sum(0, keepdim=True)
                    earlier = adjoints.get(source)
                    adjoints[source] = adjoint if earlier is None else earlier + adjoint

    def linear(self, x: Jet, matrix: Parameter, bias: Parameter | None = None) -> Jet:
        data = self._mix(matrix.value, x.data)
        if bias is not None:
            data[:, 0] += bias.value[:, None]

        def reverse(adjoint: Tensor, jacobian: Tensor) -> list[Tensor | None]:
            if matrix.start is not None:
                _outer(adjoint, x.data, jacobian, matrix.rows(jacobian))
            if bias is not None and bias.start is not None:
                bias.rows(jacobian).copy_(_fitted(adjoint[:, :, 0], jacobian))
            return [None if x.step is None else _mixed(matrix.value.T, adjoint)]

        return self._record(data, [x], reverse, matrix, bias)

    def apply(self, function: Function, x: Jet) -> Jet:
        algebra = self.algebra
        data, slope = _composed(algebra, function, x.data, self.recording and x.step is not None)

        def reverse(adjoint: Tensor, jacobian: Tensor) -> list[Tensor]:
            assert slope is not None
            return [algebra.adjoint_(slope[:, None], adjoint)]

        return self._record(data, [x], reverse)

    def product(self, a: Jet, b: Jet) -> Jet:
        """Feature by feature. Either may have a width of one."""
        # A closure that held the tape would keep its jets alive until the next garbage collection.
        algebra = self.algebra

        def reverse(adjoint: Tensor, jacobian: Tensor) -> list[Tensor | None]:
            return [
                None if own.step is None else algebra.adjoint(other.data[:, None], adjoint)
                for own, other in ((a, b), (b, a))
            ]

        return self._record(algebra.product(a.data, b.data), [a, b], reverse)

    def total(self, x: Jet) -> Jet:
        """The sum of the features."""
        return self.linear(x, Parameter(x.data.new_ones(1, len(x.data))))

    def join(self, *parts: Jet) -> Jet:
        widths = [len(part.data) for part in parts]
        data = torch.cat([part.data for part in parts])
        return self._record(data, parts, lambda adjoint, _: adjoint.split(widths))

    def distances(self, x: Jet, centres: Parameter, sharpness: Parameter) -> Jet:
        """Squared distances from fixed inputs to `centres`, each axis times `exp(sharpness)`.

        `sharpness` has a row for each centre, and one column or one for each input.
        """
        assert x.step is None
        squares = self.algebra.product(x.data, x.data)
        c = centres.value
        stretch = (2 * sharpness.value).exp().expand_as(c)
        matrix = torch.cat([stretch, -2 * stretch * c], dim=1)
        data = self._mix(matrix, torch.cat([squares, x.data]))
        data[:, 0] += (stretch * c * c).sum(1, keepdim=True)

        def reverse(adjoint: Tensor, jacobian: Tensor) -> list[None]:
            at, twice = c[..., None, None], 2 * stretch[..., None, None]
            by_input = _outer(adjoint, x.data, jacobian)
            by_centre = at * _fitted(adjoint[:, None, :, 0], jacobian) - by_input
            torch.mul(twice, by_centre, out=centres.rows(jacobian))
            by_square = _outer(adjoint, squares, jacobian)
            by_stretch = by_square.addcmul_(at, by_centre - by_input).mul_(twice)
            rows = sharpness.rows(jacobian)
            rows.copy_(by_stretch.sum_to_size(rows.shape))
            return [None]

        return self._record(data, [x], reverse, centres)

    def _mix(self, matrix: Tensor, jets: Tensor) -> Tensor:
        # Plain values are also traced for export and followed by autograd, which forbid `out`.
        followed = matrix.requires_grad or jets.requires_grad
        if followed or not (self.algebra.order or self.recording):
            return (matrix @ jets.flatten(1)).unflatten(1, jets.shape[1:])
        return _mixed(matrix, jets)

    def _record(
        self, data: Tensor, operands: Sequence[Jet], reverse: Reverse, *used: Parameter | None
    ) -> Jet:
        trained = any(parameter and parameter.start is not None for parameter in used)
        if not (self.recording and (trained or any(x.step is not None for x in operands))):
            return Jet(data)
        self._steps.append(([(x.step, len(x.data)) for x in operands], reverse))
        return Jet(data, len(self._steps) - 1)


def _composed(
    algebra: Algebra, function: Function, z: Tensor, sloped: bool
) -> tuple[Tensor, Tensor | None]:
    """The jet of f(z) and, if `sloped`, that of f'(z)."""
    if function is tanh and (algebra.order or sloped):
        return algebra.tanh(z, sloped)
    derivatives, powers = function(z[:, :1], algebra.order + sloped), algebra.powers(z)
    slope = algebra.compose(derivatives[1:], powers) if sloped else None
    return algebra.compose(derivatives, powers), slope


def _mixed(matrix: Tensor, jets: Tensor) -> Tensor:
    flat, (_, *shape) = jets.flatten(1), jets.shape
    width, before = matrix.shape
    out = empty((width, flat.shape[1]), jets)
    return (torch.mul if before == 1 else torch.mm)(matrix, flat, out=out).view(width, *shape)


def _fitted(rows: Tensor, jacobian: Tensor) -> Tensor:
    """Summed over the points, if `jacobian` asks for that."""
    return rows.sum_to_size(*rows.shape[:-1], jacobian.shape[-1])


def _outer(adjoint: Tensor, jet: Tensor, jacobian: Tensor, out: Tensor | None = None) -> Tensor:
    """`[adjoint's width, jet's width, equations, n]`, with n as in `jacobian`."""
    if jacobian.shape[-1] != 1:
        return _pair(adjoint[:, None], jet[:, None], out)
    summed = (adjoint.flatten(2) @ jet.flatten(1).T).mT[..., None]
    return summed if out is None else out.copy_(summed)


def _pair(adjoint: Tensor, jet: Tensor, out: Tensor | None = None) -> Tensor:
    """The sum over streams of their product. With the points last, this is far faster than bmm."""
    (g, *more_g), (a, *more_a) = adjoint.unbind(-2), jet.unbind(-2)
    out = torch.mul(g, a, out=out)
    for g, a in zip(more_g, more_a, strict=True):
        out.addcmul_(g, a)
    return out
