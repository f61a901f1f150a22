"""Rules for integrals over a place in space, and over intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdec.geometry.cubature import cubature
from pdec.geometry.domain import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.iterated import unit_rule
from pdec.geometry.lattice import lattice
from pdec.geometry.patches import Cell
from pdec.geometry.sampling import joined, patches, sample

_NODES = {1: 6, 2: 5, 3: 4}
_SCATTERED = 2**15
_MOST_PANELS, _CLOSE = 1024, 0.2
_TAILS = 2.0 ** np.arange(-2, 3)
# Panels shrink by this ratio towards the ends of an interval, where a kernel may be singular.
_GRADED = 0.25 ** np.arange(1, 9)


def even_breaks(domain: Domain) -> list[Array]:
    cells = {1: 24, 2: 8}.get(len(domain.space), 4)
    return [np.linspace(axis.low, axis.high, cells + 1) for axis in domain.axes]


def with_walls(breaks: Array, walls: Array) -> Array:
    """With panels between close walls and beside them, more of them the finer the `breaks` are."""
    count = max(min(4 + len(breaks) // 4, _MOST_PANELS // len(walls)), 1)
    close = np.diff(walls) < _CLOSE * np.ptp(breaks)
    tails = _TAILS[: count - 1]
    shares = np.concatenate([-tails, np.linspace(0, 1, count + 1), 1 + tails])
    panels = walls[:-1][close] + shares[:, None] * np.diff(walls)[close]
    return np.unique(np.concatenate([breaks, walls, panels.ravel()]))


def halved(breaks: Array) -> Array:
    return np.union1d(breaks, breaks[:-1] + np.diff(breaks) / 2)


def quadrature(domain: Domain, place: Place, breaks: Sequence[Array]) -> Sample:
    """Nodes and weights over space, for an integrand that is smooth between each axis' `breaks`.

    The other axes stand at their lower ends. A place with a patch that has no chart gets the
    weights of a lattice, which are of low order.
    """
    space = len(domain.space)
    rest = tuple((axis.name, axis.low) for axis in domain.axes[space:])
    own = tuple(pair for pair in place.fixed if domain.index(pair[0]) < space)
    place = replace(place, fixed=own + rest)
    if space not in _NODES:
        return sample(domain, place, _SCATTERED)
    parts = patches(domain, place)
    rules = [
        _on_cell(part, breaks, _NODES[space])
        if isinstance(part, Cell)
        else cubature(domain, part, breaks[:space])
        for part in parts
    ]
    if rules and all(rule is not None for rule in rules):
        return joined([rule for rule in rules if rule is not None])
    lines = [gauss_rule(own, np.full(len(own) - 1, 2 * _NODES[space]))[0] for own in breaks]
    return lattice(domain, place, lines)


def on_intervals(
    low: Array, high: Array, breaks: Array, powers: Sequence[Array | float] = (0.0, 0.0)
) -> tuple[Array, Array, np.ndarray]:
    """Nodes, weights and each node's interval. An interval may run backwards.

    Near each end, the integrand goes as the distance to that one of the `powers`.
    """
    span = (high - low)[:, None]
    with np.errstate(all="ignore"):
        inner = np.nan_to_num((breaks - low[:, None]) / span).clip(0, 1)
    # So that no node rounds to an end.
    inner = np.where(np.minimum(inner, 1 - inner) < 1e-9, inner.round(), inner)
    fixed = np.tile([0.0, *_GRADED, *(1 - _GRADED), 1.0], (len(low), 1))
    edges = np.sort(np.hstack([fixed, inner]), axis=1)
    owner, panel = np.nonzero((np.diff(edges, axis=1) > 1e-15) & (span != 0))
    start, end = edges[owner, panel][:, None], edges[owner, panel + 1][:, None]
    unit, weights = (np.tile(own, (len(owner), 1)) for own in unit_rule(_NODES[1]))
    for side, (at, power) in enumerate(zip((start == 0, end == 1), powers, strict=True)):
        near, weights[at[:, 0]] = _end_rule(np.broadcast_to(power, low.shape)[owner[at[:, 0]]])
        unit[at[:, 0]] = 1 - near if side else near
    weights *= (end - start) * span[owner]
    nodes = low[owner, None] + (start + unit * (end - start)) * span[owner]
    return nodes.ravel(), weights.ravel(), owner.repeat(_NODES[1])


def _end_rule(powers: Array) -> tuple[Array, Array]:
    """Nodes and weights `[n, nodes]` on a tiny panel, scaled to run from its singular end to 1.

    The substitution x = u^2 serves whole and half powers. For any other, it would put nodes within
    rounding of the end, so all stand at the centroid of x^p, which is exact for x^p (a + b x).
    """
    unit, weights = unit_rule(_NODES[1])
    # Below -1, the integral exists only if a field's zero makes up the whole part.
    p = np.where(powers < 0, powers - np.ceil(powers), 0.0)[:, None]
    plain, centroid = (p == 0) | (p == -0.5), (1 + p) / (2 + p)
    mass = weights / (1 + p) / centroid**p
    return np.where(plain, unit**2, centroid), np.where(plain, 2 * unit * weights, mass)


def gauss_rule(breaks: Array, counts: np.ndarray) -> tuple[Array, Array]:
    """Nodes and weights, with `counts` of them in the cells between `breaks`."""
    rules = zip(*map(unit_rule, counts.tolist()), strict=True)
    nodes, weights = (np.concatenate(parts) for parts in rules)
    widths = np.repeat(np.diff(breaks), counts)
    return np.repeat(breaks[:-1], counts) + widths * nodes, widths * weights


def _on_cell(cell: Cell, breaks: Sequence[Array], count: int) -> Sample:
    lines, weights = [], np.ones(1)
    for own, low, high in zip(breaks, cell.low, cell.high, strict=True):
        edges = np.array([low, *own[(own > low) & (own < high)], high])
        flat = np.array([low]), np.ones(1)
        nodes, more = gauss_rule(edges, np.full(len(edges) - 1, count)) if high > low else flat
        lines.append(nodes)
        weights = np.outer(weights, more).ravel()
    points = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(len(weights), -1)
    normals = None if cell.normal is None else np.tile(cell.normal, (len(weights), 1))
    return Sample(points, weights, normals)
