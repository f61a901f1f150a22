"""Panels, and their places on a figure. Margins are fixed, which halves the time to draw."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from pdec.results.plots.canvas import blank, literal

# Inches.
WIDTH, HEIGHT = 3.4, 2.5
_LEFT, _RIGHT, _KEY, _BELOW, _ABOVE = 0.8, 0.2, 0.75, 0.55, 0.38
_PAGE, _LINE, _LETTER = 18.0, 0.2, 0.075
_SMALL = 8.5
_PLAIN_POWERS = (-3, 5)


@dataclass(frozen=True)
class Panel:
    """`size` is that of the axes, in inches. `keyed` leaves room for a colour bar or legend."""

    title: str
    draw: Callable[[Axes], None]
    size: tuple[float, float] = (WIDTH, HEIGHT)
    keyed: bool = False

    @property
    def span(self) -> float:
        return _LEFT + self.size[0] + _RIGHT + _KEY * self.keyed


Row = Sequence[Panel]


def arrange(title: str, note: str, groups: Sequence[Row]) -> Figure:
    """Each group starts a row, unless it is one panel."""
    rows = _rows(groups)
    width = max(sum(panel.span for panel in row) for row in rows)
    heights = [max(panel.size[1] for panel in row) + _ABOVE + _BELOW for row in rows]
    lines = textwrap.wrap(note, int((width - _LEFT) / _LETTER), max_lines=4)
    head = 0.4 + _LINE * len(lines)
    figure = blank(width, head + sum(heights), fitted=False)
    height = figure.get_figheight()
    left = _LEFT / width
    figure.text(left, 1 - 0.14 / height, literal(title), va="top", size=12, weight="bold")
    figure.text(
        left, 1 - 0.38 / height, literal("\n".join(lines)), va="top", size=_SMALL, color="0.35"
    )
    top = height - head
    for row, tall in zip(rows, heights, strict=True):
        x = _LEFT
        for panel in row:
            y = top - _ABOVE - panel.size[1]
            box = x / width, y / height, panel.size[0] / width, panel.size[1] / height
            _fill(figure.add_axes(box), panel)
            x += panel.span
        top -= tall
    return figure


def _rows(groups: Sequence[Row]) -> list[Row]:
    rows: list[Row] = []
    singles: list[Panel] = []
    for group in (*filter(None, groups), ()):
        if len(group) == 1:
            singles += group
        else:
            rows += _wrapped(singles) + _wrapped(group)
            singles = []
    return rows


def _wrapped(panels: Row) -> list[Row]:
    """Rows of about the same length."""
    if not panels:
        return []
    count = math.ceil(max(sum(panel.span for panel in panels) / _PAGE, len(panels) / 3))
    each = math.ceil(len(panels) / count)
    return [panels[start : start + each] for start in range(0, len(panels), each)]


def _fill(axes: Axes, panel: Panel) -> None:
    axes.locator_params(axis="x", nbins=max(2, min(6, round(1.6 * panel.size[0]))))
    axes.locator_params(axis="y", nbins=max(2, min(6, round(2.2 * panel.size[1]))))
    panel.draw(axes)
    # A given height spares Matplotlib the search for one.
    shown = textwrap.shorten(panel.title, int(panel.span / _LETTER), placeholder="…")
    axes.set_title(literal(shown), size=10, y=1.0)
    _tidy(axes)


def _tidy(axes: Axes) -> None:
    axes.tick_params(which="both", labelsize=_SMALL, width=0.6)
    axes.spines[:].set_linewidth(0.6)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(_SMALL)
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            formatter.set_powerlimits(_PLAIN_POWERS)
            formatter.set_useMathText(True)


def name_axes(axes: Axes, across: str, up: str = "") -> None:
    axes.set_xlabel(literal(across), size=10, labelpad=2)
    axes.set_ylabel(literal(up), size=10, labelpad=3)


def colour_bar(axes: Axes, colours: ScalarMappable) -> None:
    width = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    bar = axes.inset_axes((1 + 0.1 / width, 0, 0.12 / width, 1))
    axes.figure.colorbar(colours, cax=bar)
    bar.yaxis.set_offset_position("left")
    _tidy(bar)


def legend(axes: Axes, artists: Sequence[Artist], labels: Sequence[str], title: str = "") -> None:
    """Beside the axes, where it hides nothing."""
    axes.legend(
        artists,
        [literal(label) for label in labels],
        title=literal(title),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        frameon=False,
        fontsize=_SMALL,
        handlelength=1.2,
        handletextpad=0.5,
    )
