"""Tasks for a machine that shares no files with this one: inputs go there, and the run returns."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from pdec.errors import InputError
from pdec.results.stored import laid_out
from pdec.sweeps.metrics import Failure, Score
from pdec.sweeps.tasks import Task, check_unchanged, perform


@dataclass(frozen=True)
class Parcel:
    """`contents` are the task's files, by the spec's names for them."""

    task: Task
    contents: dict[str, bytes]


@dataclass(frozen=True)
class Trained:
    """`files` are the whole run folder, by path within it."""

    score: Score
    files: dict[str, bytes]


def needs(task: Task) -> dict[str, int]:
    """What the task reserves, by Ray's names for resources."""
    on_gpu = str(task.settings.get("device")).startswith("cuda")
    return {"CPU": int(str(task.settings.get("threads") or 1)), "GPU": int(on_gpu)}


def check_portable(task: Task) -> None:
    for name in task.files:
        if PurePath(name).anchor:
            raise InputError(
                f"{name} cannot be sent to a cluster; give its path relative to the spec"
            )


def pack(task: Task) -> Parcel:
    check_unchanged(task)
    contents = {name: (task.folder / name).read_bytes() for name in task.files}
    # A cell must keep to what it has reserved, and sees its GPU as the only one.
    reserved = {"threads": needs(task)["CPU"], "device": "cuda" if needs(task)["GPU"] else "cpu"}
    return Parcel(replace(task, flags=task.flags | reserved), contents)


def perform_parcel(parcel: Parcel) -> Trained:
    with tempfile.TemporaryDirectory(prefix="pdec-cell-") as scratch:
        run = Path(scratch) / "run"
        folder = laid_out(parcel.contents, Path(scratch))
        score = perform(replace(parcel.task, folder=folder, run=run))
        paths = (path for path in run.rglob("*") if path.is_file())
        return Trained(score, {p.relative_to(run).as_posix(): p.read_bytes() for p in paths})


def save(trained: Trained, run: Path) -> Score | Failure:
    from pdec.results.destination import check_destination, locked, publish
    from pdec.results.interrupts import interrupts_ignored

    with interrupts_ignored():
        try:
            check_destination(run)
            lock = locked(run)
            try:
                publish(trained.files, run)
            finally:
                lock.release()
        except InputError as error:
            return Failure(str(error))
    return trained.score
