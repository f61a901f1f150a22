"""Where a mesh is too coarse, and along which axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from pdec.geometry.formula import Array
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.models.pieces import Piece, materials_at
from pdec.training.splines.fitting import along, basis_matrix, cell_matrix, grid_points, spline_of
from pdec.training.splines.mesh import Mesh

_MOST_REFINEMENT = 4.0
# Where the error is largest, it is usually still falling at about this power of the width.
_ORDER = 4
_UNRESOLVED = 0.1
# By the number of axes: how many times more cells a level has.
_GROWTH = {1: 1.4, 2: 2.1, 3: 2.4, 4: 2.6}
_DECADES, _LEAST_DECADES = 1.7, 0.15
_LEAST_REFINEMENT, _EVERYWHERE = 0.6, 1.3
_SHORT = 1.12
# Enough that the error left at a cusp is a small share of the move. On one axis all cells shrink.
_IN_SPIKES = 1.7
_FINEST = 1e-7


def roughness(model: Model, mesh: Mesh) -> list[Array]:
    """For each axis, the square of the error due to each slab of cells across it, times its share
    of the window. A spline's error is in proportion to the jumps in its highest derivative."""
    squares = [np.zeros(knots.cells) for knots in mesh.knots]
    for piece in model.pieces:
        spline = spline_of(piece)
        measure = _measure(mesh, model, piece)
        for k, (axis, knots) in enumerate(zip(spline.axes, spline.knots, strict=True)):
            values = spline.coefficients.numpy()
            for j, other in enumerate(spline.knots):
                matrix = _highest(other) if j == k else basis_matrix(other, other.middles)
                values = along(matrix.dot, values, j + 1)
            errors = _jumps(knots, np.moveaxis(values, k + 1, -1), np.moveaxis(measure, k, -1))
            squares[mesh.domain.index(axis.name)] += errors
    return squares


def with_residuals(
    squares: Sequence[Array], mesh: Mesh, found: Iterable[tuple[Array, Array]]
) -> list[Array]:
    """Raised to what the residuals say: pairs of points, and their shares of its mean square."""
    raised = list(squares)
    for points, own in found:
        for k, knots in enumerate(mesh.knots):
            sums = np.bincount(knots.cell_of(points[:, k]), own, knots.cells)
            raised[k] = np.maximum(raised[k], sums)
    return raised


def errors_of(squares: Sequence[Array], mesh: Mesh, locality: float) -> list[Array]:
    """Each slab's error: its RMS if `locality` is 0, and its part of the whole RMS if it is 1/2."""
    return [
        np.sqrt(own) * (knots.widths / knots.widths.sum()) ** (locality - 0.5)
        for own, knots in zip(squares, mesh.knots, strict=True)
    ]


def widths_for(
    mesh: Mesh, errors: Sequence[Array], aim: float, least: float, order: float = _ORDER
) -> list[Array]:
    """Widths that bring every slab's error to `aim`. Cells shrink by `least` or more."""
    widths = []
    for knots, own in zip(mesh.knots, errors, strict=True):
        factor = np.nan_to_num(own / aim, nan=1.0) ** (1 / order)
        factor = np.where(factor < 1, factor ** (order / (knots.degree + 1)), factor)
        # Far from resolved, the error along one axis spills into the others.
        factor = factor if own.max() < _UNRESOLVED else factor.clip(max=_MOST_REFINEMENT**0.6)
        floor = max(finest(knots, len(mesh.knots)), 1e4 * np.spacing(np.abs(knots.breaks).max()))
        widths.append(np.maximum(knots.widths / factor.clip(least, _MOST_REFINEMENT), floor))
    return widths


def finer_mesh(
    mesh: Mesh,
    errors: Sequence[Array],
    everywhere: bool,
    short: bool,
    affordable: Callable[[Mesh], bool],
) -> Mesh | None:
    """The mesh with the lowest even error, of those that grow by no more than the usual factor."""

    def cells(mesh: Mesh) -> int:
        return math.prod(knots.cells for knots in mesh.knots)

    def aiming(power: float) -> Mesh:
        least = _EVERYWHERE if everywhere else _LEAST_REFINEMENT
        widths = widths_for(mesh, errors, 10**power, least)
        return mesh.with_widths(
            mesh.finer_in_spikes(widths, _IN_SPIKES if len(widths) > 1 else 1.0)
        )

    if short and affordable(finer := mesh.with_widths([k.widths / _SHORT for k in mesh.knots])):
        return finer
    most = _GROWTH[len(mesh.knots)] * cells(mesh)
    top = high = math.log10(max(*(np.nan_to_num(own).max() for own in errors), 1e-19))
    low = top - _DECADES
    if cells(finer := aiming(low)) <= most and affordable(finer):
        return finer
    for _ in range(7):
        trial = aiming(middle := (low + high) / 2)
        low, high = (low, middle) if cells(trial) <= most and affordable(trial) else (middle, high)
    if affordable(finer := aiming(low)):
        return finer
    finer = aiming(high)
    return finer if high < top - _LEAST_DECADES and affordable(finer) else None


def finest(knots: Knots, axes: int) -> float:
    return float(knots.widths.sum() * _FINEST ** (1 if axes == 1 else 0.75))


def _highest(knots: Knots) -> csr_array:
    """To the highest derivative in each cell, over its factorial."""
    top = knots.table[..., -1] * (2 / knots.widths[:, None] * knots.widths.max()) ** knots.degree
    return cell_matrix(knots, np.arange(knots.cells), top)


def _jumps(knots: Knots, highest: Array, measure: Array) -> Array:
    """From `[fields, …, cells]` and the cells' shares `[…, cells]` of the window."""
    widths = knots.widths / knots.widths.max()
    between = np.sqrt(widths * np.roll(widths, -1))
    constant = 0.1 * math.factorial(knots.degree) / math.pi ** (knots.degree + 1)
    jumps = (np.roll(highest, -1, axis=-1) - highest) * between**knots.degree * constant
    both = np.sqrt(measure * np.roll(measure, -1, axis=-1))
    after = ((jumps**2).max(0) * both).reshape(-1, knots.cells).sum(0)
    if not knots.periodic:
        after[-1] = 0.0
    return np.asarray(np.maximum(after, np.roll(after, 1)))


def _measure(mesh: Mesh, model: Model, piece: Piece) -> Array:
    """Each cell's share of the window, or zero where the piece does not serve."""
    knots = spline_of(piece).knots
    measure = np.ones(())
    for own in knots:
        measure = measure[..., None] * own.widths / own.widths.sum()
    if len(knots) < len(mesh.knots):
        return measure
    points = grid_points(mesh, piece, [own.middles for own in knots]).reshape(-1, len(knots))
    serves = mesh.domain.contains(points)
    if piece.material:
        serves &= (materials_at(model.layout, points) == piece.material).all(1)
    return measure * serves.reshape(measure.shape)
