"""Named columns of text, each turned into numbers when it is asked for."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from pdec.errors import InputError
from pdec.tables.header import Header

# No text that is read holds this character.
CELL_END = "\0"
# 1,234 and 1.234 may each be a little over one, or over a thousand.
_GROUPED = r"[-+−]?[1-9]\d{0,2}[.,]\d{3}\0"
_SPACES = r"[ \u00a0\u2009\u202f'’]"
_THOUSANDS = r"(?<=\0)[-+−]?[1-9]\d{0,2}"
_UNIT = re.compile(r"(?<=.)(\[[^\[\]]*\]|\((?:[^()]|\([^()]*\))*\))$")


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
        """The column that `find` gives for this name; NaN for an empty cell."""
        index = self._index(name, any_case=True)
        return None if index is None else self._numbers(index)

    def find(self, names: Iterable[str]) -> dict[str, str]:
        """The title of each name's column, where there is one. A unit may follow, as in `x [m]`.

        Letter case is free, except where it tells two of the names apart, as with `t` and `T`.
        """
        wanted = dict.fromkeys(names)
        alike = Counter(name.casefold() for name in wanted)
        found = {name: self._index(name, alike[name.casefold()] == 1) for name in wanted}
        return {name: self.titles[index] for name, index in found.items() if index is not None}

    @cached_property
    def _bare_titles(self) -> list[str]:
        return [_UNIT.sub("", title).rstrip() for title in self.titles]

    def _index(self, name: str, any_case: bool) -> int | None:
        bare, folded = list(enumerate(self._bare_titles)), name.casefold()
        found = (
            [index for index, title in enumerate(self.titles) if title == name]
            or [index for index, title in bare if title == name]
            or [index for index, title in bare if any_case and title.casefold() == folded]
        )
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
        text = self.cells[index]
        values = _parsed(text)
        if np.isinf(values).any():
            text = _ungrouped(text)
            values = _parsed(text)
        if (bad := np.isinf(values)).any():
            problem = "is not a finite number; write one like 1234.5, or leave the cell empty"
            raise self._error(index, int(bad.argmax()), problem)
        self._check_marks(index, text)
        return values

    def _check_marks(self, index: int, text: str) -> None:
        """Refuse a point or a comma that may group thousands."""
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


def _parsed(text: str) -> NDArray[np.float64]:
    cells = text.replace("−", "-").replace(",", ".").replace("_", "?").split(CELL_END)[:-1]
    return np.fromiter(map(_number, cells), float, len(cells))


def _ungrouped(text: str) -> str:
    """Without marks between thousands, where a cell like 1,234.5 or 1 234 shows what they are."""
    text = CELL_END + text
    for mark, point in ((_SPACES, "[.,]"), (",", r"\."), (r"\.", ",")):
        grouped = rf"{_THOUSANDS}({mark}\d{{3}})+({point}\d+)?(?=\0)"
        proof = rf"{_THOUSANDS}({mark}\d{{3}})+({mark}\d{{3}}|{point}\d+)\0"
        if mark == _SPACES or re.search(proof, text):
            text = re.sub(grouped, partial(_without, mark), text)
    return text[1:]


def _without(mark: str, cell: re.Match[str]) -> str:
    return re.sub(mark, "", cell[0])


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
