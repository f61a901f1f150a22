"""The tables and the picture in a sweep's folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pdec.sweeps.store import write_whole
from pdec.sweeps.summary import Summary
from pdec.sweeps.sweep import Entry
from pdec.sweeps.tables import as_csv, as_markdown, cells_as_csv


def write_report(
    out: Path, summary: Summary, entries: Sequence[Entry], metrics: Sequence[str]
) -> None:
    write_whole(out / "table.md", as_markdown(summary, metrics).encode())
    write_whole(out / "table.csv", as_csv(summary).encode())
    write_whole(out / "cells.csv", cells_as_csv(summary, entries).encode())

    from pdec.sweeps.plot import as_png

    write_whole(out / "plot.png", as_png(summary, metrics))
