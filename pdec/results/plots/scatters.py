"""Values that are known only at scattered points."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from pdec.geometry import Domain
from pdec.geometry.domain import Array
from pdec.results.plots.curves import ACCENT, INK, rule
from pdec.results.plots.maps import edge_of, frame, oriented, scale_of, size_of
from pdec.results.plots.quantities import Kind
from pdec.results.plots.sheet import Panel, colour_bar, legend


def point_panel(
    title: str,
    domain: Domain,
    points: Array,
    values: Array,
    fit: Array | None = None,
    noise: Array | None = None,
    kind: Kind = "value",
) -> Panel:
    """Over the first two axes along which the points differ. `fit` and `noise` show on one."""
    known = np.isfinite(values)
    columns = domain.columns(points[known])
    free = [axis for axis in domain.axes if len(np.unique(columns[axis.name])) > 1]
    free = free or [domain.axes[0]]

    def along_line(axes: Axes) -> None:
        x = columns[free[0].name]
        if noise is not None:
            axes.errorbar(x, values[known], noise[known], fmt="none", ecolor=ACCENT, elinewidth=0.6)
        marks = axes.plot(x, values[known], "o", color=ACCENT, ms=_dot(len(x)) ** 0.5, mew=0)
        if fit is not None:
            marks += axes.plot(np.sort(x), fit[known][np.argsort(x)], color=INK, lw=1.2)
            legend(axes, marks, ["data", "fit"])
        rule(axes, free[0].name)

    if len(free) == 1:
        return Panel(title, along_line, keyed=True)
    across, up = oriented(free[0], free[1])

    def on_plane(axes: Axes) -> None:
        # The largest go on top.
        order, scale = np.argsort(np.abs(values[known])), scale_of(values, kind)
        x, y, shades = columns[across.name][order], columns[up.name][order], values[known][order]
        dots = axes.scatter(x, y, _dot(len(x)), shades, lw=0, cmap=scale.colours, rasterized=True)
        dots.set_norm(scale.norm())
        axes.set_facecolor("0.8")
        edge_of(axes, domain, across, up)
        colour_bar(axes, dots)
        frame(axes, across, up)

    hidden = ", ".join(axis.name for axis in free[2:])
    return Panel(title + (hidden and f", at all {hidden}"), on_plane, size_of(across, up), True)


def parity_panel(values: Array, fit: Array) -> Panel:
    def draw(axes: Axes) -> None:
        ends = [values.min(), values.max()]
        axes.plot(ends, ends, color="0.4", lw=0.7)
        axes.scatter(values, fit, _dot(len(values)) / 2, INK, lw=0, rasterized=True)
        rule(axes, "data", "fit")

    return Panel(f"RMS misfit {np.sqrt(np.mean((fit - values) ** 2)):.3g}", draw, (2.5, 2.5))


def _dot(count: int) -> float:
    """An area, in points squared."""
    return float(np.clip(30_000 / max(count, 1), 1.5, 16))
