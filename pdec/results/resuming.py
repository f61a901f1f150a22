"""What `--resume` finds in a run folder, and whether it fits the problem and settings at hand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdec.errors import InputError
from pdec.layout import Layout
from pdec.results import bookmarks, folder, journal
from pdec.settings import Settings
from pdec.training.run import Checkpoint
from pdec.training.strategy import OF_NETWORKS, is_free

_ARCHITECTURE = ("embedding", "kernel", "features", "polynomials", "layers", "activation", "preset")
_AFRESH = "leave out --resume to start afresh, which keeps that run under another name"


def stored_training(
    run: Path, layout: Layout, inputs: Mapping[str, bytes], flags: Mapping[str, Any]
) -> tuple[Settings, Checkpoint]:
    """The run's settings with `flags` over them, and the point from which it goes on."""
    solution = folder.load(run)
    _require_same_problem(run, inputs)
    with folder.readable(run, "resume", _AFRESH):
        files = journal.read(run, ("resume.json", "resume.safetensors"))
        marks = bookmarks.from_files(files, layout)
        best = marks.pop("best")
    settings = replace(solution.settings, **flags)
    _require_same_model(run, solution.settings, settings, flags)
    result = solution.result
    return settings, Checkpoint(best, result.steps, result.seconds, solution.history, marks)


def _require_same_problem(run: Path, inputs: Mapping[str, bytes]) -> None:
    for name, content in inputs.items():
        if not (run / name).is_file() or (run / name).read_bytes() != content:
            what = "--set" if name == "inputs.json" else Path(name).name
            raise InputError(
                f"the problem has changed since {run} was trained: {what} differs. "
                f"`pdec train {run} --resume` goes on with the stored one; or {_AFRESH}"
            )


def _require_same_model(run: Path, old: Settings, new: Settings, flags: Mapping[str, Any]) -> None:
    changed = [name for name in flags if getattr(old, name) != getattr(new, name)]
    if is_free(old) == is_free(new):
        changed = [name for name in changed if name in _ARCHITECTURE]
    else:
        changed = [name for name in changed if name in OF_NETWORKS]
    if changed:
        raise InputError(f"--{changed[0]} asks for another model than that of {run}; {_AFRESH}")
