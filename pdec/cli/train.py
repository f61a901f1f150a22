"""`pdec train`."""

import signal
from pathlib import Path
from typing import Annotated, Any

import typer

from pdec.cli.assignments import SetOption, assignments
from pdec.cli.completion import choices, files
from pdec.cli.exits import Exit
from pdec.cli.recent import last_compiled
from pdec.errors import InputError
from pdec.settings import CHOICES, NAMES, Settings, parse


def _flag(name: str, metavar: str, text: str) -> Any:
    """A setting stays text here: `pdec.settings` reads it as it does a `train` line."""
    listed = f": {', '.join(CHOICES[name])}" if name in CHOICES else ""
    default = getattr(Settings, name)
    shown = "" if default is None else f" Default: {default}."
    return typer.Option(
        f"--{name}", metavar=metavar, help=f"{text}{listed}.{shown}", autocompletion=choices(name)
    )


def train(
    context: typer.Context,
    problem: Annotated[
        Path | None,
        typer.Argument(
            metavar="SPEC|MODULE",
            help="Default: what was last compiled here.",
            autocompletion=files(".pde", ".py"),
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="DIR", help="The run folder. Default: runs/NAME."),
    ] = None,
    tol: Annotated[str | None, _flag("tol", "X", "Error to reach; 0 for the best in time")] = None,
    time: Annotated[str | None, _flag("time", "SECONDS", "Limit on the wall clock")] = None,
    steps: Annotated[str | None, _flag("steps", "N", "Limit on the optimiser's steps")] = None,
    seed: Annotated[str | None, _flag("seed", "N", "Seed of weights and points")] = None,
    constants: SetOption = None,
    embedding: Annotated[str | None, _flag("embedding", "NAME", "The first layer")] = None,
    kernel: Annotated[str | None, _flag("kernel", "NAME", "The RBF kernel")] = None,
    features: Annotated[str | None, _flag("features", "N", "Size of the embedding")] = None,
    polynomials: Annotated[str | None, _flag("polynomials", "N", "Terms added by rbf-p")] = None,
    layers: Annotated[str | None, _flag("layers", "W,W,...", "Hidden widths, or none")] = None,
    activation: Annotated[str | None, _flag("activation", "NAME", "Of hidden layers")] = None,
    optimizer: Annotated[str | None, _flag("optimizer", "NAME", "The optimiser")] = None,
    points: Annotated[str | None, _flag("points", "N", "Collocation points")] = None,
    sampling: Annotated[str | None, _flag("sampling", "NAME", "Of the points")] = None,
    preset: Annotated[str | None, _flag("preset", "NAME", "A set of settings")] = None,
    device: Annotated[str | None, _flag("device", "NAME", "auto, cpu, cuda or cuda:N")] = None,
    threads: Annotated[str | None, _flag("threads", "N", "CPU threads")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Not implemented yet.")] = False,
) -> None:
    """Solve a problem, compiling it first if it is new or stale.

    Flags override the spec's `train` line. Exits 3 if the tolerance is not reached.
    """
    if resume:
        raise InputError("--resume is not implemented yet")
    flags = parse({name: text for name in NAMES if (text := context.params[name]) is not None})
    overrides = assignments("--set", constants)
    raise typer.Exit(_train(problem or last_compiled(), overrides, flags, out))


def _train(
    problem: Path, overrides: dict[str, str], flags: dict[str, object], out: Path | None
) -> Exit:
    from pdec.cli.source import find_source

    source = find_source(problem, overrides)

    # Only now, so that a mistake in the spec is reported without the wait for torch.
    from pdec.cli.progress import progress_display
    from pdec.cli.summary import announce, summarise
    from pdec.results.interrupts import handled
    from pdec.results.job import prepare

    module = source.load()
    job = prepare(module, flags, out or Path("runs") / module.layout.name)
    source.write()
    announce(job)
    # A scheduler's SIGTERM saves the best result, as Ctrl-C does.
    with (
        progress_display(job.settings) as show,
        handled(signal.default_int_handler, signal.SIGTERM),
    ):
        solution = job.run(show)
    summarise(solution)
    if solution.result.status == "interrupted":
        return Exit.INTERRUPTED
    return Exit.DONE if solution.succeeded else Exit.SHORT
