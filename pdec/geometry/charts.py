"""Patches in space as smooth images of boxes, with the edges that cut them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pdec.geometry.curves import Curve
from pdec.geometry.formula import Array
from pdec.geometry.outlines import Oval, circle
from pdec.geometry.patches import Cell
from pdec.geometry.polygons import Polygon
from pdec.geometry.portions import Portion
from pdec.geometry.solids import Box, Cylinder, Ellipsoid, dots
from pdec.geometry.sweeps import Fan, Slab, Sphere, Tube

Known = Box | Ellipsoid | Cylinder | Polygon

# Starts where no symmetry puts an edge.
_TURN = 0.1 + np.linspace(0, 2 * np.pi, 9)


@dataclass(frozen=True)
class Chart:
    """Boxes of parameters, and for parameters their points, measure a unit and normals.

    A flat chart's parameters are the coordinates in its `free` columns.
    """

    low: Array
    high: Array
    points: Callable[[Array], Array]
    density: Callable[[Array], Array | float]
    normals: Callable[[Array], Array | None]
    free: np.ndarray | None = None


def flat_chart(cell: Cell, breaks: Sequence[Array]) -> Chart:
    """The cell's part of each cell of the grid."""
    free, space = cell.free, len(breaks)
    lines = [np.unique([-np.inf, *breaks[a], np.inf]).clip(cell.low[a], cell.high[a]) for a in free]

    def points(at: Array) -> Array:
        found = np.tile(cell.low[:space], (len(at), 1))
        found[:, free] = at
        return found

    def normals(at: Array) -> Array | None:
        return None if cell.normal is None else np.tile(cell.normal, (len(at), 1))

    return Chart(*_boxes(*map(np.unique, lines)), points, lambda _: 1.0, normals, free)


def curve_chart(curve: Curve, nudge: float) -> Chart:
    edge = curve.outline
    if not isinstance(edge, Oval):
        return Chart(
            curve.starts[:, None],
            curve.ends[:, None],
            lambda at: edge.points(at[:, 0]),
            lambda _: 1.0,
            lambda at: _signs(curve, curve.starts, at) * edge.normals(at[:, 0]) + 0.0,
        )
    # An oval's arc length is only tabulated, so the parameter is its angle.
    angles = np.linspace(0, 2 * np.pi, len(edge.arcs))
    starts, ends = (np.interp(arcs, edge.arcs, angles) for arcs in _mended(curve, 10 * nudge))
    # The speed has branch points this far from the real angles 0, pi/2, pi and 3 pi/2.
    reach = np.arctanh(min(edge.radii.min() / edge.radii.max(), 0.99))
    graded = reach / 2 * (1.5 ** np.arange(60) - 1)
    graded = graded[graded < np.pi / 4] if reach < 1 else graded[:1]
    tips = np.pi * (np.arange(3) + edge.radii.argmax() / 2)[:, None]
    marks = np.append(tips + np.append(graded, -graded), np.linspace(0, 2 * np.pi, 17))
    lines = [np.unique(marks.clip(*span)) for span in zip(starts, ends, strict=True)]
    low, high = map(np.vstack, zip(*map(_boxes, lines), strict=True))

    def slopes(at: Array) -> Array:
        return edge.radii[::-1] * circle(at[:, 0])

    def speed(at: Array) -> Array:
        return np.asarray(np.linalg.norm(slopes(at), axis=1))

    return Chart(
        low,
        high,
        lambda at: edge.centre + edge.radii * circle(at[:, 0]),
        speed,
        lambda at: _signs(curve, starts, at) * slopes(at) / speed(at)[:, None],
    )


def face_chart(face: Portion) -> Chart:
    """A sphere, a tube or a disc in three dimensions."""
    sweep, second = face.sweep, np.array([0.0, 1.0])

    def points(at: Array) -> Array:
        if isinstance(sweep, Sphere):
            height, width = circle(at[:, 0]).T
            unit = np.column_stack([width[:, None] * circle(at[:, 1]), height])
            return np.asarray(sweep.ball.centre + sweep.ball.radii[0] * unit)
        origins, spans = sweep.fibres(at / (2 * np.pi, 1))
        return origins + at[:, 1:] * spans

    def density(at: Array) -> Array | float:
        if isinstance(sweep, Sphere):
            return np.asarray(sweep.measure / (4 * np.pi) * np.sin(at[:, 0]))
        return sweep.measure / (2 * np.pi) * (2 * at[:, 1] if isinstance(sweep, Fan) else 1.0)

    lines = (np.linspace(0, np.pi, 5), _TURN) if isinstance(sweep, Sphere) else (_TURN, second)
    return Chart(*_boxes(*lines), points, density, lambda at: face.normals(points(at)))


def is_curved_face(portion: Portion) -> bool:
    return portion.sign is not None and isinstance(portion.sweep, Sphere | Tube | Fan)


def levels(solid: Known, points: Array) -> Array:
    """`[n, k]`: smooth functions among whose zeros is the solid's edge."""
    if isinstance(solid, Box):
        return np.hstack([points - end for end in solid.bounds])
    if isinstance(solid, Ellipsoid):
        return dots(solid.scaled(points), solid.scaled(points))[:, None] - 1
    if isinstance(solid, Polygon):
        across = (solid.ends - solid.starts)[:, ::-1] * (1, -1)
        return points @ across.T - dots(solid.starts, across)
    along, a, b = solid.local(points).T
    return np.column_stack([along, along - solid.length, a * a + b * b - solid.radius**2])


def landmarks(solid: Known) -> Array:
    """Corners, and the points of a curved edge that are extreme along an axis."""
    if isinstance(solid, Box):
        return np.array(list(product(*zip(solid.low, solid.high, strict=True))), float)
    if isinstance(solid, Polygon):
        return solid.starts
    if isinstance(solid, Ellipsoid):
        steps = np.diag(solid.radii)
        return np.asarray(solid.centre + np.vstack([steps, -steps]))
    steps = solid.frame[1:].T @ solid.frame[1:]
    steps = steps[np.diag(steps) > 1e-12]
    steps *= solid.radius / np.linalg.norm(steps, axis=1, keepdims=True)
    return np.vstack([end + sign * steps for end in (solid.start, solid.end) for sign in (1, -1)])


def is_known(portion: Portion) -> bool:
    shapes = (portion.solid, *portion.cutters)
    return all(isinstance(s, Known) for s in shapes) and (
        portion.sign is None or is_curved_face(portion) or isinstance(portion.sweep, Slab)
    )


def _mended(curve: Curve, sliver: float) -> tuple[Array, Array]:
    """Where two ovals touch, rounding splits the point in two and a sliver between is lost."""
    arcs = np.stack([curve.starts, curve.ends])
    for knot in curve.outline.knots:
        arcs[np.abs(arcs - knot) <= sliver] = knot
    starts, ends = arcs
    ends[:-1] = np.where(starts[1:] - ends[:-1] <= sliver, starts[1:], ends[:-1])
    return starts, ends


def _signs(curve: Curve, starts: Array, at: Array) -> Array:
    return curve.signs[np.searchsorted(starts[1:], at[:, 0], "right"), None]


def _boxes(*lines: Array) -> tuple[Array, Array]:
    low, high = (
        np.stack(np.meshgrid(*(line[part] for line in lines), indexing="ij"), axis=-1)
        for part in (slice(-1), slice(1, None))
    )
    return low.reshape(-1, len(lines)), high.reshape(-1, len(lines))
