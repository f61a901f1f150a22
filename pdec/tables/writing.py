"""Write columns of numbers as CSV."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TextIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pdec.errors import InputError

_BLOCK_ROWS = 8192


def write_table(
    target: TextIO | str | PathLike[str], names: Sequence[str], columns: Iterable[ArrayLike]
) -> None:
    """One column for each name, in digits that read back exactly, with an empty cell for NaN."""
    arrays = [np.asarray(column, float) for column in columns]
    if len(arrays) != len(names) or any(array.shape != (arrays[0].size,) for array in arrays):
        raise ValueError("a table needs one column for each name, all of one length")
    if not isinstance(target, str | PathLike):
        _write(target, names, arrays)
        return
    try:
        with open(target, "w", encoding="utf-8", newline="") as stream:
            _write(stream, names, arrays)
    except OSError as error:
        raise InputError(f"cannot write {target}: {(error.strerror or 'failed').lower()}") from None


def _write(stream: TextIO, names: Sequence[str], columns: Sequence[NDArray[np.float64]]) -> None:
    csv.writer(stream, lineterminator="\n").writerow(map(as_text, names))
    row = ",".join(["%r"] * len(columns)) + "\n"
    for start in range(0, len(columns[0]) if columns else 0, _BLOCK_ROWS):
        block = np.column_stack([column[start : start + _BLOCK_ROWS] for column in columns])
        text = (row * len(block)) % tuple(block.ravel().tolist())
        stream.write(text.replace("nan", "" if len(columns) > 1 else '""'))


def as_text(name: str) -> str:
    """A leading space keeps a spreadsheet from taking a name like `-k*u_x` for a formula."""
    return f" {name}" if name.startswith(("=", "+", "-", "@")) else name
