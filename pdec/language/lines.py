"""Logical lines: a statement goes on inside brackets and after a trailing operator."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pdec.language.diagnostics import Refusal, Span

MOST_NESTING = 40
STATEMENT_KEYWORDS = (
    "space", "time", "param", "periodic", "axisymmetric", "field", "complex", "const", "let",
    "region", "unknown", "guess", "exact", "report", "data", "reference", "train",
)  # fmt: skip

_STRING_OR_COMMENT = re.compile(r'("[^"\n]*")|#[^\n]*')
_STRING_OR_BRACKET = re.compile(r'"[^"\n]*"|[][()]')
_TRAILING_OPERATOR = re.compile(r"([-+*/^=<>&,]|\b(and|or|not|if|else))\Z")
_NEW_STATEMENT = re.compile(rf"\s*(({'|'.join(STATEMENT_KEYWORDS)})\b|\w+[ \t]*:)")
_CLOSERS = {"(": ")", "[": "]"}


def without_comments(text: str) -> str:
    """The text with blanks for comments, so that offsets are kept."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)


def logical_lines(text: str) -> Iterator[Span]:
    """The span of each statement in a text without comments."""
    start: int | None = None
    end = depth = 0
    for line in re.finditer(r"\S[^\n]*", text):
        content = line[0].rstrip()
        # No statement can go on with a keyword or a label, so an open bracket stops there.
        if start is not None and _NEW_STATEMENT.match(content) and not _trains(text, start):
            yield Span(start, end)
            start = None
        if start is None:
            start, depth = line.start(), 0
        end = line.start() + len(content)
        marks = _STRING_OR_BRACKET.findall(content)
        depth += sum((mark in _CLOSERS) - (mark in _CLOSERS.values()) for mark in marks)
        if depth <= 0 and not _TRAILING_OPERATOR.search(content):
            yield Span(start, end)
            start = None
    if start is not None:
        yield Span(start, end)


def _trains(text: str, start: int) -> bool:
    """`time` is a setting too, so it may continue a `train` line."""
    return text[start : start + 6].split() == ["train"]


def check_brackets(text: str, span: Span) -> None:
    opened: list[re.Match[str]] = []
    for mark in _STRING_OR_BRACKET.finditer(text, span.start, span.end):
        here = Span(*mark.span())
        if mark[0] in _CLOSERS:
            opened.append(mark)
            if len(opened) > MOST_NESTING:
                raise Refusal(f"brackets may be nested at most {MOST_NESTING} deep", span=here)
        elif mark[0] in _CLOSERS.values():
            if not opened:
                raise Refusal(f"this '{mark[0]}' closes no bracket", span=here)
            if (closer := _CLOSERS[opened.pop()[0]]) != mark[0]:
                raise Refusal(f"expected '{closer}' here, not '{mark[0]}'", span=here)
    if opened:
        bracket = opened[-1]
        hint = f"add a '{_CLOSERS[bracket[0]]}'"
        raise Refusal(f"this '{bracket[0]}' is never closed", hint, Span(*bracket.span()))
