"""Spline models on a mesh, from values or from the splines of another mesh."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import torch

from pdec.geometry.formula import Array
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.models.pieces import Piece
from pdec.models.spline import Spline
from pdec.training.scales import Scales
from pdec.training.splines.mesh import Mesh

# A piece's fields `[fields, …]`, in their own units, on the grid of the given lines.
Source = Callable[[int, Sequence[Array]], Array]


def fitted(like: Model, mesh: Mesh, scales: Scales, source: Source) -> Model:
    """A model with the same fields and materials as `like`, which interpolates `source`."""
    pieces = []
    for index, piece in enumerate(like.pieces):
        columns = [mesh.domain.index(axis.name) for axis in piece.basis.axes]
        knots = tuple(mesh.knots[column] for column in columns)
        offsets, sizes = (
            tuple(table[name] for name in piece.fields) for table in (scales.offsets, scales.sizes)
        )
        values = ((source(index, [own.centres for own in knots]).T - offsets) / sizes).T
        for k, own in enumerate(knots):
            solve = scipy.sparse.linalg.splu(basis_matrix(own, own.centres).tocsc()).solve
            values = along(solve, values, k + 1)
        axes = tuple(mesh.domain.axes[column] for column in columns)
        spline = Spline(axes, knots, torch.from_numpy(np.ascontiguousarray(values)))
        pieces.append(Piece(spline, piece.fields, offsets, sizes, piece.material))
    return replace(like, pieces=tuple(pieces))


def transferred(model: Model, mesh: Mesh, scales: Scales) -> Model:
    return fitted(model, mesh, scales, lambda index, lines: on_grid(model.pieces[index], lines))


def on_grid(piece: Piece, lines: Sequence[Array]) -> Array:
    """The piece's fields `[fields, …]`, also where it does not serve."""
    spline = spline_of(piece)
    values = spline.coefficients.numpy()
    for k, (knots, line) in enumerate(zip(spline.knots, lines, strict=True)):
        values = along(basis_matrix(knots, line).dot, values, k + 1)
    return np.asarray((values.T * piece.sizes + piece.offsets).T)


def spline_of(piece: Piece) -> Spline:
    assert isinstance(piece.basis, Spline)
    return piece.basis


def basis_matrix(knots: Knots, x: Array) -> scipy.sparse.csr_array:
    """`[points, functions]`."""
    cell, values = knots.locate(torch.from_numpy(np.ascontiguousarray(x)), 0)
    return cell_matrix(knots, cell.numpy(), values[0].numpy().T)


def cell_matrix(knots: Knots, cells: np.ndarray, values: Array) -> scipy.sparse.csr_array:
    """Rows that each hold `values` for the functions of one cell."""
    columns = (cells[:, None] + np.arange(knots.degree + 1)) % knots.count
    starts = np.arange(len(cells) + 1) * (knots.degree + 1)
    return scipy.sparse.csr_array(
        (values.ravel(), columns.ravel(), starts), (len(cells), knots.count)
    )


def along(operator: Callable[[Array], Array], values: Array, axis: int) -> Array:
    """Applies an operator on columns to every line of `values` along one axis."""
    moved = np.moveaxis(values, axis, 0)
    mapped = operator(moved.reshape(len(moved), -1))
    return np.moveaxis(mapped.reshape(-1, *moved.shape[1:]), 0, axis)


def grid_points(mesh: Mesh, piece: Piece, lines: Sequence[Array]) -> Array:
    """`[…, axes]`. The axes that the piece lacks stand at their middles."""
    points = np.empty((*map(len, lines), len(mesh.knots)))
    points[...] = [(axis.low + axis.high) / 2 for axis in mesh.domain.axes]
    grids = np.meshgrid(*lines, indexing="ij", sparse=True)
    for axis, grid in zip(piece.basis.axes, grids, strict=True):
        points[..., mesh.domain.index(axis.name)] = grid
    return points
