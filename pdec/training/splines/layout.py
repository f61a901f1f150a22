"""Where a spline model's weights lie, so that neighbours can be kept together."""

from __future__ import annotations

import numpy as np

from pdec.models.model import Model
from pdec.training.splines.banded import Ordering
from pdec.training.splines.fitting import spline_of

# The side of a tile, in functions, by the number of axes.
_TILE = {1: 64, 2: 8, 3: 3}


def orderings(model: Model) -> list[Ordering]:
    """One for each axis as the slowest. Weights that do not lie along it form the border."""
    indices, counts = _indices(model)
    folded = np.where(2 * indices < counts, 2 * indices, 2 * (counts - indices) - 1)
    places = np.where([axis.periodic for axis in model.layout.domain.axes], folded, indices)
    found = []
    for slowest in range(len(counts)):
        inner = np.flatnonzero(indices[:, slowest] >= 0)
        keys = [*np.delete(places[inner], slowest, axis=1).T, places[inner, slowest]]
        found.append(Ordering(inner[np.lexsort(keys)], np.flatnonzero(indices[:, slowest] < 0)))
    return [ordering for ordering in found if len(ordering.inner)]


def tiles(model: Model) -> np.ndarray:
    indices, counts = _indices(model)
    side = _TILE.get(len(counts), 2)
    if len(counts) == 1:
        side = max(side // len(model.layout.fields), 4)
    return np.asarray(np.ravel_multi_index((indices // side + 1).T, counts // side + 2))


def _indices(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each weight's index along each axis `[weights, axes]`, or -1; and the axes' lengths."""
    domain = model.layout.domain
    indices = np.full((len(model.weights), len(domain.axes)), -1)
    for piece, start in zip(model.pieces, model.starts, strict=False):
        spline = spline_of(piece)
        own = np.indices(tuple(spline.coefficients.shape))[1:].reshape(len(spline.axes), -1).T
        indices[start : start + len(own), [domain.index(axis.name) for axis in spline.axes]] = own
    return indices, indices.max(0) + 1
