"""Changing several files of a run at once: they go into one archive, which overrides the folder."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

JOURNAL = "checkpoint.zip"


def commit(files: Mapping[str, bytes], run: Path) -> None:
    """From one moment to the next, `read` gives these files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    _replace(run / JOURNAL, packed.getvalue())


def settle(files: Mapping[str, bytes], run: Path) -> None:
    """Turn the files that were last committed into plain ones."""
    for name, content in files.items():
        _replace(run / name, content)
    (run / JOURNAL).unlink()


def read(run: Path, names: Iterable[str]) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(run / JOURNAL) as archive:
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise zipfile.BadZipFile("pdec writes it without compression")
            return {name: archive.read(name) for name in names}
    except FileNotFoundError:
        return {name: (run / name).read_bytes() for name in names}
    except (zipfile.BadZipFile, EOFError) as error:
        raise ValueError(f"{JOURNAL} is damaged ({error})") from error


def write(path: Path, content: bytes) -> None:
    """Returns when the content is on the disk, so that a rename cannot get there before it."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(".partial")
    try:
        write(partial, content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
