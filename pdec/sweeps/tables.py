"""A summary as text, Markdown and CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from pdec.sweeps.metrics import METRICS, Failure, Score
from pdec.sweeps.summary import Group, Summary
from pdec.sweeps.sweep import Entry
from pdec.tables.writing import as_text

_FORMATS = {"seconds": ".1f", "steps": ".0f", "weights": ".0f"}


def as_terminal(summary: Summary, metrics: Sequence[str]) -> str:
    def table(metric: str) -> str:
        rows = _aligned(_rows(summary, metric, printable))
        return "\n".join([_caption(summary, metric), *("  ".join(row).rstrip() for row in rows)])

    return "\n\n".join([*map(table, metrics), *_notes(summary)]) + "\n"


def as_markdown(summary: Summary, metrics: Sequence[str]) -> str:
    def table(metric: str) -> str:
        head, *body = _aligned(_rows(summary, metric, _escaped))
        rows = [head, ["-" * cell_len(text) for text in head], *body]
        lines = (f"| {' | '.join(row)} |" for row in rows)
        return "\n".join([_escaped(_caption(summary, metric)), "", *lines])

    return "\n\n".join([*map(table, metrics), *map(_escaped, _notes(summary))]) + "\n"


def as_csv(summary: Summary) -> str:
    """A row for each group, with every metric at full precision."""
    figures = [f"{metric}_{part}" for metric in METRICS for part in ("mean", "std", "count")]
    rows: list[list[object]] = [["spec", *summary.labels, "cells", "failed", "short", *figures]]
    for group in summary.groups:
        rows.append([group.problem, *group.levels, len(group.outcomes), group.failed, group.short])
        for spread in map(group.spread, METRICS):
            rows[-1] += [spread.mean, spread.std, spread.count] if spread else [None, None, 0]
    return _csv(rows)


def cells_as_csv(summary: Summary, entries: Sequence[Entry]) -> str:
    """A row for each cell, with its run folder or why it failed."""
    rows: list[list[object]] = [
        ["spec", *summary.labels, "seed", "status", *METRICS, "run", "reason"]
    ]
    for entry in entries:
        cell, outcome = entry.cell, entry.outcome
        rows.append([cell.problem, *cell.levels, cell.flags.get("seed")])
        if isinstance(outcome, Score) and entry.run:
            figures = [outcome.figures[metric] for metric in METRICS]
            rows[-1] += [outcome.status, *figures, f"cells/{entry.run.name}", None]
        else:
            reason = outcome.reason if isinstance(outcome, Failure) else None
            rows[-1] += ["failed" if outcome else "not run", *[None] * (len(METRICS) + 1), reason]
    return _csv(rows)


def printable(text: str) -> str:
    """On one line, and with no control character for a terminal to obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _caption(summary: Summary, metric: str) -> str:
    seeds = len(summary.groups[0].outcomes)
    text = METRICS[metric][0].upper() + METRICS[metric][1:]
    text += f", by {printable(summary.labels[-1])}" if summary.labels else ""
    return text + (f": mean ± standard deviation of {seeds} seeds" if seeds > 1 else ": one seed")


def _rows(summary: Summary, metric: str, quote: Callable[[str], str]) -> list[list[str]]:
    columns = summary.grid.compared[-1].levels if summary.labels else (metric,)
    rows = [[*map(quote, ["spec", *summary.labels[:-1], *columns])]]
    for groups in summary.series:
        names = [groups[0].problem, *groups[0].levels[:-1]]
        rows.append([*map(quote, names), *(_figure(group, metric) for group in groups)])
    return rows


def _figure(group: Group, metric: str) -> str:
    spread, style = group.spread(metric), _FORMATS.get(metric, ".2e")
    if spread is None:
        return "n/a" if group.scores else "failed" if group.failed else "not run"
    text = format(spread.mean, style)
    if spread.std is not None:
        text += f" ± {spread.std:{_FORMATS.get(metric, '.1e')}}"
    if spread.count < len(group.outcomes):
        text += f" ({spread.count} of {len(group.outcomes)})"
    return text + " †" * bool(group.short)


def _notes(summary: Summary) -> list[str]:
    notes = []
    if any(group.short for group in summary.groups):
        notes.append("† At least one seed ended short of the tolerance, or diverged.")
    threads = {score.threads for group in summary.groups for score in group.scores}
    if len(threads) > 1 and all(factor.name != "threads" for factor in summary.grid.factors):
        notes.append("Cells ran with different numbers of threads, so their times do not compare.")
    return notes


def _aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [list(map(set_cell_size, row, widths)) for row in rows]


def _escaped(text: str) -> str:
    # An underscore inside a word is no emphasis, and reads better left alone.
    return re.sub(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _csv(rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_field, row) for row in rows)
    return stream.getvalue()


def _field(value: object) -> object:
    if not isinstance(value, str) or re.fullmatch(r"[+-]?[0-9.]+([eE][+-]?[0-9]+)?", value):
        return value
    return as_text(printable(value))
