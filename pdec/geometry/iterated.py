"""Iterated Gauss rules on the kept parts of boxes.

Fibres run along the last axis and are cut where they cross an edge. Each axis before it is cut
where the pattern of those crossings changes, so that every panel's integrand is smooth inside.
A box that is flat along its first axes stands for one slice, or one fibre.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from pdec.geometry.fibres import FULL, Shape, chords, divided, mixed
from pdec.geometry.formula import Array, Mask
from pdec.geometry.polygons import Indices, between

_MOST_HALVINGS = 12
_MOST_CHANGES_A_BOX = 256


@dataclass(frozen=True)
class Effort:
    """Nodes in an uncut panel, the error allowed in a box of size 1, and samples a search."""

    count: int
    tolerance: float
    scan: int

    def resolution(self, later: int) -> float:
        """How closely a change is found. Each later axis smooths it by one more order."""
        return float(25 * self.tolerance ** (1 / later))


@cache
def unit_rule(count: int, crowded: bool = False) -> tuple[Array, Array]:
    """Gauss on [0, 1]. If crowded, in the u of x = sin^2 u, which smooths square-root ends."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    if not crowded:
        return (nodes + 1) / 2, weights / 2
    weights = weights * np.cos(np.pi / 2 * nodes)
    return (1 + np.sin(np.pi / 2 * nodes)) / 2, weights / weights.sum()


def iterated(shape: Shape, low: Array, high: Array, effort: Effort) -> tuple[Array, Array]:
    """Nodes and weights for the boxes from `low` to `high`, both `[boxes, axes]`."""
    weights, last = np.ones(len(low)), low.shape[1] - 1
    for axis in range(last + 1):
        if not len(low):
            break
        if axis == last:
            owners, starts, ends, _ = chords(shape, low, high)
            owners, shares, more = _spread(owners, starts, ends, unit_rule(effort.count))
        else:
            owners, shares, more = _across(shape, low, high, axis, effort)
        weights = weights[owners] * more * (high - low)[owners, axis]
        low, high = _sliced(low, high, axis, owners, shares)
    return low, weights


def _spread(
    owners: Indices, starts: Array, ends: Array, rule: tuple[Array, Array]
) -> tuple[Indices, Array, Array]:
    widths = (ends - starts)[:, None]
    nodes = starts[:, None] + widths * rule[0]
    return owners.repeat(len(rule[0])), nodes.ravel(), (widths * rule[1]).ravel()


def _sliced(
    low: Array, high: Array, axis: int, owners: Indices, shares: Array
) -> tuple[Array, Array]:
    low, high = low[owners], high[owners]
    low[:, axis] = high[:, axis] = low[:, axis] + shares * (high[:, axis] - low[:, axis])
    return low, high


def _patterns(shape: Shape, low: Array, high: Array, axis: int, effort: Effort) -> Indices:
    """For boxes that are flat before `axis`: 0 if empty, `FULL` if uncut, or else a hash."""
    if axis == low.shape[1] - 1:
        return chords(shape, low, high)[3]
    owners, _, patterns = _scanned(shape, low, high, axis, effort)
    new = (np.diff(owners, prepend=-1) != 0) | (np.diff(patterns, prepend=0) != 0)
    owners, patterns = owners[new], patterns[new]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    ranks = np.arange(len(owners)) - firsts[owners]
    return np.add.reduceat(np.where(ranks, mixed(patterns + ranks), patterns), firsts)


def _landmarks(shape: Shape, low: Array, high: Array, axis: int) -> tuple[Indices, Array]:
    """The landmarks that are level with each box, as shares of its extent along the axis."""
    points = shape.landmarks[np.argsort(shape.landmarks[:, axis])]
    owners, ranks = between(points[:, axis], low[:, axis], high[:, axis])
    level = ((points[ranks] >= low[owners]) & (points[ranks] <= high[owners]))[:, axis:].all(1)
    owners, values = owners[level], points[ranks[level], axis]
    return owners, (values - low[owners, axis]) / (high - low)[owners, axis]


def _scanned(
    shape: Shape, low: Array, high: Array, axis: int, effort: Effort
) -> tuple[Indices, Array, Indices]:
    """The patterns of slices: evenly spaced, and on both sides of each likely change."""
    later = low.shape[1] - axis - 1
    corners = np.array([[False] * (axis + 1) + [*c] for c in product((False, True), repeat=later)])
    origins = np.where(corners, high[:, None], low[:, None]).reshape(-1, low.shape[1])
    spans = ((high - low) * np.eye(low.shape[1])[axis]).repeat(len(corners), axis=0)
    rows, marks, _ = shape.crossings(origins, spans)
    owners, shares = _landmarks(shape, low, high, axis)
    owners, shares = np.append(owners, rows // len(corners)), np.append(shares, marks)
    gap = 0.4 * effort.resolution(later)
    even = np.linspace(0, 1, effort.scan)
    owners = np.concatenate([owners, owners, np.arange(len(low)).repeat(len(even))])
    shares = np.concatenate([shares - gap, shares + gap, np.tile(even, len(low))])
    order = np.lexsort((shares, owners))
    owners, shares = owners[order], shares[order].clip(gap, 1 - gap)
    slices = _sliced(low, high, axis, owners, shares)
    return owners, shares, _patterns(shape, *slices, axis + 1, effort)


def _changes(
    shape: Shape, low: Array, high: Array, axis: int, effort: Effort
) -> tuple[Indices, Array, Mask]:
    """Where the slices' pattern changes, and which boxes no edge enters."""
    owners, shares, patterns = _scanned(shape, low, high, axis, effort)
    uncut = np.bincount(owners, (patterns != 0) & (patterns != FULL), len(low)) == 0
    at = np.flatnonzero((np.diff(owners) == 0) & (np.diff(patterns) != 0))
    owners, marks = owners[at], np.column_stack([shares[at], shares[at + 1]])
    patterns = np.column_stack([patterns[at], patterns[at + 1]])
    found, narrow = [], effort.resolution(low.shape[1] - axis - 1)
    while True:
        done = marks[:, 1] - marks[:, 0] <= narrow
        done |= np.bincount(owners)[owners] > _MOST_CHANGES_A_BOX
        found.append((owners[done], marks[done].mean(axis=1)))
        if done.all():
            break
        owners, ends = owners[~done], patterns[~done]
        marks = np.linspace(marks[~done, 0], marks[~done, 1], 2 * effort.scan - 3, axis=1)
        slices = _sliced(low, high, axis, owners.repeat(marks.shape[1] - 2), marks[:, 1:-1].ravel())
        inner = _patterns(shape, *slices, axis + 1, effort).reshape(len(owners), -1)
        patterns = np.hstack([ends[:, :1], inner, ends[:, 1:]])
        rows, steps = np.nonzero(np.diff(patterns))
        pairs = rows[:, None], steps[:, None] + np.arange(2)
        owners, marks, patterns = owners[rows], marks[pairs], patterns[pairs]
    owners, shares = map(np.concatenate, zip(*found, strict=True))
    uncut[owners] = False
    corners, more = _landmarks(shape, low, high, axis)
    return np.append(owners, corners), np.append(shares, more), uncut


def _across(
    shape: Shape, low: Array, high: Array, axis: int, effort: Effort
) -> tuple[Indices, Array, Array]:
    """The slices at which to integrate: their boxes, shares of the axis, and weights."""
    rows, marks, uncut = _changes(shape, low, high, axis, effort)
    owners, starts, ends, _ = divided(len(low), rows, marks)
    # Two finds of one change would leave a sliver, full of nodes of no weight.
    narrow = effort.resolution(low.shape[1] - axis - 1)
    previous = np.where(starts == 0, -1.0, np.roll(starts, 1))
    apart = (starts - previous > narrow) & (starts > 0) & (starts < 1 - narrow)
    owners, starts, ends, _ = divided(len(low), owners[apart], starts[apart])
    plain, cut = uncut[owners], ~uncut[owners]
    found = [_spread(owners[plain], starts[plain], ends[plain], unit_rule(effort.count))]
    panels = owners[cut], starts[cut], ends[cut]
    if axis < low.shape[1] - 2:
        found.append(_spread(*panels, unit_rule(2 * effort.count, crowded=True)))
    else:
        found += _adapted(shape, low, high, panels, effort)
    owners, shares, weights = map(np.concatenate, zip(*found, strict=True))
    return owners, shares, weights


def _adapted(
    shape: Shape, low: Array, high: Array, panels: tuple[Indices, Array, Array], effort: Effort
) -> list[tuple[Indices, Array, Array]]:
    """The shortest rule in each panel that agrees with a long one, after halving if none does."""
    count = effort.count
    kinds = (count, False), (count + 3, False), (2 * count, True), (3 * count, True)
    rules = [unit_rule(*kind) for kind in (*kinds, (4 * count + 1, True))]
    together = np.concatenate([r[0] for r in rules]), np.concatenate([r[1] for r in rules])
    firsts = np.cumsum([0, *(len(rule[0]) for rule in rules[:-1])])
    (owners, starts, ends), found = panels, []
    for halvings in range(_MOST_HALVINGS + 1):
        if not len(owners):
            break
        boxes, shares, weights = _spread(owners, starts, ends, together)
        fibres, a, b, _ = chords(shape, *_sliced(low, high, low.shape[1] - 2, boxes, shares))
        # Two trial integrands, 1 and exp(u + t - 1), as the error in one may vanish by chance.
        parts = b - a, (np.exp(b) - np.exp(a)) * np.exp(shares[fibres] - 1)
        trials = np.array([np.bincount(fibres, part, len(boxes)) for part in parts]) * weights
        sums = np.add.reduceat(trials.reshape(2, len(owners), -1), firsts, axis=2)
        good = np.abs(sums - sums[..., -1:]).max(axis=0) <= 10 * effort.tolerance
        good[:, -1] = halvings == _MOST_HALVINGS
        for index, rule in enumerate(rules):
            own = good[:, index] & (good.argmax(axis=1) == index)
            found.append(_spread(owners[own], starts[own], ends[own], rule))
        left, middles = ~good.any(axis=1), (starts + ends) / 2
        owners = np.tile(owners[left], 2)
        starts, ends = np.append(starts[left], middles[left]), np.append(middles[left], ends[left])
    return found
