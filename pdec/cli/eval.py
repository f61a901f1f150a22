"""`pdec eval`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pdec import api
from pdec.cli.assignments import assignments
from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.geometry.domain import Array
    from pdec.results.solution import Solution

# Specs, modules and the parts of a run, which a slip in -o must not replace.
_OWN_ENDINGS = (".pde", ".py", ".json", ".safetensors")


def evaluate(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    table: Annotated[
        Path | None,
        typer.Argument(metavar="POINTS.csv", help="A table with a column for each coordinate."),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", metavar="x=0.5,t=1", help="One point. May be repeated."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("-o", "--out", metavar="OUT.csv", help="Default: standard output."),
    ] = None,
    expr: Annotated[
        list[str] | None, typer.Option("--expr", metavar="EXPR", help="Not implemented yet.")
    ] = None,
) -> None:
    """Evaluate a run at points, as CSV."""
    from pdec.tables import write_table

    if expr:
        raise InputError("--expr is not implemented yet")
    if (table is None) == (not at):
        raise InputError("give the points one way: as a table, or like --at x=0.5,t=1")
    if table and out and table.exists() and out.exists() and out.samefile(table):
        raise InputError(f"-o would overwrite the points in {table}; choose another name")
    if out and out.suffix.lower() in _OWN_ENDINGS:
        raise InputError(f"eval writes CSV, not {out.suffix}; try -o {out.stem}.csv")
    solution = api.load(run)
    points = _read_points(solution, table) if table else _given_points(solution, at or [])
    values, inside = solution.evaluate(points)
    write_table(out or sys.stdout, (*solution.axes, *solution.fields), [*points.T, *values.T])
    if not inside.all():
        typer.echo(f"warning: {solution.describe_outside(inside)}", err=True)


def _read_points(solution: "Solution", path: Path) -> "Array":
    from pdec.results.columns import coordinate_columns
    from pdec.tables import read_table

    return solution.points(coordinate_columns(read_table(path), solution.layout))


def _given_points(solution: "Solution", places: list[str]) -> "Array":
    import numpy as np

    pairs = [assignments("--at", place.split(",")) for place in places]
    return np.array([solution.points({k: _number(k, v) for k, v in p.items()}) for p in pairs])


def _number(name: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"--at needs a number for {name}, not '{text}'")
    return value
