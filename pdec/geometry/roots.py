"""The zeros of smooth functions along many segments at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pdec.geometry.formula import Array
from pdec.geometry.polygons import Indices

Levels = Callable[[Array], Array]

_SCAN = np.linspace(0, 1, 7)
_STEP = 1e-6
_MOST_STEPS = 60


def zeros(levels: Levels, origins: Array, spans: Array) -> tuple[Indices, Array, Indices]:
    """The segment, the `t` in `origin + t*span` and the column of each zero of `levels`."""

    def scanned(shares: Array) -> Array:
        points = origins[:, None] + shares[:, None] * spans[:, None]
        return levels(points.reshape(-1, origins.shape[1])).reshape(len(origins), len(shares), -1)

    def value(own: Indices, t: Array) -> Array:
        points = origins[rows[own]] + t[:, None] * spans[rows[own]]
        return levels(points)[np.arange(len(t)), columns[own]]

    def rise(own: Indices, t: Array) -> Array:
        return value(own, t + _STEP) - value(own, t)

    values = scanned(_SCAN)
    below, rises = values < 0, scanned(_SCAN + _STEP) - values
    crosses = below[:, 1:] != below[:, :-1]
    rows, steps, columns = np.nonzero(crosses)
    brackets = [(rows, columns, _SCAN[steps], _SCAN[steps + 1])]
    # Two zeros within one step of the scan have an extremum between them.
    close = np.abs(values) * _STEP < 2 * _SCAN[1] * np.abs(rises)
    dips = ~crosses & (rises[:, 1:] * rises[:, :-1] < 0) & (close[:, 1:] | close[:, :-1])
    if dips.any():
        rows, steps, columns = np.nonzero(dips)
        low, high = _SCAN[steps], _SCAN[steps + 1]
        turn = _zero(rise, low, high, _STEP) + _STEP / 2
        met = (value(np.arange(len(rows)), turn) < 0) != below[rows, steps, columns]
        brackets += [(rows[met], columns[met], end[met], turn[met]) for end in (low, high)]
    rows, columns, low, high = map(np.concatenate, zip(*brackets, strict=True))
    if not len(rows):
        return rows, low, columns
    return rows, _zero(value, low, high, 1e-13), columns


def _zero(
    function: Callable[[Indices, Array], Array], old: Array, new: Array, tolerance: float
) -> Array:
    """The Anderson-Bjorck method in each bracket. It bisects where a value is not finite."""
    own, roots = np.arange(len(new)), new.copy()
    at_old, at_new = function(own, old), function(own, new)
    for _ in range(_MOST_STEPS):
        with np.errstate(all="ignore"):
            share = at_new / (at_new - at_old)
            share = np.where(np.isfinite(at_new + at_old + share), share.clip(0, 1), 0.5)
            step = share * (old - new) * (at_new != 0)
            roots[own] = new + step
            going = np.abs(step) > tolerance
            if not going.any():
                break
            own, old, new, at_old, at_new = (x[going] for x in (own, old, new, at_old, at_new))
            found = function(own, roots[own])
            crossed, damping = (found < 0) != (at_new < 0), 1 - found / at_new
            at_old = np.where(crossed, at_new, at_old * np.where(damping > 0, damping, 0.5))
        old, new, at_new = np.where(crossed, new, old), roots[own], found
    return roots
