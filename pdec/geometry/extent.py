"""The domain that a region fills, and the corners of a plane one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdec.geometry import regions
from pdec.geometry.curves import Curve
from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.formula import Array
from pdec.geometry.patches import Cell
from pdec.geometry.regions import Combined, Region
from pdec.geometry.sampling import patches, sample
from pdec.geometry.solids import Box

_BOUNDARY = Place(boundary=True)
_SURVEY_POINTS = 100_000
_MARGIN = 0.02
_STRAIGHT = 1e-6


class Corners(NamedTuple):
    """Points `[n, 2]`, and the interior angle `[n]` at each: above pi at a re-entrant one."""

    points: Array
    angles: Array


def filled(names: Sequence[str], region: Region) -> Domain | None:
    """The region with axes that fit it closely, or None if it is empty."""
    low, high = regions.bounds(region)
    if not (low < high).all():
        return None
    loose = _domain(names, low, high, region)
    if not isinstance(region, Combined):
        return replace(loose, region=None) if isinstance(region, Box) else loose
    if not patches(loose, _BOUNDARY):
        return None
    least, most = _extremes(loose)
    margin = _MARGIN * (most - least) * (len(names) > 2)
    ends = np.vstack([solid.bounds for solid in regions.solids(region)])
    least, most = -_outward(-least, -ends, margin, loose), _outward(most, ends, margin, loose)
    return _domain(names, np.maximum(least, low), np.minimum(most, high), region)


def corners(domain: Domain) -> Corners:
    """Where the boundary of a plane domain is not smooth. Other domains have none."""
    plane = Domain(domain.space, domain.region or domain.box)
    found = _curves(plane) if len(domain.space) == 2 else []
    if not found:
        return Corners(np.empty((0, len(domain.space))), np.empty(0))
    tails, heads, leaving, arriving = map(np.concatenate, zip(*map(_directed, found), strict=True))
    angles = np.full(len(heads), np.pi)
    for index, head in enumerate(heads):
        following = np.abs(tails - head).max(axis=1) <= 30 * domain.nudge
        if following.any():
            turns = arriving[index] + np.pi - leaving[following]
            angles[index] = max(((turns + _STRAIGHT) % (2 * np.pi)).min() - _STRAIGHT, 0.0)
    bent = np.abs(angles - np.pi) > _STRAIGHT
    return Corners(heads[bent], angles[bent])


def _directed(curve: Curve) -> tuple[Array, Array, Array, Array]:
    """Each piece's ends, and the normal's angle at them, walking with the inside on the left."""
    shares = np.where(curve.signs > 0, [[0.0], [1.0]], [[1.0], [0.0]])
    tails, heads = (curve.outline.points(curve.at(share)) for share in shares)
    # Just within a piece, since at a vertex the normal may be that of the next edge.
    inset = 8 * np.spacing(curve.ends) / (curve.ends - curve.starts)
    normals = (curve.outline.normals(curve.at(s.clip(inset, 1 - inset))) for s in shares)
    leaving, arriving = (np.arctan2(*(curve.signs * normal.T)[::-1]) for normal in normals)
    return tails, heads, leaving, arriving


def _curves(domain: Domain) -> list[Curve]:
    return [patch for patch in patches(domain, _BOUNDARY) if isinstance(patch, Curve)]


def _extremes(domain: Domain) -> tuple[Array, Array]:
    """Exact in the plane and for boxes; elsewhere a little short."""
    ends = [end for curve in _curves(domain) for end in _directed(curve)[:2]]
    if not ends:
        flat = [[p.low, p.high] for p in patches(domain, _BOUNDARY) if isinstance(p, Cell)]
        ends = [sample(domain, _BOUNDARY, _SURVEY_POINTS).points, *map(np.array, flat)]
    return np.vstack(ends).min(axis=0), np.vstack(ends).max(axis=0)


def _outward(found: Array, ends: Array, margin: Array, domain: Domain) -> Array:
    """The nearest bound of a solid at or just beyond each value, or else the whole margin."""
    beyond = np.where(ends >= found - domain.nudge, ends, np.inf).min(axis=0)
    return np.where(beyond <= found + margin + domain.nudge, beyond, found + margin)


def _domain(names: Sequence[str], low: Array, high: Array, region: Region) -> Domain:
    spans = zip(names, low.tolist(), high.tolist(), strict=True)
    return Domain(tuple(Axis(name, "space", a, b) for name, a, b in spans), region)
