"""The points of a place, as a tensor grid resolves it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdec.geometry import sweeps
from pdec.geometry.cube import kronecker
from pdec.geometry.curves import Curve
from pdec.geometry.domain import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.interfaces import Interface, LevelSet
from pdec.geometry.outlines import turning
from pdec.geometry.patches import Cell, Patch, Trimmed
from pdec.geometry.polygons import Indices, between
from pdec.geometry.portions import Portion
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import joined, patches, sample
from pdec.geometry.sweeps import Slab


def lattice(domain: Domain, place: Place, lines: Sequence[Array]) -> Sample:
    """The grid's nodes in the place, or where its lines cross a slanted or curved boundary.

    `lines` holds each axis' sorted coordinates. A part that they miss still gets a point, and
    the weights of each part sum to its measure.
    """
    grid = [np.asarray(line, float) for line in lines]
    found = [_resolved(domain, patch, grid) for patch in patches(domain, place)]
    return joined(found) if found else sample(domain, place, 0)


def _resolved(domain: Domain, patch: Patch, lines: Sequence[Array]) -> Sample:
    found = _on_grid(domain, patch, lines)
    if not len(found.points):
        count = min(round(64 / patch.coverage), 2**20)
        found = patch.map(kronecker(count, patch.dimension)).select(slice(1))
    return replace(found, weights=found.weights * patch.measure / (found.weights.sum() or 1.0))


def _on_grid(domain: Domain, patch: Patch, lines: Sequence[Array]) -> Sample:
    space = len(domain.space)
    match patch:
        case Trimmed(whole=whole, where=where):
            found = _on_grid(domain, whole, lines)
            return found.select(holds(where, domain, found.points))
        case Interface():
            return patch.kept(_on_grid(domain, patch.whole, lines))
        case LevelSet():
            return patch.pierced([_nodes(patch.face(column), lines) for column in patch.columns])
        case Cell():
            return _nodes(patch, lines)
        case Curve():
            return _swept(_along_curve(domain, patch, lines), patch.cell, lines)
        case Portion():
            curved = patch.sign is not None and not isinstance(patch.sweep, Slab)
            found = (_piercings if curved else _kept_nodes)(domain, patch, lines[:space])
            return _swept(found, patch.beyond_space, lines)
    raise TypeError(f"a {type(patch).__name__} has no lattice")


def _nodes(cell: Cell, lines: Sequence[Array]) -> Sample:
    """A line on the face between two cells belongs to the upper one."""
    axes = [_axis(*span) for span in zip(lines, cell.low, cell.high, strict=False)]
    points, weights = np.empty([*(len(nodes) for nodes, _ in axes), len(axes)]), np.ones(1)
    for column, (nodes, widths) in enumerate(axes):
        points[..., column] = nodes.reshape(-1, *[1] * (len(axes) - column - 1))
        weights = np.outer(weights, widths).ravel()
    normals = None if cell.normal is None else np.tile(cell.normal, (len(weights), 1))
    return Sample(points.reshape(len(weights), -1), weights, normals)


def _axis(line: Array, low: float, high: float) -> tuple[Array, Array]:
    nodes = line[(line >= low) & (line < high)]
    if not len(nodes):
        return np.array([(low + high) / 2]), np.array([high - low or 1.0])
    return nodes, np.diff(np.concatenate([[low], (nodes[1:] + nodes[:-1]) / 2, [high]]))


def _swept(spatial: Sample, cell: Cell, lines: Sequence[Array]) -> Sample:
    """Each point in space, at every node in time and parameters."""
    space = spatial.points.shape[1]
    if space == len(lines):
        return spatial
    rest = _nodes(Cell(cell.low[space:], cell.high[space:]), lines[space:])
    found = spatial.select(np.arange(len(spatial.points)).repeat(len(rest.points)))
    points = np.hstack([found.points, np.tile(rest.points, (len(spatial.points), 1))])
    return Sample(points, np.outer(spatial.weights, rest.weights).ravel(), found.normals)


def _kept_nodes(domain: Domain, portion: Portion, lines: Sequence[Array]) -> Sample:
    found = _nodes(portion.cell, lines)
    # Tested a little upward, a node on the joint of two solids falls in just one of them.
    free = (portion.cell.high > portion.cell.low)[: len(lines)]
    step = domain.nudge * free * kronecker(1, len(lines))
    return found.select(portion.keeps(found.points + step))


def _piercings(domain: Domain, face: Portion, lines: Sequence[Array]) -> Sample:
    """A line along axis a stands for A/|n_a| of the face; each axis takes the share n_a^2."""
    found, (low, high) = [], face.solid.bounds
    for column, direction in enumerate(np.eye(len(lines))):
        start = low[column] - domain.nudge
        feet = _nodes(Cell(low, high).between(column, start, start), lines)
        depths = face.solid.crossings(feet.points, np.broadcast_to(direction, feet.points.shape))
        rows, columns = np.nonzero(np.isfinite(depths))
        points = feet.points[rows] + depths[rows, columns, None] * direction
        normals = (face.sign or 1.0) * sweeps.normals(face.sweep, points) + 0.0
        weights = feet.weights[rows] * np.abs(normals[:, column])
        kept = face.solid.near(points, domain.nudge) & (weights > 0) & face.keeps(points)
        kept &= sweeps.distances(face.sweep, points) <= domain.nudge
        found.append(Sample(points, weights, normals).select(kept))
    return joined(found)


def _along_curve(domain: Domain, curve: Curve, lines: Sequence[Array]) -> Sample:
    crossings = [_crossings(domain, curve, column, lines[column]) for column in (0, 1)]
    pieces, arcs = map(np.concatenate, zip(*crossings, strict=True))
    missed = np.setdiff1d(np.arange(len(curve.starts)), pieces)
    pieces, arcs = np.append(pieces, missed), np.append(arcs, curve.at(0.5)[missed])
    order = np.lexsort((arcs, pieces))
    order = order[np.diff(arcs[order], prepend=-np.inf) > domain.nudge]
    pieces, arcs = pieces[order], arcs[order]
    middles, shared = (arcs[1:] + arcs[:-1]) / 2, np.diff(pieces) == 0
    starts, ends = curve.starts[pieces], curve.ends[pieces]
    starts[1:][shared], ends[:-1][shared] = middles[shared], middles[shared]
    within = arcs.clip(starts + domain.nudge / 100, ends - domain.nudge / 100)
    normals = curve.signs[pieces, None] * curve.outline.normals(within) + 0.0
    points = curve.outline.points(arcs)
    for column in (0, 1):
        _snap(points[:, column], lines[column], domain.nudge / 1000)
    return Sample(points, ends - starts, normals)


def _crossings(domain: Domain, curve: Curve, column: int, line: Array) -> tuple[Indices, Array]:
    """The piece and the arc length of each crossing with the grid lines of one axis."""
    first, last = (curve.outline.points(arcs)[:, column] for arcs in (curve.starts, curve.ends))
    slack = domain.nudge / 1000
    low, high = np.minimum(first, last) - slack, np.maximum(first, last) - slack
    pieces, ranks = between(line, low, high)
    values = line[ranks].clip(low[pieces] + slack, high[pieces] + slack)
    lower = np.where(first < last, curve.starts, curve.ends)[pieces]
    upper = np.where(first < last, curve.ends, curve.starts)[pieces]
    return pieces, turning(lambda a: curve.outline.points(a)[:, column] > values, lower, upper)


def _snap(values: Array, line: Array, slack: float) -> None:
    """Takes the rounding out of the values that lie on a line."""
    rows, ranks = between(line, values - slack, values + slack)
    values[rows] = line[ranks]
