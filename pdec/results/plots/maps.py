"""Planes in colour, with contours or streamlines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch

from pdec.geometry import Axis, Domain
from pdec.geometry.domain import Array
from pdec.results.plots.planes import Plane, cut, grown, outline
from pdec.results.plots.quantities import Kind, Quantity, caption
from pdec.results.plots.sheet import HEIGHT, WIDTH, Panel, colour_bar, name_axes

# Values that reach this share of their peak on the other side of zero get a diverging scale.
_BOTH_SIGNS = 0.15
# Planes whose ranges differ by more than this get a scale each.
_COMPARABLE = 12.0
_WIDEST, _THINNEST = 7.5, 0.7
_CONTOURS, _DECADES = 12, 5
_FEWEST_CELLS = 3


@dataclass(frozen=True)
class Scale:
    """With `linear`, it is logarithmic beyond that distance from zero."""

    colours: str
    low: float
    high: float
    linear: float | None = None

    def norm(self) -> Normalize:
        if self.linear is None:
            return Normalize(self.low, self.high)
        return SymLogNorm(self.linear, vmin=self.low, vmax=self.high)


def scale_of(values: Array, kind: Kind = "value") -> Scale:
    if kind == "angle":
        return Scale("twilight_shifted", -np.pi, np.pi)
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    peak = max(-low, high)
    if kind == "misfit" and finite.any():
        # From the typical size up, so that a spike at a corner does not blank the rest.
        typical = max(float(np.median(np.abs(finite))), peak / 10**_DECADES)
        return Scale("RdBu_r", -peak, peak, 10.0 ** np.floor(np.log10(typical)))
    if min(-low, high) > _BOTH_SIGNS * peak:
        return Scale("RdBu_r", -peak, peak)
    if high - low <= 1e-12 * peak:
        return Scale("viridis", low - (0.05 * peak or 1), high + (0.05 * peak or 1))
    return Scale("viridis", low, high)


def oriented(first: Axis, second: Axis) -> tuple[Axis, Axis]:
    """The axes across and up. Time runs across."""
    return (second, first) if second.kind == "time" else (first, second)


def size_of(across: Axis, up: Axis) -> tuple[float, float]:
    """Space keeps its proportions, unless it is too slender to see."""
    if not across.kind == up.kind == "space":
        return WIDTH, HEIGHT
    ratio = across.extent / up.extent
    width = min(2.8 * ratio**0.6, _WIDEST) if ratio > 1 else 2.8 * ratio**0.7
    return max(width, _THINNEST), float(np.clip(width / ratio, _THINNEST, _WIDEST))


def map_panels(planes: Sequence[Plane]) -> list[Panel]:
    """On one scale, unless that would leave some of them blank."""
    kind = planes[0].quantity.kind
    shared = scale_of(np.concatenate([plane.values.ravel() for plane in planes]), kind)
    own = [scale_of(plane.values, kind) for plane in planes]
    if any(_COMPARABLE * (s.high - s.low) < shared.high - shared.low for s in own):
        return [map_panel(plane, scale) for plane, scale in zip(planes, own, strict=True)]
    return [map_panel(plane, shared) for plane in planes]


def map_panel(
    plane: Plane, scale: Scale | None = None, over: Callable[[Axes], None] | None = None
) -> Panel:
    """`over` draws on top, in place of contours."""
    scale = scale or scale_of(plane.values, plane.quantity.kind)

    def draw(axes: Axes) -> None:
        colour_bar(axes, paint(axes, plane, scale))
        if over:
            over(axes)
        elif plane.across.kind == plane.up.kind and plane.quantity.kind == "value":
            _contours(axes, plane, scale)
        frame(axes, plane.across, plane.up)

    return Panel(caption(plane.quantity, plane.at), draw, size_of(plane.across, plane.up), True)


def frame(axes: Axes, across: Axis, up: Axis) -> None:
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    name_axes(axes, across.name, up.name)


def paint(axes: Axes, plane: Plane, scale: Scale) -> AxesImage:
    x, y = plane.lines
    dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    image = axes.imshow(
        grown(plane.values),
        cmap=scale.colours,
        norm=scale.norm(),
        origin="lower",
        aspect="auto",
        extent=(x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy),
        interpolation="bilinear",
        interpolation_stage="data" if plane.quantity.kind == "value" else "rgba",
    )
    if (edge := draw_edge(axes, plane)) is not None:
        image.set_clip_path(edge)
    return image


def draw_edge(axes: Axes, plane: Plane) -> PathPatch | None:
    """The outline, if the plane is not all domain."""
    inside = np.isfinite(plane.values)
    if inside.all() or not inside.any():
        return None
    edge = PathPatch(outline(plane), fill=False, lw=0.7, color="0.1", zorder=3)
    axes.add_artist(edge)
    return edge


def edge_of(axes: Axes, domain: Domain, across: Axis, up: Axis) -> None:
    """The outline of a region in two dimensions."""
    if domain.region is not None and domain.space == (across, up):
        flat = Quantity("", domain, domain.axes, lambda points: points[:, 0])
        draw_edge(axes, cut(flat, across, up, {}, 200))


def _contours(axes: Axes, plane: Plane, scale: Scale) -> None:
    """Left out where they would crowd."""
    # An even count keeps a line off zero, where it would trace rounding.
    levels = np.linspace(scale.low, scale.high, _CONTOURS + 2)[1:-1]
    steps = [np.abs(np.diff(plane.values, axis=axis)) for axis in (0, 1)]
    steep = max(np.mean(step > (levels[1] - levels[0]) / _FEWEST_CELLS) for step in steps)
    if steep < 0.25 and np.isfinite(plane.values).any():
        style: dict[str, Any] = {"colors": "k", "linewidths": 0.35, "linestyles": "-", "alpha": 0.4}
        axes.contour(*plane.lines, plane.values, levels, **style)
