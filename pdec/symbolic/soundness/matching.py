"""Which equation determines which field."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array, Mask

Indices = NDArray[np.int_]
_FORBIDDEN = 1e6


def assign(weights: Array) -> tuple[Indices, Array]:
    """The row of each column in the heaviest matching of a square matrix (Hungarian method).

    A negative weight marks a pair that is used only if it must be. The second result is
    `d[j] - c[i]` of Pryce's structural analysis: at least the weight, and equal on the matching.
    """
    size = len(weights)
    cost = np.where(weights < 0, _FORBIDDEN, -weights)
    u, v = np.zeros(size), np.zeros(size + 1)
    owner = np.full(size + 1, -1)
    for row in range(size):
        owner[size], column = row, size
        least, way = np.full(size, np.inf), np.full(size, size)
        used = np.zeros(size + 1, bool)
        while owner[column] >= 0:
            used[column] = True
            reduced = cost[owner[column]] - u[owner[column]] - v[:size]
            better = ~used[:size] & (reduced < least)
            least[better], way[better] = reduced[better], column
            slack = np.where(used[:size], np.inf, least)
            column = int(np.argmin(slack + 0.5 * (owner[:size] >= 0)))
            u[owner[used]] += slack[column]
            v[used] -= slack[column]
            least -= slack[column]
        while column != size:
            owner[column], column = owner[way[column]], way[column]
    return owner[:size], -(u[:, None] + v[:size])


def match(weights: Array) -> dict[int, int]:
    """The row of each column that gets one, in a matrix of any shape."""
    square = np.full((max(weights.shape),) * 2, -1.0)
    square[: weights.shape[0], : weights.shape[1]] = weights
    owners = assign(square)[0]
    return {column: int(row) for column, row in enumerate(owners) if square[row, column] >= 0}


def closure(edges: Mask) -> Mask:
    """Which nodes of a directed graph each one reaches, itself included."""
    reach = edges | np.eye(len(edges), dtype=bool)
    for middle in range(len(edges)):
        reach[reach[:, middle]] |= reach[middle]
    return reach
