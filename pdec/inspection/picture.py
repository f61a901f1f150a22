"""The labelled picture of a problem's domain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pdec.geometry import Place
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.inspection.marks import Mark, data_marks, drawn_columns, materials, piece_marks
from pdec.inspection.pieces import printable
from pdec.layout import Layout
from pdec.layout.measurements import Observed
from pdec.results.plots.canvas import blank

_TINTS = ("#e8e8e8", "#fbe3b5", "#cfe3f5", "#d5ecd0", "#ecd5ea", "#f7cfc8", "#d0ece9", "#e6dfc8")
_PIXELS = 600
_VIEWS = ((25.0, -55.0), (-25.0, 125.0))
_LIGHT = np.array([0.15, 0.5, 0.85])
_MOST_ENTRIES = 24
# A domain more slender than this is stretched to be seen.
_SLENDER = 12.0


def draw_domain(layout: Layout, observed: Sequence[Observed] = ()) -> Figure:
    count = len(drawn_columns(layout.domain))
    marks = list(piece_marks(layout, 120_000 if count == 3 else 12_000))
    data = data_marks(observed)
    figure = blank(9.0 if count == 3 else 7.0)
    if count == 3:
        keys = _draw_solid(figure, layout, marks, data)
    else:
        keys = _draw_plane(figure.add_subplot(), layout, marks, data)
    keys = [*(_key(mark, count) for mark in [*marks, *data]), *keys]
    if len(keys) > _MOST_ENTRIES:
        more = f"and {len(keys) - _MOST_ENTRIES} more"
        keys = [*keys[:_MOST_ENTRIES], Patch(color="white", label=more)]
    rows = sum(1.3 + str(key.get_label()).count("\n") for key in keys)
    figure.set_figheight((1.6 if count == 1 else 4.6) + 0.17 * rows)
    figure.suptitle(printable(layout.name), parse_math=False)
    if keys:
        legend = figure.legend(handles=keys, loc="outside lower left", frameon=False, fontsize=9)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def _key(mark: Mark, count: int) -> Artist:
    """A piece that fills the picture, as an initial condition does, has no colour in it."""
    if mark.free >= count and mark.sample.normals is None:
        return Patch(facecolor="white", edgecolor="black", linestyle=":", label=mark.label)
    marker, style = ("o", "") if mark.free == 0 else ("", "-")
    return Line2D([], [], color=mark.colour, marker=marker, ls=style, lw=4, label=mark.label)


def _draw_plane(axes: Axes, layout: Layout, marks: list[Mark], data: list[Mark]) -> list[Artist]:
    domain, count = layout.domain, len(drawn_columns(layout.domain))
    keys = _fill(axes, layout, count)
    for order, mark in enumerate([*(m for m in marks if m.free < count), *data]):
        points = mark.sample.points
        heights = points[:, 1] if count == 2 else np.zeros(len(points))
        # Each later piece is thinner, so that one which it covers still shows.
        width = max(5.5 - 3.0 * order / len([*marks, *data]), 2.5) * (1 if mark.free else 2.5)
        width = float(np.clip(60 / np.sqrt(len(points)), 1, 4)) if mark in data else width
        style: dict[str, Any] = {"ms": width, "mew": 0, "rasterized": len(points) > 1000}
        axes.plot(points[:, 0], heights, "o", color=mark.colour, **style)
    axes.use_sticky_edges = False
    axes.margins(0.04)
    axes.set_xlabel(domain.names[0], parse_math=False)
    if count == 1:
        axes.set(yticks=[], ylim=(-3, 3))
        axes.spines[["left", "right", "top"]].set_visible(False)
        return keys
    axes.set_ylabel(domain.names[1], parse_math=False)
    shorter, longer = sorted(axis.extent for axis in domain.axes[:2])
    if len(domain.space) == 2 and longer < _SLENDER * shorter:
        axes.set_aspect(1)
    return keys


def _fill(axes: Axes, layout: Layout, count: int) -> list[Artist]:
    """Tints each material. The axes that are not drawn stand at their middles."""
    domain = layout.domain
    middles = (np.arange(_PIXELS) + 0.5) / _PIXELS
    lines = [
        axis.low + axis.extent * (middles if column < count else np.array([0.5]))
        for column, axis in enumerate(domain.axes)
    ]
    points = np.column_stack([grid.ravel() for grid in np.meshgrid(*lines, indexing="ij")])
    inside = domain.contains(points)
    numbers = materials(layout, points[inside]).astype(int)
    image = np.ones((len(points), 3))
    image[inside] = np.array([to_rgb(tint) for tint in _TINTS])[numbers % len(_TINTS)]
    first = domain.axes[0]
    low, high = (domain.axes[1].low, domain.axes[1].high) if count == 2 else (-1.0, 1.0)
    pixels = image.reshape(_PIXELS, -1, 3).swapaxes(0, 1)
    axes.imshow(pixels, origin="lower", extent=(first.low, first.high, low, high), aspect="auto")
    found = min(numbers.max(initial=0) + 1, len(_TINTS))
    return [Patch(color=_TINTS[k], label=f"material {k + 1}") for k in range(found) if found > 1]


def _draw_solid(
    figure: Figure, layout: Layout, marks: list[Mark], data: list[Mark]
) -> list[Artist]:
    domain = layout.domain
    shown = [mark for mark in marks if mark.free < 3 or mark.sample.normals is not None]
    shown = shown or [Mark("", _TINTS[0], sample(domain, Place(), 40_000), 3)]
    extents = np.array([axis.extent for axis in domain.axes[:3]])
    for index, (elevation, azimuth) in enumerate(_VIEWS):
        axes: Any = figure.add_subplot(
            1, 2, index + 1, projection="3d", proj_type="ortho", computed_zorder=False
        )
        axes.view_init(elevation, azimuth)
        up, around = np.radians([elevation, azimuth])
        eye = np.array([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
        points, colours = map(np.vstack, zip(*(_lit(mark, eye) for mark in shown), strict=True))
        axes.scatter(*points.T, c=colours, s=6, lw=0, depthshade=False, rasterized=True)
        for mark in [*(mark for mark in shown if mark.free == 0), *data]:
            axes.plot(*mark.sample.points.T[:3], "o", color=mark.colour, ms=3, mew=0)
        axes.set_box_aspect(np.maximum(extents, extents.max() / _SLENDER), zoom=0.88)
        for drawn, axis in zip((axes.xaxis, axes.yaxis, axes.zaxis), domain.axes, strict=False):
            drawn.set_label_text(axis.name, parse_math=False)
        axes.locator_params(nbins=4)
        axes.tick_params(labelsize=8)
    return []


def _lit(mark: Mark, eye: Array) -> tuple[Array, Array]:
    """The points that face the eye, and their colours under a light beside it."""
    points, normals = mark.sample.points[:, :3], mark.sample.normals
    if normals is None:
        return points, np.tile(to_rgb(mark.colour), (len(points), 1))
    facing = normals[:, :3] @ eye > 0
    light = 0.6 + 0.42 * (normals[facing, :3] @ (np.sign(eye) * _LIGHT)).clip(0)
    return points[facing], np.outer(light, to_rgb(mark.colour)).clip(0, 1)
