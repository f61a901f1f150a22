"""Training's progress on standard error: live on a terminal, plain lines elsewhere."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from pdec.settings import Settings
from pdec.training.outcome import Progress

SECONDS_BETWEEN_LINES = 2.0


@contextmanager
def progress_display(settings: Settings) -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield PlainLines()
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=None),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as live:
        task = live.add_task("starting", total=1.0)
        yield lambda now: live.update(task, description=line(now), completed=_spent(now, settings))


class PlainLines:
    """A line for each new stage, and one every few seconds within it."""

    def __init__(self) -> None:
        self._shown: Progress | None = None

    def __call__(self, now: Progress) -> None:
        last = self._shown
        if (
            not last
            or now.stage != last.stage
            or now.seconds >= last.seconds + SECONDS_BETWEEN_LINES
        ):
            self._shown = now
            typer.echo(line(now), err=True)


def line(now: Progress) -> str:
    estimate = "-" if now.estimate is None else f"{now.estimate:.1e}"
    figures = f"loss {now.loss:.2e}  estimate {estimate:<7}"
    return f"{now.seconds:6.1f} s  step {now.step:<5} {figures}  {now.stage}"


def _spent(now: Progress, settings: Settings) -> float:
    """The share of the nearer limit that is used up."""
    return max(now.seconds / settings.time, now.step / settings.steps if settings.steps else 0)
