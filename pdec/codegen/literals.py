"""Python source for plain data: text, numbers, tuples and frozen records of any type."""

from __future__ import annotations

import dataclasses
import math
import textwrap
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

WIDTH = 100
INDENT = "    "


def string(text: str) -> str:
    return '"' + _printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def long_string(text: str) -> str:
    """A literal with one line of source for each line of the text."""
    lines = text.splitlines(keepends=True)
    return bracketed("(", map(string, lines), ")") if len(lines) > 1 else string(text)


def comment(text: str) -> list[str]:
    """The text as comment lines, which nothing in it can end early."""
    return [f"# {_printable(line.expandtabs())}".rstrip() for line in text.splitlines()]


def number(value: float) -> str:
    """The shortest source that reads back as the same double."""
    return repr(float(value)) if math.isfinite(value) else f'float("{float(value)}")'


def bracketed(opening: str, lines: Iterable[str], closing: str) -> str:
    return "\n".join([opening, textwrap.indent("\n".join(lines), INDENT), closing])


def packed(pieces: Iterable[str], room: int) -> list[str]:
    """The pieces joined by spaces into lines that fit, where they can."""
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + 1 + len(piece) <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines


def fits(text: str, room: int) -> bool:
    return len(text) <= room and "\n" not in text


def tuple_of(items: Sequence[str], room: int) -> str:
    flat = f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    if not items or fits(flat, room):
        return flat
    lines = [f"{item}," for item in items]
    if all(fits(item, room // 4) for item in items):
        lines = packed(lines, room - len(INDENT))
    return bracketed("(", lines, ")")


class RecordPrinter:
    """Prints values, and keeps in `types` the record types that the source must import."""

    def __init__(self) -> None:
        self.types: dict[str, type] = {}

    def print(self, value: Any, room: int = WIDTH) -> str:
        if dataclasses.is_dataclass(value):
            return self._record(value, room)
        if isinstance(value, tuple):
            return tuple_of([self.print(item, room - len(INDENT)) for item in value], room)
        if value is None or isinstance(value, bool):
            return repr(value)
        if isinstance(value, str):
            return string(value)
        if isinstance(value, Integral):
            return str(int(value))
        if isinstance(value, Real):
            return number(float(value))
        raise TypeError(f"a {type(value).__name__} is not plain data: {value!r}")

    def _record(self, record: Any, room: int) -> str:
        """One line with the required fields by position, or else a line for each field."""
        compact, named = [], []
        for field in dataclasses.fields(record):
            value = getattr(record, field.name)
            if field.init and value != field.default:
                text = self.print(value, room - len(INDENT) - 1)
                named.append(f"{field.name}={text},")
                compact.append(text if _is_positional(field) else f"{field.name}={text}")
        name = self._name(type(record))
        flat = f"{name}({', '.join(compact)})"
        return flat if fits(flat, room - 10) else bracketed(f"{name}(", named, ")")

    def _name(self, kind: type) -> str:
        name = kind.__name__
        while self.types.setdefault(name, kind) is not kind:
            name += "_"
        return name


def _is_positional(field: dataclasses.Field[Any]) -> bool:
    return field.default is field.default_factory is dataclasses.MISSING and not field.kw_only


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
