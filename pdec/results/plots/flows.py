"""Streamlines of two quantities, over their magnitude."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from pdec.errors import InputError
from pdec.results.plots.maps import Scale, map_panel, scale_of, size_of
from pdec.results.plots.planes import cut
from pdec.results.plots.quantities import Quantity, View, held, magnitude
from pdec.results.plots.sheet import Panel

_LINES_AN_INCH = 0.25
_DIVERGENCE = 0.05


def flow_panel(first: Quantity, second: Quantity, view: View) -> Panel:
    space = [axis for axis in view.free(first) if axis.kind == "space"]
    if len(space) != 2:
        raise InputError(
            f"streamlines need two free axes of space, not {len(space)}; --at holds any others"
        )
    speed = magnitude(f"|({first.name}, {second.name})|", first, second)
    at = held(speed, space, view.at)
    plane, u, v = (cut(q, space[0], space[1], at, view.resolution) for q in (speed, first, second))
    width, height = size_of(*space)

    def streamlines(axes: Axes) -> None:
        density = (_LINES_AN_INCH * width, max(_LINES_AN_INCH * height, 0.55))
        axes.streamplot(
            *plane.lines, u.values, v.values, density, 0.55, "white", arrowsize=0.6, minlength=0.15
        )

    scale = Scale("viridis", 0.0, scale_of(plane.values).high)
    panel = map_panel(plane, scale, streamlines)
    return replace(panel, title=f"streamlines and {panel.title}")


def solenoidal_pair(quantities: Sequence[Quantity], view: View) -> Sequence[Quantity]:
    """The first two neighbours that have no divergence in a plane, as a velocity has none."""
    for pair in pairwise(quantities):
        space = [axis for axis in view.free(pair[0]) if axis.kind == "space"]
        if len(space) != 2 or pair[0].axes != pair[1].axes:
            continue
        at = held(pair[0], space, view.at)
        u, v = (cut(q, space[0], space[1], at, view.resolution) for q in pair)
        u_x = np.gradient(u.values, u.lines[0], axis=1)
        v_y = np.gradient(v.values, v.lines[1], axis=0)
        if np.nansum(np.abs(u_x + v_y)) < _DIVERGENCE * np.nansum(np.abs(u_x) + np.abs(v_y)):
            return pair
    return ()
