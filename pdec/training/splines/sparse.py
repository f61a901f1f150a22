"""The linearisation of splines, whose Jacobian is sparse."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import add

import numpy as np
import scipy.linalg
import scipy.sparse
import torch
from scipy.sparse import csr_array
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.models.model import Model, Share
from pdec.training.partials import Partials, partials
from pdec.training.splines import banded
from pdec.training.splines.fitting import spline_of
from pdec.training.splines.layout import orderings, tiles
from pdec.training.system import System, unknown_tensors

# A function that barely reaches into the domain is damped as if its column were this large.
_LEAST_DIAGONAL = 1e-2
_MOST_WIDE_ROWS = 256


class SparseLinearisation:
    """Rows of integrals over the whole domain are `wide`, and are kept out of the band."""

    def __init__(self, system: System, weights: Tensor) -> None:
        self.workers = system.workers
        self.model = model = system.model.with_weights(weights)
        read, unknowns = partial(system.read, model), unknown_tensors(model)
        self.parts: list[csr_array] = []
        self._wide: list[bool] = []
        residuals = []
        for block in system.blocks:
            found = partials(system.module, block.placed, read, unknowns)
            residuals.append(block.residual(found.values).flatten())
            self.parts += _rows(system, model, found, block.weights.expand_as(found.values))
            wide = block.goal.spaceless and block.rows <= _MOST_WIDE_ROWS
            self._wide += [wide] * block.goal.form.size
        self.residual = torch.cat(residuals).numpy()
        self._ends = np.cumsum([part.shape[0] for part in self.parts])[:-1]
        self._transposed = [part.T for part in self.parts]
        self.diagonal = reduce(add, map(_column_squares, self.parts))

    def jvp(self, step: Array) -> Array:
        return np.concatenate([part @ step for part in self.parts])

    def vjp(self, rows: Array) -> Array:
        pairs = zip(self._transposed, np.split(rows, self._ends), strict=True)
        return np.asarray(reduce(add, (part @ own for part, own in pairs)))

    def metric(self) -> Array:
        """What the damping multiplies."""
        metric = self.diagonal + _LEAST_DIAGONAL
        metric[self.model.starts[-1] :] = self.diagonal[self.model.starts[-1] :] + 1e-12
        return np.asarray(metric)

    def factor(self, damping: float) -> Callable[[Array], Array] | None:
        narrow = [part for part, wide in zip(self.parts, self._wide, strict=True) if not wide]
        wide = [part.toarray() for part, wide in zip(self.parts, self._wide, strict=True) if wide]
        active = np.zeros(len(self.diagonal), bool)
        for part in self.parts:
            active[part.indices] = True
        ordering = banded.cheapest([own.within(active) for own in orderings(self.model)], narrow)
        shift = damping * self.metric()
        if not wide:
            return banded.factor(narrow, ordering, tiles(self.model), shift, self.workers)
        rows = np.concatenate(wide)
        # The band alone may be singular, so it gets a trace of the wide rows' diagonal.
        shift += 1e-6 * (rows**2).sum(0)
        solve = banded.factor(narrow, ordering, tiles(self.model), shift, self.workers)
        return solve and _with_rows(solve, rows)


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


def _rows(system: System, model: Model, found: Partials, weights: Tensor) -> list[csr_array]:
    """For each output times its `weights`, the Jacobian `[n, weights]`."""
    shape = (found.placed.count, len(model.weights))
    entries: list[list[_Entries]] = [[] for _ in found.values]
    for site, slopes in zip(found.placed.sites, found.by_site, strict=True):
        for share in system.shares(site):
            for output, own in _share_entries(model, share, slopes * weights[:, None]):
                entries[output].append(own)
    for k, constant in enumerate(model.constants):
        for output, values in enumerate((found.by_unknown[:, k] * weights).numpy()):
            if values.any():
                columns = np.full((shape[0], 1), model.starts[-1] + k, np.int32)
                entries[output].append((None, columns, values[:, None] * constant.slope))
    parts = [_matrix(own, shape) for own in entries]
    for part in parts if found.placed.sites[1:] else ():
        part.sum_duplicates()
    for nodes, slopes, inner in found.integrals():
        (each,) = _rows(system, model, inner, nodes.weights[None])
        owners, groups = nodes.owners.numpy(), nodes.groups.numpy()
        adding = (np.ones(len(owners)), (owners, np.arange(len(owners))))
        sums = csr_array(adding, (nodes.count, len(owners))) @ each
        for output, own in enumerate((slopes * weights).numpy()):
            coupling = csr_array((own, (np.arange(len(own)), groups)), (len(own), nodes.count))
            parts[output] = parts[output] + coupling @ sums
    return parts


# Rows (`None` for all), and the columns and values `[rows, entries]` in them.
_Entries = tuple[np.ndarray | None, np.ndarray, Array]


def _share_entries(model: Model, share: Share, slopes: Tensor) -> Iterator[tuple[int, _Entries]]:
    spline = spline_of(model.pieces[share.piece])
    columns = spline.columns(share.located).flatten(0, -2).T.contiguous().numpy()
    rows = None if share.rows is None else share.rows.numpy()
    functions = math.prod(spline.coefficients.shape[1:])
    seeds = model.seeds(share, slopes).numpy()
    for field, output in np.argwhere(seeds.any(axis=(2, 3))).tolist():
        values = spline.rows(share.located, share.algebra, seeds[field, output])
        yield output, (rows, columns + (model.starts[share.piece] + field * functions), values)


def _matrix(entries: list[_Entries], shape: tuple[int, int]) -> csr_array:
    """Entries in one place add up."""
    lengths = np.zeros(shape[0], np.int32)
    for rows, columns, _ in entries:
        lengths[slice(None) if rows is None else rows] += columns.shape[1]
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    if entries and all(rows is None for rows, _, _ in entries):
        joined = [[entry[k] for entry in entries] for k in (2, 1)]
        data, indices = (np.hstack(own) if own[1:] else own[0] for own in joined)
        return csr_array((data.ravel(), indices.ravel(), starts), shape)
    data, indices, free = np.empty(starts[-1]), np.empty(starts[-1], np.int32), starts[:-1].copy()
    for rows, columns, values in entries:
        own = slice(None) if rows is None else rows
        slots = free[own, None] + np.arange(columns.shape[1])
        data[slots], indices[slots] = values, columns
        free[own] += columns.shape[1]
    return csr_array((data, indices, starts), shape)
