"""The picture that `pdec train` leaves in the run folder."""

from __future__ import annotations

import typer

from pdec.results import plots
from pdec.results.solution import Solution
from pdec.runtime import ResidualModule
from pdec.runtime.observations import read_observations


def leave_picture(solution: Solution, module: ResidualModule) -> None:
    """The run is already saved, so nothing that goes wrong here may fail it."""
    if solution.folder is None:
        return
    path = solution.folder / "summary.png"
    try:
        from pdec.results.plots.canvas import save

        # Data are drawn only on curves, and a large table is slow to read again.
        curves = any(len(field.axes) == 1 for field in solution.layout.fields)
        save(plots.summary(solution, read_observations(module) if curves else ()), path)
    except (Exception, KeyboardInterrupt) as error:
        typer.echo(f"warning: no picture was drawn: {str(error) or 'interrupted'}", err=True)
    else:
        typer.echo(f"picture in {path}")
