"""`pdec export`."""

from pathlib import Path
from typing import Annotated

import typer

from pdec.cli.assignments import assignments
from pdec.cli.completion import outputs
from pdec.cli.eval import Expressions, columns_of, finite
from pdec.cli.opening import open_run
from pdec.errors import InputError


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    out: Annotated[
        Path,
        typer.Option(
            "-o",
            "--out",
            metavar="FILE",
            help="A .vtu, .pvd, .csv, .npz, .pt2 or .onnx.",
            autocompletion=outputs(".vtu", ".pvd", ".csv", ".npz", ".pt2", ".onnx"),
        ),
    ],
    resolution: Annotated[
        str | None,
        typer.Option("--resolution", metavar="N", help="Points along each axis, or x=200,t=50."),
    ] = None,
    times: Annotated[
        str | None, typer.Option("--times", metavar="0,0.5,1", help="The times to write.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", metavar="z=0.5", help="Fix a coordinate or a parameter."),
    ] = None,
    expr: Expressions = None,
) -> None:
    """Write a run for ParaView, as a table or arrays, or as a model that needs no pdec."""
    from dataclasses import replace

    from pdec.results.exports.formats import export as write

    counts = None if resolution is None else _counts(resolution)
    fixed = assignments("--at", [pair for place in at or [] for pair in place.split(",")])
    chosen = {name: [finite("--at", name, text)] for name, text in fixed.items()}
    solution = open_run(run)
    if times is not None:
        if (time := solution.layout.domain.time) is None:
            raise InputError(f"--times needs a time axis, and {solution.layout.name} has none")
        if time.name in chosen:
            raise InputError(f"give {time.name} one way: with --times, or with --at")
        chosen[time.name] = [finite("--times", time.name, text) for text in times.split(",")]
    columns = columns_of(solution, expr)
    if out.suffix.lower() in (".vtu", ".pvd", ".npz") and len(solution.fields) > 1:
        from pdec.derived import field_vectors

        columns = replace(columns, vectors=field_vectors(solution))
    typer.echo(f"wrote {out}: {write(columns, out, counts, chosen)}")


def _counts(text: str) -> int | dict[str, int]:
    pairs = assignments("--resolution", text.split(",")) if "=" in text else None
    try:
        return int(text) if pairs is None else {name: int(n) for name, n in pairs.items()}
    except ValueError:
        raise InputError(
            f"--resolution needs whole numbers, as in 100 or x=200,y=50, not '{text}'"
        ) from None
