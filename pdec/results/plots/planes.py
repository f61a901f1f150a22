"""A quantity on a plane through the domain, and the plane's outline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path

from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.results.plots.quantities import At, Quantity, along, lattice

_HALVINGS = 5
_MOST_STRETCH = 2.0


@dataclass(frozen=True)
class Plane:
    """`points` are `[rows, columns, axes]`, and `values` are NaN off the domain."""

    quantity: Quantity
    across: Axis
    up: Axis
    at: At
    points: Array
    values: Array

    @property
    def lines(self) -> tuple[Array, Array]:
        return along(self.across, self.values.shape[1]), along(self.up, self.values.shape[0])


def cut(quantity: Quantity, across: Axis, up: Axis, at: At, resolution: int) -> Plane:
    """About `resolution` squared points. Space gets more of them than time, for its fronts."""
    stretch = (across.extent / up.extent) ** 0.5
    if across.kind != up.kind:
        stretch = 1.4 if across.kind == "space" else 1 / 1.4 if up.kind == "space" else 1.0
    stretch = float(np.clip(stretch, 1 / _MOST_STRETCH, _MOST_STRETCH))
    rows, columns = (2 * round(resolution * share / 2) + 1 for share in (1 / stretch, stretch))
    lines = {up.name: along(up, rows), across.name: along(across, columns)}
    points = lattice(quantity.domain, lines, at)
    return Plane(quantity, across, up, at, points, quantity(points))


def outline(plane: Plane) -> Path:
    """The edge of the part that has values, placed between grid points by bisection."""
    inside = np.isfinite(plane.values)
    rings = contour_generator(z=np.pad(inside, 1).astype(float)).lines(0.5)
    indices = np.concatenate([np.asarray(ring) for ring in rings])[:, ::-1] - 1
    last = np.array(inside.shape) - 1
    first, second = (
        tuple(rounded(indices).astype(int).clip(0, last).T) for rounded in (np.floor, np.ceil)
    )
    swap = inside[second][:, None]
    near = np.where(swap, plane.points[second], plane.points[first])
    far = np.where(swap, plane.points[first], plane.points[second])
    domain = plane.quantity.domain
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        within = domain.contains(middle)[:, None]
        near, far = np.where(within, middle, near), np.where(within, far, middle)
    corners = near[:, [domain.index(plane.across.name), domain.index(plane.up.name)]]
    parts = np.split(corners, np.cumsum([len(ring) for ring in rings])[:-1])
    return Path.make_compound_path(*(Path(part, closed=True) for part in parts))


def grown(values: Array) -> Array:
    """With values copied a few cells past the edge, so that colour reaches the outline."""
    for _ in range(2):
        for step in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            moved = np.roll(np.pad(values, 1, mode="edge"), step, (0, 1))[1:-1, 1:-1]
            values = np.where(np.isnan(values), moved, values)
    return values
