"""`pdec sweep`."""

import inspect
import signal
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pdec.cli.assignments import SetOption, assignments
from pdec.cli.completion import files
from pdec.cli.exits import Exit
from pdec.cli.train import train
from pdec.errors import InputError
from pdec.settings import NAMES, parse
from pdec.sweeps.grid import Grid, read_factor, seed_factor
from pdec.sweeps.metrics import METRICS, Failure, Score, read_metrics

if TYPE_CHECKING:
    from pdec.sweeps.sweep import Entry

_MOST_JOBS = 256
_VARY = "A setting or const, and its values. May be repeated. Layers: 'layers=[8,8],[16,16]'."
_JOBS = "Cells to train at once. Default: 1, or with --ray as many as the cluster has room for."
_RAY = "Train on a running Ray cluster: its head's HOST:PORT, or auto."
_METRIC = f"What to show: {', '.join(METRICS)}. Default: error, or estimate if it is not known."


def _with_train_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Typer reads the signature, so `**flags` becomes the settings that `pdec train` takes."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [p for name, p in inspect.signature(train).parameters.items() if name in NAMES]
    command.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    return command


@_with_train_flags
def sweep(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC...", autocompletion=files(".pde"))],
    vary: Annotated[
        list[str] | None, typer.Option("--vary", metavar="NAME=A,B,...", help=_VARY)
    ] = None,
    seeds: Annotated[
        int | None, typer.Option("--seeds", metavar="N", help="Average over seeds 0 to N-1.")
    ] = None,
    metric: Annotated[
        list[str] | None, typer.Option("--metric", metavar="NAME,...", help=_METRIC)
    ] = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", metavar="N", help=_JOBS)] = None,
    ray: Annotated[str | None, typer.Option("--ray", metavar="ADDRESS", help=_RAY)] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="Default: runs/sweep-NAME."),
    ] = None,
    constants: SetOption = None,
    **flags: str | None,
) -> None:
    """Train specs over settings, constants and seeds, and compare the results.

    Run it again to resume: finished cells are kept. Exits 3 if a cell fails.
    """
    if jobs is not None and not 1 <= jobs <= _MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {_MOST_JOBS}, not {jobs}")
    factors = [read_factor(*pair) for pair in assignments("--vary", vary).items()]
    grid = Grid(
        tuple(specs),
        (*factors, *([] if seeds is None else [seed_factor(seeds)])),
        parse({name: text for name, text in flags.items() if text is not None}),
        assignments("--set", constants),
    )
    out = out or Path("runs") / f"sweep-{specs[0].stem}"
    raise typer.Exit(_sweep(grid, read_metrics(metric or ()), jobs, ray, out))


def _sweep(
    grid: Grid, metrics: Sequence[str], jobs: int | None, ray: str | None, out: Path
) -> Exit:
    from pdec.results.interrupts import handled, interrupts_ignored
    from pdec.sweeps.report import write_report
    from pdec.sweeps.store import claim
    from pdec.sweeps.summary import summarise
    from pdec.sweeps.sweep import complete, runner, survey
    from pdec.sweeps.tables import as_terminal
    from pdec.sweeps.tasks import plan

    planned = plan(grid, out)
    with runner(planned, jobs, ray) as run:
        claim(out)
        for warning in planned.warnings:
            typer.echo(warning, err=True)
        # After joining a cluster, since Ray sets a handler of its own.
        with handled(signal.default_int_handler, signal.SIGTERM):
            entries = complete(planned, run, _announce(survey(planned)))
    with interrupts_ignored():
        summary = summarise(grid, entries)
        metrics = metrics or [summary.default_metric]
        typer.echo(as_terminal(summary, metrics), nl=False)
        write_report(out, summary, entries, metrics)
    typer.echo(f"saved table.md, table.csv, cells.csv and plot.png in {out}", err=True)
    return _ending(entries)


def _announce(entries: Sequence["Entry"]) -> Callable[["Entry"], None]:
    """Say what is done already, and return what tells of each further cell."""
    from pdec.sweeps.tables import printable

    kept = sum(isinstance(entry.outcome, Score) for entry in entries)
    typer.echo(f"{len(entries)} cells, {kept} finished earlier", err=True)
    numbers = count(kept + 1)

    def show(entry: "Entry") -> None:
        head = f"[{next(numbers)}/{len(entries)}] {printable(entry.cell.title)}"
        typer.echo(f"{head}: {_brief(entry.outcome)}", err=True)

    for entry in entries:
        if isinstance(entry.outcome, Failure):
            show(entry)
    return show


def _brief(outcome: Score | Failure | None) -> str:
    if not isinstance(outcome, Score):
        return f"failed: {outcome.reason}" if outcome else "not run"
    figures = outcome.figures
    errors = [f"{n} {figures[n]:.2e}" for n in ("error", "estimate") if figures[n] is not None]
    return ", ".join([outcome.status, *errors, f"{figures['seconds']:.1f} s"])


def _ending(entries: Sequence["Entry"]) -> Exit:
    if left := sum(entry.outcome is None for entry in entries):
        typer.echo(f"interrupted with {left} cells left; the same command goes on", err=True)
        return Exit.INTERRUPTED
    if failed := sum(isinstance(entry.outcome, Failure) for entry in entries):
        advice = "cells.csv says why, and the same command tries them again"
        typer.echo(f"{failed} of {len(entries)} cells failed; {advice}", err=True)
        return Exit.SHORT
    return Exit.DONE
