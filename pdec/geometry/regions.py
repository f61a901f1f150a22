"""Unions, differences and intersections of solids."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from pdec.geometry.formula import Array, Mask
from pdec.geometry.solids import Solid


@dataclass(frozen=True)
class Combined:
    """A difference takes every later part from the first."""

    operator: Literal["+", "-", "&"]
    parts: tuple[Region, ...]


Region: TypeAlias = Solid | Combined


def solids(region: Region) -> list[Solid]:
    """Each solid once, in order."""
    if not isinstance(region, Combined):
        return [region]
    return list(dict.fromkeys(solid for part in region.parts for solid in solids(part)))


def bounds(region: Region) -> tuple[Array, Array]:
    """A box around the region, which need not be tight."""
    if not isinstance(region, Combined):
        return region.bounds
    lows, highs = np.array([bounds(part) for part in region.parts]).swapaxes(0, 1)
    if region.operator == "+":
        return lows.min(axis=0), highs.max(axis=0)
    return (lows[0], highs[0]) if region.operator == "-" else (lows.max(axis=0), highs.min(axis=0))


def inside(region: Region, points: Array) -> Mask:
    """Points on an edge may fall either way."""
    return _combined(region, lambda solid: solid.inside(points))


def closure(region: Region, points: Array, slack: float) -> Mask:
    """Which points are inside or on the edge. A face that was cut away flush is neither."""
    found = inside(region, points)
    rows = np.flatnonzero(~found)
    near = {solid: solid.near(points[rows], slack) for solid in solids(region)}
    edges = np.sum(list(near.values()), axis=0)
    across = _combined(region, lambda solid: solid.inside(points[rows]) ^ near[solid])
    found[rows[across & (edges == 1)]] = True
    rows = rows[edges > 1]
    for steps in np.split(4 * slack * directions(256, points.shape[1]), 16) if len(rows) else ():
        found[rows] = _around(region, points[rows], steps).any(axis=0)
        rows = rows[~found[rows]]
    return found


def on_edge(region: Region, points: Array, step: float) -> Mask:
    """Which points have both the region and its outside a small step away."""
    steps = step * directions(points.shape[1] + 1, points.shape[1])
    around = _around(region, points, np.vstack([steps, -steps]))
    return np.asarray(around.any(axis=0) & ~around.all(axis=0))


def facing(region: Region, solid: Solid, points: Array, steps: Array) -> Array:
    """For points on a solid's edge: 1 where the step across it leaves the region, -1 where it
    enters, else 0. Of faces that coincide, only the first solid's counts."""
    sides = np.vstack([points - steps, points + steps])
    every = solids(region)
    states = {other: other.inside(sides).reshape(2, -1) for other in every}
    behind, ahead = _combined(region, states.__getitem__)
    signs = behind.astype(float) - ahead
    for earlier in every[: every.index(solid)]:
        signs[states[earlier][0] != states[earlier][1]] = 0.0
    return np.asarray(signs)


@cache
def directions(count: int, dimension: int) -> Array:
    """Fixed unit vectors that lie in no face."""
    vectors = np.random.default_rng(0).normal(size=(count, dimension))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _around(region: Region, points: Array, steps: Array) -> Mask:
    moved = (points + steps[:, None]).reshape(-1, points.shape[1])
    return inside(region, moved).reshape(len(steps), len(points))


def _combined(region: Region, test: Callable[[Solid], Mask]) -> Mask:
    if not isinstance(region, Combined):
        return test(region)
    first, *others = (_combined(part, test) for part in region.parts)
    for other in others:
        other = ~other if region.operator == "-" else other
        first = first | other if region.operator == "+" else first & other
    return first
