"""Spec text to statements. Each is parsed alone, so that all syntax errors come at once."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from importlib.util import cache_from_source
from typing import Any

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from pdec.language import syntax
from pdec.language.building import build
from pdec.language.diagnostics import Errors, Refusal, Span, did_you_mean
from pdec.language.habits import form_hint, habit
from pdec.language.limits import check_expansion, check_length
from pdec.language.lines import STATEMENT_KEYWORDS, check_brackets, logical_lines, without_comments

_RESERVED = (*STATEMENT_KEYWORDS, "in", "on", "at", "if", "else", "and", "or", "not")
_REPLACEMENTS = {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "{": "("}
_REPLACEMENTS |= {"}": ")", "“": '"', "”": '"', "%": "#"}
_REPLACEMENTS |= {"|": "abs(...)", "∂": "a derivative like u_t", "∇": "grad, div or lap"}
_REPLACEMENTS |= {";": "one statement a line", "√": "sqrt(...)", "∫": "integral(...)"}
_REPLACEMENTS |= {"∞": "a large number, since bounds are finite", "!": "prod(i, i = 1..n)"}


@cache
def _parser() -> Lark:
    # The basic lexer reads whole words, so `index` is never `in` and `dex`.
    return Lark(
        files("pdec.language").joinpath("grammar.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["statement", "expression"],
        propagate_positions=True,
        # The tables are kept beside this module's bytecode, if that can be written. Lark's own
        # choice is a shared folder, where another user could put a pickle.
        cache=f"{cache_from_source(__file__)}.tables",
    )


def parse(errors: Errors) -> tuple[syntax.Node, ...]:
    """The statements of `errors.source`. One that does not parse is reported, and is `Broken`."""
    text = without_comments(errors.source.text)
    check_length(text, errors)
    statements: list[syntax.Node] = []
    for span in logical_lines(text):
        parsed = None
        with errors.gathering(span):
            parsed = _parse(text, span, "statement")
        statements += parsed or [_broken(text, span)]
    check_expansion(statements, errors)
    return tuple(statements)


def parse_expression(text: str) -> syntax.Node:
    node: syntax.Node = _parse(text, Span(0, len(text)), "expression")
    return node


def _broken(text: str, span: Span) -> syntax.Broken:
    return syntax.Broken(span, re.split(r"\W", text[span.start : span.end], maxsplit=1)[0])


def _parse(text: str, span: Span, start: str) -> Any:
    check_brackets(text, span)
    line = text[span.start : span.end]
    try:
        return build(_parser().parse(line, start=start), span.start)
    except UnexpectedCharacters as error:
        at = span.start + (error.pos_in_stream or 0)
        hint = f"write {_REPLACEMENTS[text[at]]}" if text[at] in _REPLACEMENTS else ""
        cause = habit(line, at - span.start) or (f"{text[at]!r} cannot be used here", hint)
        raise Refusal(*cause, Span(at, at + 1)) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        at = len(line) if ended else error.token.start_pos or 0
        word = "" if ended else str(error.token)
        message, hint = habit(line, at) or _explain(line[:at].rstrip(), word, error)
        if start == "statement" and not hint:
            hint = form_hint(line)
        here = Span(span.start + at, span.start + at + len(word))
        raise Refusal(message, hint, here) from None


def _explain(before: str, word: str, error: UnexpectedToken) -> tuple[str, str]:
    """The cause and the fix, when `word` (empty at the end) cannot follow the text `before`."""
    expected = error.accepts or error.expected
    previous = "".join(re.findall(r"[\w.']+\Z|\S\Z", before[-40:]))
    if error.token.type in ("NAME", "NUMBER", "STRING") and "STAR" in expected:
        if previous == before and (hint := did_you_mean(before, STATEMENT_KEYWORDS)):
            return f"no statement starts with '{before}'", hint
        return f"an operator is missing before '{word}'", _joining_hint(previous, word)
    if word == "if":
        return "'if' needs brackets round it here", "write (A if CONDITION else B)"
    if (
        word in _RESERVED
        and "NAME" in expected
        and not (word in ("in", "on", "at") and "LPAR" in expected)
    ):
        return f"'{word}' is a keyword, and cannot be a name", "choose another name"
    if before in STATEMENT_KEYWORDS and word == "=":
        return f"'{before}' is a keyword, and cannot be a name", "choose another name"
    found = f"'{word}'" if word else "the end of the statement"
    wanted = [text for token, text in _WANTED if token in expected]
    return (f"expected {wanted[0]}, but found {found}" if wanted else f"did not expect {found}"), ""


def _joining_hint(previous: str, word: str) -> str:
    if word.startswith("_"):
        return "to differentiate an expression, write diff(EXPR, x)"
    if word in ("for", "when", "where"):
        return "a place starts with 'in', 'on' or 'at', as in at t = 0"
    if previous in ("sin", "cos", "tan", "exp", "log", "ln", "sqrt", "grad", "div", "curl", "lap"):
        return f"a function needs brackets: {previous}({word})"
    return f"to multiply, write {'(...)' if previous == ')' else previous}*{word}"


_WANTED = (
    ("NUMBER", "a value"),
    ("NAME", "a name"),
    ("STRING", "a file's name in double quotes"),
    ("ELSE", "'else'"),
    ("RPAR", "')'"),
    ("RSQB", "']'"),
    ("$END", "the end of the statement"),
    ("EQUAL", "'='"),
    ("IN", "'in'"),
    ("COMMA", "','"),
)
