"""Opening a run for a command that hands its values on."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pdec import api

if TYPE_CHECKING:
    from pdec.results.solution import Solution


def open_run(run: Path) -> "Solution":
    """A run that did not converge says so each time that it is used."""
    solution = api.load(run)
    if not solution.succeeded:
        typer.echo(f"warning: {run} did not converge; {solution.describe_shortfall()}", err=True)
    return solution
