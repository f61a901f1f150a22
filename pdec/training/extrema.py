"""The largest value of a function over a place: dense samples, then a shrinking local search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.formula import Array, Mask
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import sample

_STARTS = 6
_TRIALS = 24
_ROUNDS = 60
_SHRINK = 0.7

Function = Callable[[Sample], Array]


def largest(
    function: Function, domain: Domain, place: Place, rows: Array, kept: Sequence[str], count: int
) -> Array:
    """For each of `rows`, whose `kept` coordinates stay as they are, from `count` samples."""
    held = tuple((axis.name, axis.low) for axis in domain.axes if axis.name in kept)
    place = replace(place, fixed=place.fixed + held)
    columns = [domain.index(name) for name in kept]
    dense = _dense(domain, place, count)
    starts, values = [], []
    for row in rows:
        dense.points[:, columns] = row[columns]
        found = _defined(function(dense))
        best = np.resize(found.argsort()[::-1][:_STARTS], _STARTS)
        starts.append((best, dense.points[best]))
        values.append(found[best])
    chosen, points = (np.concatenate(parts) for parts in zip(*starts, strict=True))
    seeds = replace(dense.select(chosen), points=points)
    climbed = _climb(function, domain, place, seeds, np.concatenate(values), count)
    return np.asarray(climbed.reshape(len(rows), _STARTS).max(axis=1))


def _dense(domain: Domain, place: Place, count: int) -> Sample:
    inside = sample(domain, place, count)
    if place.boundary or not domain.space:
        return inside
    edge = sample(domain, replace(place, boundary=True), count // 2)
    points = np.concatenate([inside.points, edge.points])
    return Sample(points, np.ones(len(points)))


def _climb(
    function: Function, domain: Domain, place: Place, seeds: Sample, values: Array, count: int
) -> Array:
    """On a boundary, steps go only along the axes that lie in it."""
    points, space = seeds.points, len(domain.space)
    free = np.tile([name not in dict(place.fixed) for name in domain.names], (len(points), 1))
    if seeds.normals is not None:
        free[:, :space] &= np.abs(seeds.normals) < 1e-12
    low, high = np.array([(axis.low, axis.high) for axis in domain.axes]).T
    spacing = count ** (-1 / max(1, free.sum(axis=1).max()))
    steps = 2 * spacing * (high - low) * free
    owners, rng = np.arange(len(points)).repeat(_TRIALS), np.random.default_rng(0)
    for _ in range(_ROUNDS if free.any() else 0):
        moves = steps[owners] * rng.uniform(-1, 1, (len(owners), len(low)))
        trials = replace(seeds.select(owners), points=(points[owners] + moves).clip(low, high))
        allowed = _on_place(domain, place, trials)
        found = np.full(len(owners), -np.inf)
        if allowed.any():
            found[allowed] = _defined(function(trials.select(allowed)))
        best = found.reshape(-1, _TRIALS).argmax(axis=1) + _TRIALS * np.arange(len(points))
        better = found[best] > values
        far = better & (np.abs(moves[best]) > 0.7 * steps).any(axis=1)
        points = np.where(better[:, None], trials.points[best], points)
        values = np.where(better, found[best], values)
        steps = np.where(far[:, None], steps, _SHRINK * steps)
    return values


def _on_place(domain: Domain, place: Place, trials: Sample) -> Mask:
    allowed = domain.contains(trials.points)
    if trials.normals is not None:
        outside = trials.points.copy()
        outside[:, : len(domain.space)] += (
            1e-4 * min(a.extent for a in domain.space) * trials.normals
        )
        allowed &= ~domain.contains(outside)
    return allowed & holds(place.where, domain, trials.points) if place.where else allowed


def _defined(values: Array) -> Array:
    """A formula may have no value at a point, as `u/r` on an axis."""
    return np.where(np.isfinite(values), values, -np.inf)
