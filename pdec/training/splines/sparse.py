"""The linearisation of splines, whose Jacobian is sparse."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.sparse import csr_array
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.models.model import Share
from pdec.models.stencils import Grid
from pdec.training.goals import Block
from pdec.training.partials import partials
from pdec.training.splines.banded import Band, cheapest
from pdec.training.splines.entries import sparse_rows
from pdec.training.splines.gridded import GridRows
from pdec.training.splines.layout import orderings, tiles
from pdec.training.splines.mesh import on_grids
from pdec.training.system import System, unknown_tensors

# A function that barely reaches into the domain is damped as if its column were this large.
_LEAST_DIAGONAL = 1e-2
_MOST_WIDE_ROWS = 256
_LEAST_FOR_GRID = 6000


class SparseLinearisation:
    """Rows of integrals over the whole domain are `wide`, and are kept out of the band."""

    def __init__(self, system: System, weights: Tensor) -> None:
        self.workers = system.workers
        self.model = model = system.model.with_weights(weights)
        read, unknowns = partial(system.read, model), unknown_tensors(model)
        self.parts: list[tuple[slice, csr_array]] = []
        self.grids: list[tuple[slice, GridRows]] = []
        self._wide: list[bool] = []
        self.residual, start = np.empty(system.rows), 0
        for block in system.blocks:
            found = partials(system.module, block.placed, read, unknowns)
            rows, count = slice(start, start := start + block.rows), block.placed.count
            self.residual[rows] = block.residual(found.values).flatten().numpy()
            factors = block.weights.expand_as(found.values)
            if shares := _on_grids(system, block):
                grids = [
                    GridRows(model, own, found.by_site[0] * factors[:, None]) for own in shares
                ]
                self.grids += [(rows, grid) for grid in grids if not grid.empty]
                continue
            for k, part in enumerate(sparse_rows(system, model, found, factors)):
                self.parts.append(
                    (slice(rows.start + k * count, rows.start + (k + 1) * count), part)
                )
                self._wide.append(block.goal.spaceless and block.rows <= _MOST_WIDE_ROWS)
        self._transposed = [(rows, part.T) for rows, part in self.parts]
        self.diagonal = np.zeros(len(weights))
        for _, part in self.parts:
            self.diagonal += _column_squares(part)
        for _, grid in self.grids:
            grid.add_diagonal(self.diagonal)

    def jvp(self, step: Array) -> Array:
        out = np.zeros(len(self.residual))
        for rows, part in self.parts:
            out[rows] = part @ step
        for rows, grid in self.grids:
            grid.add_product(step, out[rows])
        return out

    def vjp(self, values: Array) -> Array:
        out = np.zeros(len(self.diagonal))
        for rows, part in self._transposed:
            out += part @ values[rows]
        for rows, grid in self.grids:
            grid.add_pull(values[rows], out)
        return out

    def metric(self) -> Array:
        """What the damping multiplies."""
        metric = self.diagonal + _LEAST_DIAGONAL
        metric[self.model.starts[-1] :] = self.diagonal[self.model.starts[-1] :] + 1e-12
        return np.asarray(metric)

    def factor(self, damping: float) -> Callable[[Array], Array] | None:
        parts, grids = [part for _, part in self.parts], [grid for _, grid in self.grids]
        narrow = [part for part, wide in zip(parts, self._wide, strict=True) if not wide]
        wide = [part.toarray() for part, wide in zip(parts, self._wide, strict=True) if wide]
        footprints = [grid.footprint for grid in grids]
        active = np.zeros(len(self.diagonal), bool)
        for part in (*parts, *footprints):
            active[part.indices] = True
        choices = [own.within(active) for own in orderings(self.model)]
        band = Band(cheapest(choices, narrow + footprints), narrow + footprints, len(active))
        band.add_rows(narrow, tiles(self.model), self.workers)
        for grid in grids:
            band.add_entries(grid.gram(band.positions))
        shift = damping * self.metric()
        if not wide:
            return band.factor(shift)
        rows = np.concatenate(wide)
        # The band alone may be singular, so it gets a trace of the wide rows' diagonal.
        solve = band.factor(shift + 1e-6 * (rows**2).sum(0))
        return solve and _with_rows(solve, rows)


def _on_grids(system: System, block: Block) -> list[Share]:
    """The block's shares, if each row reads just one piece, on a grid, and nothing else."""
    model, placed = system.model, block.placed
    if not on_grids(model.layout) or placed.integrals or len(placed.sites) != 1:
        return []
    shares = system.shares(placed.sites[0])
    large = placed.count >= _LEAST_FOR_GRID / len(model.layout.domain.axes) ** 2
    return shares if large and all(isinstance(own.located, Grid) for own in shares) else []


def _with_rows(solve: Callable[[Array], Array], rows: Array) -> Callable[[Array], Array]:
    """Woodbury's identity."""
    carried = solve(rows.T.copy())
    small = scipy.linalg.lu_factor(np.eye(len(rows)) + rows @ carried, check_finite=False)

    def solve_all(b: Array) -> Array:
        x = solve(b)
        return np.asarray(x - carried @ scipy.linalg.lu_solve(small, rows @ x, check_finite=False))

    return solve_all


def _column_squares(part: csr_array) -> Array:
    squares = csr_array((part.data**2, part.indices, part.indptr), part.shape)
    return np.asarray(np.ones(part.shape[0]) @ squares)
