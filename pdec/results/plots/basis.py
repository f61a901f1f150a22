"""Where a model has its freedom: the knots of splines, or the centres of radial functions."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from pdec.errors import InputError
from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.models.model import Model
from pdec.models.network import Network
from pdec.models.spline import Spline
from pdec.results.plots.curves import ACCENT, INK, rule, trace
from pdec.results.plots.maps import map_panel, oriented
from pdec.results.plots.planes import cut
from pdec.results.plots.quantities import At, Quantity, View, held
from pdec.results.plots.sheet import HEIGHT, WIDTH, Panel


def basis_panel(model: Model, quantity: Quantity, view: View) -> Panel:
    """Over the field, on its first two free axes. Centres are projected onto those."""
    free = view.free(quantity)[:2]
    if not free:
        raise InputError(f"--at holds every axis of {quantity.name}")
    at = held(quantity, free, view.at)
    stem = quantity.name.strip("|").removeprefix("arg ")
    bases = [p.basis for p in model.pieces if {stem, f"{stem}.re"} & set(p.fields)]
    splines = [basis for basis in bases if isinstance(basis, Spline) and _meets(basis, at)]
    centres = [centres_of(basis) for basis in bases if isinstance(basis, Network)]
    title = f"{'centres' if centres else 'knots'} of {quantity.name}"

    def on_line(axes: Axes) -> None:
        name = free[0].name
        places = np.concatenate([own[name] for own in (*centres, *map(_breaks, splines))])
        axes.plot(*trace(quantity, free[0], at), color=INK, lw=1.3)
        axes.vlines(places, 0, 0.06, ACCENT, lw=0.7, transform=axes.get_xaxis_transform())
        rule(axes, name)

    if len(free) == 1:
        return Panel(title, on_line, (2 * WIDTH, HEIGHT))
    across, up = oriented(free[0], free[1])

    def on_plane(axes: Axes) -> None:
        for own in centres:
            axes.plot(own[across.name], own[up.name], "o", ms=4, mfc="white", mec="k", mew=0.6)
        for breaks in map(_breaks, splines):
            x, y = breaks[across.name], breaks[up.name]
            axes.vlines(x, y[0], y[-1], "k", lw=0.3)
            axes.hlines(y, x[0], x[-1], "k", lw=0.3)

    panel = map_panel(cut(quantity, across, up, at, view.resolution), over=on_plane)
    size = (1.4 * panel.size[0], 1.4 * panel.size[1])
    return Panel(title + panel.title.removeprefix(quantity.name), panel.draw, size, True)


def centres_of(network: Network) -> dict[str, Array]:
    """In the spec's coordinates. A periodic axis has two inputs, whose angle gives the place."""
    if "centres" not in network.arrays:
        raise InputError(f"the embedding {network.embedding.name} has no centres or knots to draw")
    inputs = iter(network.arrays["centres"].detach().numpy().T)

    def place(axis: Axis) -> Array:
        unit = next(inputs)
        if axis.periodic:
            unit = np.arctan2(next(inputs), unit) / np.pi
        return np.asarray(axis.low + axis.extent * (unit + 1) / 2)

    return {axis.name: place(axis) for axis in network.axes}


def _breaks(spline: Spline) -> dict[str, Array]:
    return {axis.name: knots.breaks for axis, knots in zip(spline.axes, spline.knots, strict=True)}


def _meets(spline: Spline, at: At) -> bool:
    return all(a.low <= at.get(a.name, a.low) <= a.high + a.tolerance for a in spline.axes)
