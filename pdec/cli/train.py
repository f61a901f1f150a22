"""`pdec train`."""

import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pdec.cli.assignments import SetOption, assignments
from pdec.cli.completion import choices, files
from pdec.cli.exits import Exit
from pdec.cli.garbage import uncollected
from pdec.cli.recent import last_compiled
from pdec.cli.torchrun import follow, is_follower, leading
from pdec.errors import InputError
from pdec.settings import CHOICES, NAMES, Settings, parse, with_preset

if TYPE_CHECKING:
    from pdec.results.job import Job
    from pdec.runtime import ResidualModule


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
            metavar="SPEC|MODULE|RUN",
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
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the stored run, if there is one.")
    ] = False,
) -> None:
    """Solve a problem, compiling it first if it is new or stale.

    Flags override the spec's `train` line. Exits 3 if the tolerance is not reached.
    """
    flags = parse({name: text for name in NAMES if (text := context.params[name]) is not None})
    overrides = assignments("--set", constants)
    with ExitStack() as stack:
        run = _named_run(problem, out, resume)
        if is_follower():
            follow(_module(run, problem, overrides, stack), with_preset(flags).threads)
            return
        if run:
            job = _from_run(run, overrides, flags, stack)
        else:
            job = _from_source(problem or last_compiled(), overrides, flags, out, resume)
        status = _train(stack.enter_context(leading(job)))
    raise typer.Exit(status)


def _named_run(problem: Path | None, out: Path | None, resume: bool) -> Path | None:
    """The run folder, if the command is to work from that alone."""
    named = problem or (out if resume else None)
    if named is None or not named.is_dir():
        return None
    from pdec.results.destination import is_run

    if not is_run(problem := named):
        return None
    if not resume:
        raise InputError(f"{problem} is a run; add --resume to go on with it")
    if out and out.resolve() != problem.resolve():
        raise InputError(f"a run is resumed in place: copy {problem} to {out}, and resume that")
    return problem


def _module(
    run: Path | None, problem: Path | None, overrides: dict[str, str], stack: ExitStack
) -> "ResidualModule":
    """Without writing or locking anything."""
    from pdec.cli.source import find_source
    from pdec.cli.stored import stored_module

    if run:
        return stack.enter_context(stored_module(run))
    return find_source(problem or last_compiled(), overrides).load()


def _from_run(
    run: Path, overrides: dict[str, str], flags: dict[str, object], stack: ExitStack
) -> "Job":
    if overrides:
        raise InputError(f"--set would change the problem of {run}; train its spec instead")
    from pdec.cli.stored import stored_module
    from pdec.results.folder import load
    from pdec.results.job import prepare

    load(run)  # Reports a newer format before its spec is read.
    return prepare(stack.enter_context(stored_module(run)), flags, run, resume=True)


def _from_source(
    problem: Path,
    overrides: dict[str, str],
    flags: dict[str, object],
    out: Path | None,
    resume: bool,
) -> "Job":
    from pdec.cli.source import find_source

    with uncollected():
        source = find_source(problem, overrides)
        # Only now, so that a mistake in the spec is reported without the wait for torch.
        from pdec.results.job import prepare

    module = source.load()
    job = prepare(module, flags, out or Path("runs") / module.layout.name, resume)
    source.write()
    return job


def _train(job: "Job") -> Exit:
    from pdec.cli.picture import leave_picture
    from pdec.cli.progress import progress_display
    from pdec.cli.summary import announce, summarise
    from pdec.results.interrupts import handled

    announce(job)
    # A scheduler's SIGTERM saves the best result, as Ctrl-C does.
    with (
        progress_display(job.settings) as show,
        handled(signal.default_int_handler, signal.SIGTERM),
    ):
        solution = job.run(show, lambda words: typer.echo(f"warning: {words}", err=True))
    summarise(solution)
    with uncollected():
        leave_picture(solution, job.module)
    if solution.result.status == "interrupted":
        return Exit.INTERRUPTED
    return Exit.DONE if solution.succeeded else Exit.SHORT
