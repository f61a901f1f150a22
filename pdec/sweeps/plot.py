"""A summary as a picture: a panel for each spec and metric, along the last factor."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pdec.sweeps.metrics import METRICS
from pdec.sweeps.summary import Group, Summary
from pdec.sweeps.tables import printable

_COLUMNS = 3
_MOST_PANELS = 60
_MARKERS = "osD^vP*"


def as_png(summary: Summary, metrics: Sequence[str]) -> bytes:
    stream = io.BytesIO()
    with rc_context({"text.usetex": False, "text.parse_math": True}):
        draw(summary, metrics).savefig(stream, format="png", dpi=130)
    return stream.getvalue()


def draw(summary: Summary, metrics: Sequence[str]) -> Figure:
    """With no factor, the specs share one panel."""
    problems = summary.grid.problems if summary.labels else ("",)
    wanted = [(metric, problem) for metric in metrics for problem in problems]
    panels = wanted[:_MOST_PANELS]
    columns = min(4 if len(problems) == 4 else _COLUMNS, len(panels))
    rows = math.ceil(len(panels) / columns)
    width = max(4.2 * columns, 6) + (2.5 if len(summary.labels) > 1 else 0)
    figure = Figure(figsize=(width, 3.4 * rows + 0.6), layout="constrained")
    for index, (metric, problem) in enumerate(panels, start=1):
        _panel(figure.add_subplot(rows, columns, index), summary, metric, problem)
    if len(summary.labels) > 1:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    if len(wanted) > len(panels):
        figure.suptitle(f"The first {len(panels)} of {len(wanted)} panels")
    return figure


def _panel(axes: Axes, summary: Summary, metric: str, problem: str) -> None:
    lines = [line for line in summary.series if line[0].problem == problem] or [summary.groups]
    ticks = summary.grid.compared[-1].levels if summary.labels else summary.grid.problems
    numbers = _numbers(ticks) if summary.labels else None
    places = np.arange(len(ticks), dtype=float) if numbers is None else numbers
    for k, line in enumerate(lines):
        pairs = zip(summary.labels[:-1], line[0].levels, strict=False)
        label = " " + _plain(", ".join(f"{name}={level}" for name, level in pairs))
        shift = 0.5 * ((k + 0.5) / len(lines) - 0.5) if numbers is None else 0.0
        _line(axes, places + shift, line, metric, label, k, joined=numbers is not None)
    if numbers is None:
        axes.set_xlim(-0.5, len(ticks) - 0.5)
    elif numbers.min() > 0 and numbers.max() > 20 * numbers.min():
        axes.set_xscale("log")
    slanted = sum(map(len, ticks)) > 30
    axes.set_xticks(
        places, map(_plain, ticks), rotation=40 * slanted, ha="right" if slanted else "center"
    )
    axes.set_xticks([], minor=True)
    means = [spread.mean for line in lines for g in line if (spread := g.spread(metric))]
    if not means:
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no values", ha="center", transform=axes.transAxes)
    elif min(means) > 0 and max(means) > 5 * min(means):
        axes.set_yscale("log")
    axes.set(title=_plain(problem), ylabel=METRICS[metric])
    axes.set_xlabel(_plain(summary.labels[-1]) if summary.labels else "spec")
    axes.grid(alpha=0.3)


def _line(
    axes: Axes,
    places: np.ndarray,
    groups: Sequence[Group],
    metric: str,
    label: str,
    index: int,
    joined: bool,
) -> None:
    order = np.argsort(places)
    spreads = [groups[k].spread(metric) for k in order]
    means = np.array([spread.mean if spread else np.nan for spread in spreads])
    stds = np.array([(spread.std or 0.0) if spread else 0.0 for spread in spreads])
    # No metric is negative, and a bar that reached 0 would have no end on a log scale.
    below = np.fmin(stds, 0.9 * means)
    style = _MARKERS[index % len(_MARKERS)] + "-" * joined
    axes.errorbar(places[order], means, [below, stds], fmt=style, markersize=5, label=label)


def _numbers(levels: Sequence[str]) -> np.ndarray | None:
    try:
        numbers = np.array([float(level) for level in levels])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _plain(text: str) -> str:
    return printable(text).replace("$", r"\$")
