"""The panels that suit a quantity, by the axes along which it is free."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pdec.errors import InputError
from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.results.plots.curves import family_panel, line_panel, profiles_panel, trace
from pdec.results.plots.maps import map_panel, map_panels, oriented
from pdec.results.plots.planes import Plane, cut
from pdec.results.plots.quantities import Quantity, View, caption, held
from pdec.results.plots.sheet import Panel

# Points `[n, axes]`, and the values `[n]` that were measured there.
Measured = tuple[Array, Array]

Shares = Sequence[Sequence[float]]

# Shares of the span: even ones, then those for a quick decay, then those for a periodic motion.
_FAMILY = ((0, 0.25, 0.5, 0.75, 1), (0, 0.03, 0.1, 0.3, 1), (0, 0.1, 0.2, 0.3, 0.45))
_SNAPSHOTS = ((0.1, 0.5, 1), (0.02, 0.1, 0.4))


def panels_of(quantity: Quantity, view: View, data: Sequence[Measured] = ()) -> list[Panel]:
    free = view.free(quantity)
    space = [axis for axis in free if axis.kind == "space"]
    if not free:
        raise InputError(f"--at holds every axis of {quantity.name}; `pdec eval` gives one value")
    if len(free) == 1:
        return [_curve(quantity, free[0], view, data)]
    if len(space) < 2:
        return _history(quantity, free, view)
    if len(space) == 2:
        return _snapshots(quantity, free, view)
    return _slices(quantity, space, view)


def _curve(quantity: Quantity, axis: Axis, view: View, data: Sequence[Measured]) -> Panel:
    column = quantity.domain.index(axis.name)
    marks = [(points[:, column], values) for points, values in data if len(quantity.axes) == 1]
    x, y = trace(quantity, axis, view.at)
    return line_panel(caption(quantity, view.at), axis.name, x, y, marks)


def _history(quantity: Quantity, free: Sequence[Axis], view: View) -> list[Panel]:
    """A map over the first two axes, and a family of curves for each axis after the first."""
    first, second = free[:2]
    across, up = oriented(first, second)
    at = held(quantity, free[:2], view.at)
    panels = [map_panel(cut(quantity, across, up, at, view.resolution))]
    for over in free[1:3] if quantity.kind != "angle" else ():
        at = held(quantity, (first, over), view.at)
        moments = _moments(quantity, first, over, view, _FAMILY)
        panels.append(family_panel(quantity, first, over, moments, at))
    return panels


def _snapshots(quantity: Quantity, free: Sequence[Axis], view: View) -> list[Panel]:
    at = held(quantity, free[:3], view.at)
    places = [at]
    for over in free[2:3]:
        moments = _moments(quantity, free[0], over, view, _SNAPSHOTS)
        places = [{**at, over.name: moment} for moment in moments]
    resolution = view.resolution if len(places) == 1 else view.resolution * 2 // 3
    return map_panels([cut(quantity, free[0], free[1], own, resolution) for own in places])


def _slices(quantity: Quantity, space: Sequence[Axis], view: View) -> list[Panel]:
    """Three planes; beyond three axes, two planes and a curve along each axis."""
    time, panels = quantity.domain.time, []
    moments = [{time.name: t} for t in view.times] if time and view.times else [{}]
    pairs = list(combinations(space, 2)) if len(space) == 3 else [space[:2], space[-2:]]
    for moment in moments:
        centre = held(quantity, (), {**moment, **view.at})
        planes: list[Plane] = [
            cut(quantity, a, b, held(quantity, (a, b), centre), view.resolution // 2)
            for a, b in pairs
        ]
        panels += map_panels(planes)
        if len(space) > 3:
            panels.append(profiles_panel(quantity, space, centre))
    return panels


def _moments(quantity: Quantity, axis: Axis, over: Axis, view: View, shares: Shares) -> list[float]:
    """Even steps, unless those show nearly the same curve twice."""
    if over.kind == "time" and view.times:
        return list(view.times)
    if over.kind != "time":
        return np.linspace(over.low, over.high, len(shares[0])).tolist()
    even, *others = ([over.low + over.extent * share for share in own] for own in shares)
    at = held(quantity, (axis, over), view.at)

    def nearest(moments: Sequence[float]) -> float:
        curves = [trace(quantity, axis, {**at, over.name: t}, 101)[1] for t in moments]
        return min(float(np.nansum(np.abs(a - b))) for a, b in combinations(curves, 2))

    uneven = max(others, key=nearest)
    return uneven if nearest(uneven) > 4 * nearest(even) else even
