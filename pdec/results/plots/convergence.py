"""The loss and the error estimate, as training went."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from pdec.errors import InputError
from pdec.results.plots.curves import ACCENT, INK, rule
from pdec.results.plots.sheet import Panel, legend
from pdec.results.solution import Solution


def convergence_panels(solution: Solution) -> list[Panel]:
    if not solution.history:
        raise InputError("this run took no steps, so it has no history to draw")
    lines = [(line.seconds, line.loss, line.estimate, line.weights) for line in solution.history]
    table = np.array(lines, dtype=float)
    seconds = table[:, 0]
    loss, estimate, weights = np.where(np.isfinite(table) & (table > 0), table, np.nan).T[1:]

    def series(axes: Axes, values: np.ndarray, style: str) -> None:
        axes.plot(seconds, values, color=INK, lw=1.2, marker=".", ms=3, drawstyle=style)
        axes.set_xlim(0, 1.02 * max(seconds.max(), solution.result.seconds))
        if np.isfinite(values).any():
            axes.set_yscale("log")
        rule(axes, "seconds")

    def estimates(axes: Axes) -> None:
        series(axes, estimate, "steps-post")
        result, marks, labels = solution.result, [], []
        if solution.settings.tol:
            marks.append(axes.axhline(solution.settings.tol, color="0.4", lw=0.8, ls="--"))
            labels.append("tol")
        errors = [error for error in result.errors.values() if error]
        finals = {"final": (result.error_estimate, INK), "true": (max(errors, default=0), ACCENT)}
        for label, (value, colour) in finals.items():
            if value:
                marks += axes.plot(result.seconds, value, "o", color=colour, ms=5, clip_on=False)
                labels.append(label)
        if marks:
            axes.set_yscale("log")
            legend(axes, marks, labels)

    return [
        Panel("loss", lambda axes: series(axes, loss, "default")),
        Panel("estimated error", estimates, keyed=True),
        Panel("weights being fitted", lambda axes: series(axes, weights, "steps-post")),
    ]
