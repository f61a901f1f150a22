"""What `pdec train` says before and after training."""

from __future__ import annotations

import os

import typer

from pdec.results.job import Job
from pdec.results.solution import Solution
from pdec.settings import MOST_SECONDS


def announce(job: Job) -> None:
    module, settings = job.module, job.settings
    for note in (*module.layout.notes, *job.known.notes, *job.notes):
        typer.echo(f"note: {note}", err=True)
    for warning in job.warnings:
        typer.echo(f"warning: {warning}", err=True)
    changed = ", ".join(f"{name} = {value}" for name, value in module.overrides)
    name = module.layout.name + (changed and f" with {changed}")
    goal = f"to an error of {settings.tol:g}" if settings.tol else "to the best error"
    unhurried = settings.time == MOST_SECONDS and settings.steps is not None
    limit = f"{settings.steps:,} steps" if unhurried else f"{settings.time:g} s"
    typer.echo(f"training {name} {goal}, for at most {limit}", err=True)


def summarise(solution: Solution) -> None:
    result = solution.result
    typer.echo(
        f"{result.status} after {result.seconds:.1f} s and {result.steps} steps: "
        f"estimated error {_figure(result.error_estimate)}"
    )
    for name, error in result.errors.items():
        plain = _figure(result.l2_errors[name])
        typer.echo(f"  {name}: error {_figure(error)}, relative L2 {plain}")
    for name, found in result.unknowns.items():
        spread = f" +- {_figure(found['std'])}" if found.get("std") else ""
        typer.echo(f"  {name} = {_figure(found['value'], '.8g')}{spread}")
    for name, value in result.reports.items():
        shown = _curve(value) if isinstance(value, dict) else _figure(value, ".8g")
        typer.echo(f"  {name} = {shown}")
    typer.echo(f"saved in {solution.folder}")
    if solution.earlier:
        typer.echo(f"the earlier run is now {os.path.relpath(solution.earlier)}")
    if not solution.succeeded:
        typer.echo(solution.describe_shortfall(), err=True)
    elif solution.result.advice:
        typer.echo(f"warning: {solution.result.advice}", err=True)


def _curve(curve: dict[str, list[float]]) -> str:
    over = ", ".join(axis for axis in curve if axis != "values")
    first, last = (_figure(curve["values"][end], ".8g") for end in (0, -1))
    return f"a curve over {over} in result.json, from {first} to {last}"


def _figure(value: float | None, style: str = ".2e") -> str:
    return "undefined" if value is None else format(value, style)
