"""Named columns of text, each turned into numbers when it is asked for."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pdec.errors import InputError
from pdec.tables.header import Header

# No text that is read holds this character.
CELL_END = "\0"
# 1,234 and 1.234 may each be a little over one, or over a thousand.
_GROUPED = r"[-+−]?[1-9]\d{0,2}[.,]\d{3}\0"


@dataclass(frozen=True, eq=False)
class Table:
    """`row_numbers` holds each row's line in the file, counted from 1."""

    path: str
    header: Header = field(repr=False)
    titles: tuple[str, ...]
    cells: tuple[str, ...] = field(repr=False)
    row_numbers: NDArray[np.int64] = field(repr=False)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        """The names in the header, in order."""
        return tuple(title for title in self.titles if title)

    def column(self, name: str) -> NDArray[np.float64] | None:
        """The column of this name, else of it in another letter case; NaN for an empty cell."""
        index = self._index(name)
        return None if index is None else self._numbers(index)

    def _index(self, name: str) -> int | None:
        titles = list(enumerate(self.titles))
        found = [index for index, title in titles if title == name] or [
            index for index, title in titles if title.casefold() == name.casefold()
        ]
        if len(found) > 1:
            listed = " and ".join(f"{index + 1} ('{self.titles[index]}')" for index in found[:2])
            raise InputError(
                f"{self.path}, row {self.header.row.line}: columns {listed} could both be "
                f"'{name}'; rename or remove one"
            )
        if not found:
            self._refuse_second_header(name)
        return found[0] if found else None

    def _refuse_second_header(self, name: str) -> None:
        for row in self.header.above:
            if len(row.cells) == len(self.titles) and name in row.cells and not row.numbers:
                raise InputError(
                    f"{self.path}, row {self.header.row.line}: this and row {row.line} both look "
                    "like the header; keep one row of names, with no row of units below it"
                )

    def _numbers(self, index: int) -> NDArray[np.float64]:
        text = self.cells[index].replace("−", "-").replace(",", ".").replace("_", "?")
        cells = text.split(CELL_END)[:-1]
        values = np.fromiter(map(_number, cells), float, len(cells))
        if (bad := np.isinf(values)).any():
            problem = "is not a finite number; write one like 1234.5, or leave the cell empty"
            raise self._error(index, int(bad.argmax()), problem)
        self._check_marks(index)
        return values

    def _check_marks(self, index: int) -> None:
        """Refuse a point or a comma that may group thousands."""
        text = self.cells[index]
        if "," in text and "." in text:
            position = max(text.find(","), text.find("."))
            problem = "has another decimal mark than the cells above it; use one throughout"
        elif (position := text.find(",")) >= 0:
            if self.header.separator == ";" or self._decimal_commas:
                return
            problem = "may have a decimal comma or a comma for thousands; write 1.234 or 1234"
        elif (position := text.find(".")) >= 0 and self.header.separator != ",":
            if _has_decimal(text, ".") or not self._decimal_commas:
                return
            problem = "may have a point for thousands, as other cells have decimal commas"
        else:
            return
        raise self._error(index, text.count(CELL_END, 0, position), problem)

    @cached_property
    def _decimal_commas(self) -> bool:
        return any("," in text and _has_decimal(text, ",") for text in self.cells)

    def _error(self, index: int, row: int, problem: str) -> InputError:
        cell = self.cells[index].split(CELL_END, row + 1)[row]
        shown = cell if len(cell) <= 40 else cell[:40] + "…"
        return InputError(
            f"{self.path}, row {self.row_numbers[row]}: {shown!r} in column "
            f"'{self.titles[index]}' {problem}"
        )


def _number(cell: str) -> float:
    """NaN for an empty cell, and infinite for any other that is no finite number."""
    if not cell:
        return math.nan
    try:
        value = float(cell)
    except ValueError:
        return math.inf
    return value if value == value else math.inf


def _has_decimal(text: str, mark: str) -> bool:
    """Whether some cell is a number in which the mark can only be a decimal mark."""
    pattern = rf"\0(?!{_GROUPED})[-+−]?\d*[{mark}]\d+([eE][-+−]?\d+)?\0"
    return re.search(pattern, CELL_END + text) is not None
