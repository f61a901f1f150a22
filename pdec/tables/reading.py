"""Split a file into named columns of text."""

from __future__ import annotations

import csv
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from os import PathLike

import numpy as np

from pdec.errors import InputError
from pdec.tables.header import HEAD_ROWS, Header, find_header, supply_header
from pdec.tables.table import CELL_END, Table
from pdec.tables.text import read_text

MOST_LINES = 10_000_000
MOST_COLUMNS = 16_384
MOST_CELLS = 100_000_000
_BLOCK_ROWS = 512


def read_table(path: str | PathLike[str], unnamed: Sequence[str] = ()) -> Table:
    """The table in a file of up to 256 MiB, 10 million lines and 100 million cells.

    `unnamed` names the columns of a file that has just so many, and no header.
    """
    lines = _lines(path)
    header = find_header(lines)
    supplied = supply_header(lines, unnamed) if unnamed else None
    # What passes for a header may be a title, or numbers that were split at the wrong mark.
    if supplied and (header is None or header.row.reach == 1 or header.row.line > supplied.end):
        header = supplied
    if header is None:
        raise InputError(
            f"{path} has no header: a row of column names, like x,u, must stand above the "
            f"numbers, within the first {HEAD_ROWS} rows"
        )
    first, *others = header.row.cells
    names = (first.lstrip("# "), *others)
    if len(names) > MOST_COLUMNS or len(names) * len(lines) > MOST_CELLS:
        raise InputError(
            f"{path} is past the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells"
        )
    numbers = array("q")
    cells = _columns(_rows(str(path), lines, header, numbers), len(names))
    return Table(str(path), header, names, cells, np.array(numbers, np.int64))


def _lines(path: str | PathLike[str]) -> list[str]:
    text = read_text(path)
    if text.count("\n") > MOST_LINES:
        raise InputError(f"{path} is longer than the limit of {MOST_LINES:,} lines")
    return [line + "\n" for line in text.split("\n")]


def _rows(path: str, lines: Sequence[str], header: Header, numbers: array) -> Iterator[list[str]]:
    """The filled rows, each as wide as the header. Their first lines are added to `numbers`."""
    top, width = header.end, len(header.row.cells)
    body = islice(lines, top, None)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True)
    line = top + 1
    try:
        for cells in reader:
            following = top + reader.line_num + 1
            if following > len(lines) and following > line + 1 and lines[-1].count('"') == 0:
                raise csv.Error
            if "".join(cells).strip():
                numbers.append(line)
                yield cells if len(cells) == width else _fitted(cells, width, path, line)
            line = following
    except csv.Error:
        raise InputError(
            f"{path}, row {line}: a quotation mark is not closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters"
        ) from None


def _fitted(cells: list[str], width: int, path: str, line: int) -> list[str]:
    if "".join(cells[width:]).strip():
        raise InputError(
            f"{path}, row {line}: there are {len(cells)} cells, but the header names {width}; "
            "name every column, and with decimal commas separate the cells by semicolons"
        )
    return cells[:width] + [""] * (width - len(cells))


def _columns(rows: Iterator[list[str]], width: int) -> tuple[str, ...]:
    """Each column as one string, which takes a fraction of the memory of a string for each cell."""
    columns: list[list[str]] = [[] for _ in range(width)]
    while block := list(islice(rows, _BLOCK_ROWS)):
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column.append(CELL_END.join(map(str.strip, cells)) + CELL_END)
    return tuple(map("".join, columns))
