"""Files that are written whole or not at all, and never over a spec or a run."""

from __future__ import annotations

import filecmp
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdec.errors import InputError
from pdec.results.destination import is_run

# Specs, modules and the parts of a run, which a slip in -o must not replace.
OWN_ENDINGS = (".pde", ".py", ".json", ".safetensors")
_INPUT_FOLDERS = ("spec", "outside")


def check_target(out: Path, run: Path | None) -> None:
    """Refuse before the work what could not, or must not, be written after it."""
    try:
        obstacle = _obstacle(Path(os.path.realpath(out)), run)
    except OSError as error:
        obstacle = error.strerror
    if obstacle:
        raise InputError(f"cannot write {out}: {obstacle}")


def _obstacle(out: Path, run: Path | None) -> str | None:
    if out.is_dir():
        return "it is a folder"
    if not out.parent.is_dir():
        return f"there is no folder {out.parent}"
    if any(folder.name in _INPUT_FOLDERS and is_run(folder.parent) for folder in out.parents):
        return "a run keeps its inputs there"
    if not out.is_file():
        return None
    if out.suffix.lower() in OWN_ENDINGS:
        return f"it leads to {out}"
    copies = [copy for name in _INPUT_FOLDERS if run for copy in (run / name).rglob("*")]
    if any(filecmp.cmp(out, copy, shallow=False) for copy in copies):
        return "it is one of the files that the spec reads"
    return None if os.access(out, os.W_OK) else "it is read-only"


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A draft that takes the place of `out` if all goes well, after any files beside it."""
    try:
        if out.exists() and not out.is_file():
            yield out  # A pipe or a device is written to, not replaced.
            return
        final = Path(os.path.realpath(out))
        with tempfile.TemporaryDirectory(prefix=".pdec-", dir=final.parent) as scratch:
            draft = Path(scratch) / final.name
            yield draft
            others = [own for own in Path(scratch).rglob("*") if own.is_file() and own != draft]
            for file in [*others, draft]:
                place = final.parent / file.relative_to(scratch)
                place.parent.mkdir(exist_ok=True)
                os.replace(file, place)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from error
