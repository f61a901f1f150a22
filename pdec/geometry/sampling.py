"""Evenly spread points on a place, with the measure that each stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pdec.geometry.cube import kronecker, sobol
from pdec.geometry.cutting import cut
from pdec.geometry.domain import Domain, Place, Sample
from pdec.geometry.interfaces import curved, flat
from pdec.geometry.patches import Patch, cells
from pdec.geometry.predicates import shapes
from pdec.geometry.shaped import shaped_patches

# However small a patch is, it gets this part of an equal share of the points.
_LEAST_SHARE = 0.25
# A sliver found by rejection gets only as many of those as these candidates yield.
_MOST_SPARE_CANDIDATES = 2**16
_MOST_CANDIDATE_COORDINATES = 2**23


def sample(
    domain: Domain, place: Place, count: int, rng: np.random.Generator | None = None
) -> Sample:
    """About `count` fresh low-discrepancy points, whose weights sum to the place's measure.

    The measure runs over time and parameters too, unless the place fixes them. Under a curved
    condition the sum is an estimate. Isolated points come once each, with weight 1.
    Without `rng` the points are the same at every call, and the slow import of SciPy is spared.
    """
    parts = patches(domain, place)
    if not parts or count <= 0:
        faced = place.boundary or place.across is not None
        normals = np.empty((0, len(domain.space))) if faced else None
        return Sample(np.empty((0, len(domain.axes))), np.empty(0), normals)
    shares = _shares(parts, count)
    return joined([_draw(part, count * shares[index], rng) for index, part in enumerate(parts)])


def dimension(domain: Domain, place: Place) -> int:
    """The number of directions along the place, time and parameters included; -1 if it is empty."""
    return max((patch.dimension for patch in patches(domain, place)), default=-1)


def measure(domain: Domain, place: Place) -> float:
    """The place's length, area or volume, or the number of its points."""
    return float(sum(patch.measure for patch in patches(domain, place)))


@lru_cache(maxsize=1024)
def patches(domain: Domain, place: Place) -> tuple[Patch, ...]:
    """The place as disjoint patches of one dimension."""
    if place.across is not None:
        if not place.fixed:
            return tuple(curved(domain, place))
        return tuple(flat(domain, place, patches(domain, replace(place, across=None))))
    found: list[Patch] = []
    if domain.region is not None or (place.where is not None and shapes(place.where)):
        found += shaped_patches(domain, place)
    else:
        for cell in cells(domain, place):
            found += [cell] if place.where is None else cut(cell, domain, place.where)
    highest = max((patch.dimension for patch in found), default=0)
    return tuple(patch for patch in found if patch.dimension == highest)


def _shares(parts: Sequence[Patch], count: int) -> list[float]:
    measures = np.array([part.measure for part in parts])
    yields = np.array([part.coverage for part in parts]) * _MOST_SPARE_CANDIDATES
    least = np.minimum(_LEAST_SHARE / len(parts), yields / count)
    shares = np.maximum(measures / measures.sum(), least)
    return list(shares / shares.sum())


def _draw(patch: Patch, count: float, rng: np.random.Generator | None) -> Sample:
    if patch.dimension == 0:
        return patch.map(np.empty((1, 0)))
    most = max(count, _MOST_CANDIDATE_COORDINATES / patch.dimension)
    candidates = round(min(max(count, 1.0) / patch.coverage, most))
    if rng is None:
        return patch.map(kronecker(candidates, patch.dimension))
    return patch.map(sobol(candidates, patch.dimension, rng))


def joined(samples: Sequence[Sample]) -> Sample:
    normals = [part.normals for part in samples if part.normals is not None]
    return Sample(
        np.ascontiguousarray(np.concatenate([part.points for part in samples])),
        np.concatenate([part.weights for part in samples]),
        np.concatenate(normals) if normals else None,
    )
