"""Curves: one quantity along an axis, families of them, and phase plots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.results.plots.quantities import At, Quantity, along, caption, lattice
from pdec.results.plots.sheet import HEIGHT, WIDTH, Panel, legend, name_axes

INK, ACCENT = "#1f5fa8", "#d1495b"
CURVE_POINTS = 2001
# A curve that turns this often needs a wide panel.
_BUSY = 16


def trace(quantity: Quantity, axis: Axis, at: At, count: int = CURVE_POINTS) -> tuple[Array, Array]:
    x = along(axis, count)
    return x, quantity(lattice(quantity.domain, {axis.name: x}, at))


def rule(axes: Axes, across: str, up: str = "") -> None:
    axes.grid(color="0.9", lw=0.5)
    axes.set_axisbelow(True)
    name_axes(axes, across, up)


def line_panel(
    title: str, across: str, x: Array, y: Array, data: Sequence[tuple[Array, Array]] = ()
) -> Panel:
    steps = np.diff(y[np.isfinite(y)])
    steps = steps[np.abs(steps) > 1e-3 * np.abs(steps).max(initial=0.0)]
    busy = np.sum(np.diff(np.sign(steps)) != 0) > _BUSY

    def draw(axes: Axes) -> None:
        lines = axes.plot(x, y, color=INK, lw=1.0 if busy else 1.5)
        for places, values in data:
            size = 4.0 if len(values) < 200 else 1.5
            layer = 2.1 if len(values) < 200 else 1.9
            lines += axes.plot(places, values, "o", color=ACCENT, ms=size, mew=0, zorder=layer)
        if data:
            legend(axes, lines[:2], ["fit", "data"])
        axes.margins(x=0.02 if data else 0)
        rule(axes, across)

    return Panel(title, draw, (2 * WIDTH if busy else WIDTH, HEIGHT), bool(data))


def family_panel(
    quantity: Quantity, axis: Axis, over: Axis, values: Sequence[float], at: At
) -> Panel:
    """Along `axis`, for each of the `values` of another."""
    curves = [trace(quantity, axis, {**at, over.name: value}, 801) for value in values]
    labels = [f"{value:.4g}" for value in values]
    return bundle_panel(caption(quantity, at), axis.name, curves, labels, over.name)


def profiles_panel(quantity: Quantity, axes: Sequence[Axis], at: At) -> Panel:
    """Along each axis in turn, through one point."""
    curves = [(np.linspace(0, 1, 201), trace(quantity, axis, at, 201)[1]) for axis in axes]
    title = f"{quantity.name} along each axis"
    return bundle_panel(title, "share of the axis", curves, [axis.name for axis in axes])


def bundle_panel(
    title: str,
    across: str,
    curves: Sequence[tuple[Array, Array]],
    labels: Sequence[str],
    key: str = "",
) -> Panel:
    def draw(axes: Axes) -> None:
        colours = colormaps["plasma"](np.linspace(0, 0.85, len(curves)))
        for curve, colour in zip(curves, colours, strict=True):
            axes.plot(*curve, color=colour, lw=1.3)
        legend(axes, axes.lines[:12], labels[:12], key)
        axes.margins(x=0)
        rule(axes, across)

    return Panel(title, draw, keyed=True)


def phase_panel(first: Quantity, second: Quantity, axis: Axis, at: At) -> Panel:
    x, y = (trace(quantity, axis, at, 4 * CURVE_POINTS)[1] for quantity in (first, second))

    def draw(axes: Axes) -> None:
        axes.plot(x, y, color=INK, lw=1.0)
        start = axes.plot(x[:1], y[:1], "o", color=ACCENT, ms=5)
        legend(axes, start, ["start"])
        rule(axes, first.name, second.name)

    return Panel(caption(replace(first, name="phase plot"), at), draw, keyed=True)
