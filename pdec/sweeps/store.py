"""A sweep's folder: a run and a score for each finished cell, and the tables."""

from __future__ import annotations

import json
import os
import uuid
from dataclasses import asdict
from pathlib import Path

from pdec.errors import InputError
from pdec.sweeps.metrics import METRICS, Score

_MARK = ".pdec-sweep"


def claim(out: Path) -> None:
    """Make `out` a sweep's folder, unless that could overwrite someone's files."""
    try:
        if out.exists() and not (out / _MARK).exists() and any(out.iterdir()):
            raise InputError(f"{out} holds other files, and is not a sweep; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
        (out / _MARK).touch()
    except OSError as error:
        raise InputError(f"cannot save the sweep in {out}: {error.strerror}") from error


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def save_score(run: Path, score: Score) -> None:
    write_whole(run / "score.json", json.dumps(asdict(score), indent=2).encode())


def load_score(run: Path) -> Score | None:
    """`None` if the cell has not finished, or its record is damaged."""
    try:
        score = Score(**json.loads((run / "score.json").read_bytes()))
        whole = all(isinstance(score.figures[name], int | float | None) for name in METRICS)
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return score if whole else None
