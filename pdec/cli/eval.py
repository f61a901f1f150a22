"""`pdec eval`."""

import math
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pdec.cli.assignments import assignments
from pdec.cli.completion import files, outputs
from pdec.cli.opening import open_run
from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.geometry.domain import Array
    from pdec.results.exports.columns import Columns
    from pdec.results.solution import Solution

Expressions = Annotated[
    list[str] | None,
    typer.Option(
        "--expr", metavar="[NAME=]EXPR", help='Add a quantity, as in "k*grad(T)". May be repeated.'
    ),
]


def evaluate(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    table: Annotated[
        Path | None,
        typer.Argument(
            metavar="POINTS.csv",
            help="A table with a column for each coordinate.",
            autocompletion=files(".csv", ".tsv", ".txt"),
        ),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", metavar="x=0.5,t=1", help="One point. May be repeated."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--out",
            metavar="OUT.csv",
            help="Default: standard output.",
            autocompletion=outputs(".csv"),
        ),
    ] = None,
    expr: Expressions = None,
) -> None:
    """Evaluate a run at points, as CSV."""
    from pdec.results.exports.tables import write_rows
    from pdec.results.exports.target import OWN_ENDINGS, check_target, staged

    if (table is None) == (not at):
        raise InputError("give the points one way: as a table, or like --at x=0.5,t=1")
    if table and out and table.exists() and out.exists() and out.samefile(table):
        raise InputError(f"-o would overwrite the points in {table}; choose another name")
    if out and out.suffix.lower() in OWN_ENDINGS:
        raise InputError(f"eval writes CSV, not {out.suffix}; try -o {out.stem}.csv")
    solution = open_run(run)
    if out:
        check_target(out, run)
    columns = columns_of(solution, expr)
    points = _read_points(solution, table) if table else _given_points(solution, at or [])
    with staged(out) if out else nullcontext(sys.stdout) as target:
        write_rows(columns, points, target)
    if not (inside := solution.covers(points)).all():
        typer.echo(f"warning: {solution.describe_outside(inside)}", err=True)


def columns_of(solution: "Solution", expressions: list[str] | None) -> "Columns":
    """The fields and the expressions. Without any, the compiler is not imported."""
    from pdec.results.exports.columns import Columns

    if not expressions:
        return Columns(solution)
    from pdec.derived import derive

    derived = derive(solution, expressions)
    return Columns(solution, derived.quantities, derived)


def _read_points(solution: "Solution", path: Path) -> "Array":
    from pdec.results.columns import coordinate_columns
    from pdec.tables import read_table

    return solution.points(coordinate_columns(read_table(path), solution.layout))


def _given_points(solution: "Solution", places: list[str]) -> "Array":
    import numpy as np

    pairs = [assignments("--at", place.split(",")) for place in places]
    given = [{name: finite("--at", name, text) for name, text in own.items()} for own in pairs]
    return np.array([solution.points(point) for point in given])


def finite(flag: str, name: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{flag} needs a number for {name}, not '{text}'")
    return value
