"""Messages that point at the place in a spec where something is wrong."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from pdec.errors import InputError

MOST_ERRORS = 50
_EXCERPT_REACH = 100


@dataclass(frozen=True, order=True)
class Span:
    """Offsets of characters in the spec's text; `end` is past the last."""

    start: int
    end: int


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(index + 1 for index, letter in enumerate(self.text) if letter == "\n")]

    def position(self, span: Span) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, span.start)
        return line, span.start - self._line_starts[line - 1] + 1

    def quote(self, span: Span) -> str:
        """The text of the span on one line, without comments."""
        lines = self.text[span.start : span.end].split("\n")
        return " ".join(word for line in lines for word in line.partition("#")[0].split())

    def diagnostic(self, span: Span, message: str, hint: str = "") -> Diagnostic:
        line, column = self.position(span)
        start = span.start - min(column - 1, _EXCERPT_REACH)
        excerpt = self.text[start : span.start + _EXCERPT_REACH].partition("\n")[0]
        excerpt = "".join(letter if letter.isprintable() else " " for letter in excerpt)
        width = max(1, min(span.end - start, len(excerpt)) - (span.start - start))
        caret = " " * (span.start - start) + "^" * width
        return Diagnostic(self.name, line, column, message, hint, excerpt, caret)


@dataclass(frozen=True, order=True)
class Diagnostic:
    file: str
    line: int
    column: int
    message: str
    hint: str
    excerpt: str
    caret: str

    def __str__(self) -> str:
        head = f"{self.file}:{self.line}:{self.column}: {self.message}"
        hint = f"\n  hint: {self.hint}" if self.hint else ""
        return f"{head}\n    {self.excerpt}\n    {self.caret}{hint}"


class SpecError(InputError):
    """All of a spec's errors, in the order of its lines."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(sorted(set(diagnostics)))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        cut = [f"stopped at {MOST_ERRORS} errors"] if len(self.diagnostics) >= MOST_ERRORS else []
        return "\n\n".join([*map(str, self.diagnostics), *cut])


class Refusal(Exception):
    """One error. Without a span, it takes that of the nearest `located` block round it."""

    def __init__(self, message: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.span = message, hint, span


def not_implemented(form: str, span: Span | None = None, hint: str = "") -> Refusal:
    return Refusal(f"{form} is not implemented yet", hint, span)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    names = sorted(choices)
    close = [name for name in names if name.lower() == word.lower()]
    close = close or get_close_matches(word, names, n=1)
    return f"did you mean '{close[0]}'?" if close else ""


@contextmanager
def located(span: Span) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.span = refusal.span or span
        raise


class Errors:
    """Gathers refusals, so that one bad statement does not hide the next."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.found: set[Diagnostic] = set()
        self.warnings: set[Diagnostic] = set()

    def warn(self, doubt: Refusal, span: Span) -> None:
        self.warnings.add(self.source.diagnostic(doubt.span or span, doubt.message, doubt.hint))

    def add(self, refusal: Refusal, span: Span) -> None:
        self.found.add(self.source.diagnostic(refusal.span or span, refusal.message, refusal.hint))
        if len(self.found) >= MOST_ERRORS:
            self.raise_any()

    @contextmanager
    def gathering(self, span: Span) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.add(refusal, span)
        except RecursionError:
            self.add(Refusal("this is nested too deeply"), span)

    def raise_any(self) -> None:
        if self.found:
            raise SpecError(self.found)
