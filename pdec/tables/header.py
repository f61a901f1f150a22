"""Find a table's separator and its header from its first rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

_NUMBER = re.compile(r"[-+−]?((\d[\d.,]*(?<!,)|[.,]\d+)(e[-+−]?\d+)?|nan|inf|infinity)", re.I)
_UNIT = re.compile(r"\[.*\]|\(.*\)|-|")
HEAD_ROWS = 400


@dataclass(frozen=True)
class Row:
    """Cells without the spaces around them, and the line of the file that they end on."""

    line: int
    cells: tuple[str, ...]

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(index for index, cell in enumerate(self.cells, 1) if cell)

    @property
    def numbers(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if _NUMBER.fullmatch(cell)]

    @property
    def holds_units(self) -> bool:
        """Like `[m], (K), -`. Brackets around a number may be a minus sign."""
        numeric = any(_NUMBER.fullmatch(cell[1:-1]) for cell in self.cells)
        return not (numeric or self.numbers or self.words)

    @property
    def words(self) -> int:
        return sum(not (_NUMBER.fullmatch(cell) or _UNIT.fullmatch(cell)) for cell in self.cells)


@dataclass(frozen=True)
class Header:
    """The row of names, the rows `above` it, and the count of numbers that line up below it.

    The data follow the line `end`, which is past any row of units.
    """

    separator: str
    row: Row
    above: tuple[Row, ...]
    support: int
    end: int


def find_header(lines: Sequence[str]) -> Header | None:
    """The reading under which most numbers line up below names, or else that of one column."""
    found = [header for mark in "\t;," if (header := _header(_head(lines, mark), mark))]
    wide = [header for header in found if len(header.row.cells) > 1]
    best = max(wide, key=lambda header: header.support, default=None)
    single = next((header for header in found if header.separator == ";"), None)
    if best is None or (single and not best.support and single.row.line > best.row.line):
        return single
    return best


def supply_header(lines: Sequence[str], names: Sequence[str]) -> Header | None:
    """A header for rows of one number for each name, with at most a title above them."""
    for mark in "\t;, ":
        rows = _head(lines, mark)
        first = next((row for row in rows if row.reach > 1 or not row.words), None)
        if first and first.reach == len(first.numbers) == len(names):
            return Header(mark, Row(first.line - 1, tuple(names)), (), 0, first.line - 1)
    return None


def _head(lines: Iterable[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = (Row(reader.line_num, tuple(cell.strip() for cell in cells)) for cells in reader)
    head: list[Row] = []
    try:
        head.extend(islice((row for row in rows if any(row.cells)), HEAD_ROWS))
    except csv.Error:
        # Under the right separator, reading the body meets the same fault and names its row.
        return head
    return head


def _header(rows: Sequence[Row], separator: str) -> Header | None:
    start = _first_data_row(rows)
    body = rows[start:]
    reach = max((row.reach for row in body), default=1 << 30)
    width = max((len(row.cells) for row in body), default=1 << 30)

    def fitness(index: int) -> tuple[int, bool, int]:
        return min(rows[index].words, reach), rows[index].reach <= width, index

    index = max((index for index in range(start) if rows[index].words), key=fitness, default=None)
    if index is None:
        return None
    names = rows[index]
    support = sum(
        len(row.numbers) for row in body if len(row.cells) > 1 and row.reach <= len(names.cells)
    )
    below = rows[index + 1 : index + 2]
    end = below[0].line if below and below[0].holds_units else names.line
    return Header(separator, names, tuple(rows[:index]), support, end)


def _first_data_row(rows: Sequence[Row]) -> int:
    """The first with a number in the leftmost column of numbers, unlike a line `rate, 100`."""
    counts = Counter(column for row in rows[len(rows) // 2 :] for column in row.numbers)
    most = max(counts.values(), default=0)
    lead = min((column for column in counts if 2 * counts[column] >= most), default=None)
    named = next((index for index, row in enumerate(rows) if row.words), len(rows))
    if any(len(row.numbers) > 1 for row in rows[:named]):
        return 0
    starts = (index for index in range(named + 1, len(rows)) if lead in rows[index].numbers)
    return next(starts, len(rows))
