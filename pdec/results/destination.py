"""Where a run goes: checked and locked before training, and filled in one step."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from pdec.errors import InputError
from pdec.results import journal

# A folder that holds both is a run. Other tools write files called result.json too.
_MARKS = ("result.json", "layout.json")


def is_run(folder: Path) -> bool:
    return all(os.path.isfile(folder / name) for name in _MARKS)


def check_destination(out: Path, resume: bool = False) -> None:
    """Refuse a place where the run could not be saved, and leave nothing behind."""
    try:
        problem = _unwritable(out) if resume else _obstacle(out.resolve())
    except OSError as error:
        problem = error.strerror
    if problem:
        remedy = "resume a copy of it elsewhere" if resume else "choose another --out"
        raise InputError(f"cannot save the run in {out}: {problem}; {remedy}")


def _unwritable(run: Path) -> str | None:
    return None if os.access(run, os.W_OK) else "it is read-only"


def locked(out: Path) -> BaseFileLock:
    """The system holds this lock for the process, so it ends with a killed run."""
    place = out.resolve()
    lock = FileLock(place.with_name(f".{place.name}.lock"), thread_local=False)
    with writing(out):
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another training is writing to {out}; wait for it, or choose another --out"
            ) from None
    return lock


@contextmanager
def writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot save the run in {out}: {error.strerror}") from error


def _obstacle(out: Path) -> str | None:
    if out.exists() and not out.is_dir():
        return "it is a file"
    if Path.cwd().is_relative_to(out):
        return "the run would replace the current folder"
    if os.path.ismount(out):
        return "it is a mount point, and the run needs a folder inside it"
    if out.exists() and not is_run(out) and any(out.iterdir()):
        return "it holds other files, and is not a run"
    nearest = next(parent for parent in out.parents if parent.exists())
    with tempfile.TemporaryDirectory(prefix=".pdec-", dir=nearest) as trial:
        (Path(trial) / out.relative_to(nearest)).mkdir(parents=True)
    return None


def publish(files: Mapping[str, bytes], out: Path) -> Path | None:
    """Make `out` a folder of `files`, whole or not at all. Returns where an earlier run went."""
    with writing(out):
        return _publish(files, out.resolve())


def _publish(files: Mapping[str, bytes], out: Path) -> Path | None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pdec-", dir=out.parent) as scratch:
        # One level down, because a temporary folder is private to its owner.
        staged = Path(scratch) / "run"
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            journal.write(staged / name, content)
        earlier = _set_aside(out)
        staged.rename(out)
    return earlier


def _set_aside(out: Path) -> Path | None:
    if not out.exists():
        return None
    if not any(out.iterdir()):
        out.rmdir()
        return None
    names = (out.with_name(f"{out.name}.{number}") for number in itertools.count(1))
    return out.rename(next(name for name in names if not os.path.lexists(name)))
