"""Frames along time or a parameter, on scales that stay still, as a GIF."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from pdec.errors import InputError
from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.results.plots.curves import INK, rule, trace
from pdec.results.plots.maps import Scale, map_panel, scale_of
from pdec.results.plots.overview import titled
from pdec.results.plots.planes import Plane, cut
from pdec.results.plots.quantities import Quantity, View, along, caption, held
from pdec.results.plots.sheet import HEIGHT, WIDTH, Panel, Row
from pdec.results.solution import Solution

FRAMES = 41
_DPI, _MILLISECONDS = 100, 100


def animate(
    solution: Solution, quantities: Sequence[Quantity], view: View, frames: int = FRAMES
) -> bytes:
    axes = solution.layout.domain.axes
    clock = next((a for a in axes if a.kind != "space" and a.name not in view.at), None)
    if clock is None or not all(set(view.free(q)) - {clock} for q in quantities):
        raise InputError("an animation needs time or a parameter, and another free axis to show")
    moments = view.times if view.times and clock.kind == "time" else along(clock, frames).tolist()
    scenes = [_scene(quantity, clock, moments, view) for quantity in quantities]

    def pictures() -> Iterator[Image.Image]:
        for moment in moments:
            figure = titled(solution, [scene(moment) for scene in scenes])
            figure.savefig(raw := io.BytesIO(), format="tiff", dpi=_DPI)
            yield Image.open(raw).convert("RGB")

    rest, film = pictures(), io.BytesIO()
    next(rest).save(film, "GIF", save_all=True, append_images=rest, duration=_MILLISECONDS, loop=0)
    return film.getvalue()


def _scene(
    quantity: Quantity, clock: Axis, moments: Sequence[float], view: View
) -> Callable[[float], Row]:
    others = [axis for axis in view.free(quantity) if axis != clock]
    shown = [axis for axis in others if axis.kind == "space"][:3] or others[:1]
    centre = held(quantity, (clock,), view.at)

    def place(moment: float, *free: Axis) -> dict[str, float]:
        return held(quantity, free, {**centre, clock.name: moment})

    def planes(moment: float) -> list[Plane]:
        pairs = combinations(shown, 2)
        return [cut(quantity, a, b, place(moment, a, b), view.resolution // 2) for a, b in pairs]

    def curve(moment: float) -> tuple[Array, Array]:
        return trace(quantity, shown[0], place(moment, shown[0]))

    if len(shown) == 1:
        scale = scale_of(np.concatenate([_ends(curve(moment)[1]) for moment in moments]))
        return lambda t: [_still(caption(quantity, place(t, *shown)), shown[0], *curve(t), scale)]
    ends = [_ends(plane.values) for moment in moments for plane in planes(moment)]
    scale = scale_of(np.concatenate(ends), quantity.kind)
    return lambda moment: [map_panel(plane, scale) for plane in planes(moment)]


def _ends(values: Array) -> Array:
    return np.array([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)])


def _still(title: str, axis: Axis, x: Array, y: Array, scale: Scale) -> Panel:
    def draw(axes: Axes) -> None:
        margin = 0.05 * (scale.high - scale.low)
        axes.plot(x, y, color=INK, lw=1.8)
        axes.set(xlim=(axis.low, axis.high), ylim=(scale.low - margin, scale.high + margin))
        rule(axes, axis.name)

    return Panel(title, draw, (1.4 * WIDTH, 1.2 * HEIGHT))
