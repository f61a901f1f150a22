"""Pictures of runs. Matplotlib loads with the modules here, so import them only to draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pdec.results.solution import Solution
    from pdec.runtime.observations import Observed


def summary(solution: Solution, observed: Sequence[Observed] = ()) -> Figure:
    """The first fields in the form that suits their axes, with any `observed` values of them."""
    from pdec.results.plots.overview import draw_overview

    return draw_overview(solution, observed)
