"""Figures that need no display, and their files."""

from __future__ import annotations

import io
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pdec.errors import InputError

ENDINGS = (".png", ".svg", ".pdf")


def blank(width: float = 7.0, height: float = 4.5, fitted: bool = True) -> Figure:
    """In inches. If `fitted`, Matplotlib finds the margins."""
    figure = Figure(figsize=(width, height), dpi=150, layout="constrained" if fitted else None)
    FigureCanvasAgg(figure)
    return figure


def literal(text: str) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"cannot draw {path}: its name must end in one of {', '.join(ENDINGS)}")


def save(figure: Figure, path: Path) -> None:
    check_ending(path)
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower())
    write(picture.getvalue(), path)


def write(picture: bytes, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
