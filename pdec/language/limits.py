"""Limits that are checked on the text and the syntax tree, before any formula is built."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal, Span

MOST_TOKENS = 40_000
MOST_LETTERS = 200
MOST_WRITTEN_OUT = 10_000

_TOKEN = re.compile(r'"[^"\n]*"|(?P<word>[\w.]+)|\S')


def check_length(text: str, errors: Errors) -> None:
    """`text` has no comments."""
    for count, token in enumerate(_TOKEN.finditer(text), 1):
        if count > MOST_TOKENS:
            message = f"the spec is past the limit of {MOST_TOKENS:,} names, numbers and signs"
            errors.add(Refusal(message, "move long lists to CSV files"), Span(*token.span()))
            break
        if len(token["word"] or "") > MOST_LETTERS:
            message = f"this is past the limit of {MOST_LETTERS} characters in a name or number"
            errors.add(Refusal(message), Span(*token.span()))
    errors.raise_any()


def check_expansion(statements: Sequence[syntax.Node], errors: Errors) -> None:
    """Functions and conditions are written out at each use, so they can double at each line."""
    bodies = {
        let.name.text: let.value
        for let in statements
        if isinstance(let, syntax.Let) and (let.parameters or isinstance(let.value, syntax.Logic))
    }
    active: set[str] = set()

    @cache
    def written_out(name: str) -> int:
        active.add(name)
        count = size(bodies[name])
        active.remove(name)
        return count

    def size(node: syntax.Node) -> int:
        if isinstance(node, syntax.Name) and node.text in bodies and node.text not in active:
            return written_out(node.text)
        return 1 + sum(map(size, _children(node)))

    for name, body in bodies.items():
        with errors.gathering(body.span):
            if written_out(name) > MOST_WRITTEN_OUT:
                limit = f"the limit of {MOST_WRITTEN_OUT:,} operations"
                raise Refusal(f"written out, '{name}' has more than {limit}")
            continue
        errors.raise_any()


def _children(node: syntax.Node) -> Iterator[syntax.Node]:
    for value in vars(node).values():
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, syntax.Node):
                yield item
