"""The cells of a grid that lie in a domain, with those on its edge drawn in to fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdec.errors import InputError
from pdec.geometry import Domain
from pdec.geometry.domain import Array
from pdec.results.exports.grid import Grid, points_of

# The corners of a hexahedron in VTK's order. A quadrilateral's and a line's come first.
_CORNERS = np.array([(*flat, z) for z in (0, 1) for flat in ((0, 0), (1, 0), (1, 1), (0, 1))])
_HALVINGS = 20


@dataclass(frozen=True)
class Cells:
    """`corners` `[cells, 2^dimension]` are rows of `points` `[n, axes]`."""

    points: Array
    corners: np.ndarray


def cells_of(domain: Domain, grid: Grid, spanned: Sequence[str]) -> Cells:
    """The cells whose centres are in the domain. Axes not `spanned` take their first value."""
    points = points_of({name: x if name in spanned else x[:1] for name, x in grid.items()})
    shape = [len(grid[name]) for name in spanned]
    numbers = np.arange(len(points)).reshape(shape)
    steps = np.ravel_multi_index(tuple(_CORNERS[: 2 ** len(shape), : len(shape)].T), shape)
    corners = numbers[(slice(-1),) * len(shape)].reshape(-1, 1) + steps
    centres = (points[corners[:, 0]] + points[corners[:, steps.argmax()]]) / 2
    kept = domain.contains(centres)
    if not kept.any():
        raise InputError("no cell lies in the domain; raise --resolution, or change --at")
    used, places = np.unique(corners[kept], return_inverse=True)
    corners = places.reshape(-1, len(steps))
    return Cells(_drawn_in(domain, points[used], corners, centres[kept]), corners)


def _drawn_in(domain: Domain, points: Array, corners: np.ndarray, centres: Array) -> Array:
    """Moves each point that is outside towards the centres of its cells, as far as the edge."""
    outside = ~domain.contains(points)
    if not outside.any():
        return points
    cells, places = np.nonzero(outside[corners])
    rows, first, owners = np.unique(corners[cells, places], return_index=True, return_inverse=True)
    outer, shifts = points[rows], np.zeros((len(rows), points.shape[1]))
    np.add.at(shifts, owners, centres[cells] - outer[owners])
    inner = outer + shifts / np.bincount(owners)[:, None]
    inner = np.where(domain.contains(inner)[:, None], inner, centres[cells[first]])
    for _ in range(_HALVINGS):
        middle = (inner + outer) / 2
        inside = domain.contains(middle)[:, None]
        inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
    points[rows] = inner
    return points
