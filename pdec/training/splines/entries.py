"""The entries of a spline model's Jacobian, at any points."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.models.jets import Algebra
from pdec.models.model import Model, Share
from pdec.models.stencils import Stencil, columns_of
from pdec.training.partials import Partials
from pdec.training.system import System


def sparse_rows(system: System, model: Model, found: Partials, weights: Tensor) -> list[csr_array]:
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
        (each,) = sparse_rows(system, model, inner, nodes.weights[None])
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
    stencil = share.located.scattered
    columns = columns_of(stencil.knots, stencil.cells).flatten(0, -2).T.contiguous().numpy()
    rows = None if share.rows is None else share.rows.numpy()
    functions = math.prod(knots.count for knots in stencil.knots)
    seeds = model.seeds(share, slopes).numpy()
    for field, output in np.argwhere(seeds.any(axis=(2, 3))).tolist():
        values = _values(stencil, share.algebra, seeds[field, output])
        yield output, (rows, columns + (model.starts[share.piece] + field * functions), values)


def _matrix(entries: list[_Entries], shape: tuple[int, int]) -> csr_array:
    """Entries in one place add up."""
    lengths = np.zeros(shape[0], np.int32)
    for rows, columns, _ in entries:
        lengths[slice(None) if rows is None else rows] += columns.shape[1]
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    if entries and all(rows is None for rows, _, _ in entries):
        joined = [values for _, _, values in entries], [columns for _, columns, _ in entries]
        data, indices = (np.hstack(own) if own[1:] else own[0] for own in joined)
        return csr_array((data.ravel(), indices.ravel(), starts), shape)
    data, indices, free = np.empty(starts[-1]), np.empty(starts[-1], np.int32), starts[:-1].copy()
    for rows, columns, values in entries:
        own = slice(None) if rows is None else rows
        slots = free[own, None] + np.arange(columns.shape[1])
        data[slots], indices[slots] = values, columns
        free[own] += columns.shape[1]
    return csr_array((data, indices, starts), shape)


def _values(stencil: Stencil, algebra: Algebra, seeds: Array) -> Array:
    """`[n, functions]`, for an adjoint `[streams, n]`."""
    used = np.flatnonzero(seeds.any(axis=1))
    orders = np.array(algebra.streams)[used].T
    *heads, last = (f.numpy()[own] for f, own in zip(stencil.factors, orders, strict=True))
    product = seeds[used, None]
    for factor in heads:
        product = (product[:, :, None] * factor[:, None]).reshape(len(used), -1, seeds.shape[1])
    left, right = product.transpose(2, 1, 0).copy(), last.transpose(2, 0, 1).copy()
    return np.asarray(left @ right).reshape(seeds.shape[1], -1)
