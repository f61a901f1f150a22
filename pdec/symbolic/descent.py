"""Moving points to where a function's magnitude is least, in the unit cube."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pdec.geometry.formula import Array

_MOST_STEPS, _NUDGE, _MOST_CURVED = 30, 1e-10, 4
# Multiples of Newton's step: long for multiple roots, short near a least value that is not zero.
_STRIDES = np.array([0.0, 1.0, 2.0, 3.0, 4.0, 0.5, 0.1, 1e-2, 1e-3, 1e-4])[:, None, None]

Function = Callable[[Array], Array]


def descended(function: Function, points: Array) -> Array:
    """`function` maps points `[..., axes]` to values."""
    points, moving = points.copy(), np.arange(len(points))
    for _ in range(_MOST_STEPS):
        before = points[moving]
        trials = (before - np.concatenate([_STRIDES * s for s in _steps(function, before)])).clip(
            0, 1
        )
        sizes = np.abs(function(trials))
        best = np.where(np.isnan(sizes), np.inf, sizes).argmin(0)
        points[moving] = trials[best, np.arange(len(best))]
        if not len(moving := moving[np.abs(points[moving] - before).max(1) > _NUDGE]):
            break
    return points


def _steps(function: Function, points: Array) -> list[Array]:
    """Newton's step to a root, and that to a stationary point, which follows a slanted valley."""
    units = np.eye(points.shape[1])[:, None]
    slope = (function(points + _NUDGE * units) - function(points - _NUDGE * units)).T / (2 * _NUDGE)
    to_root = _finite(slope * (function(points) / (slope**2).sum(1))[:, None])
    if not 1 < len(units) <= _MOST_CURVED:
        return [to_root]
    apart = np.maximum(0.1 * np.abs(to_root).max(1, keepdims=True), _NUDGE)
    corners = [(a, b) for a in (1, -1) for b in (1, -1)]
    values = function(
        np.array([points + apart * (a * units[:, None] + b * units) for a, b in corners])
    )
    curvature = _finite(
        (values[0] - values[1] - values[2] + values[3]).T / (4 * apart[..., None] ** 2)
    )
    return [to_root, _finite((np.linalg.pinv(curvature) @ slope[..., None])[..., 0])]


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)
