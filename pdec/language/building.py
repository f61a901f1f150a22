"""From Lark's parse tree to the typed syntax tree."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from lark import Tree

from pdec.language import syntax as s
from pdec.language.diagnostics import Refusal, Span

_SETTING_START = re.compile(r"(?<![\w-])([^\W\d][\w-]*)\s*=")


def build(tree: Any, offset: int) -> Any:
    """The node of a tree that was parsed from the text at `offset`; for a statement, a list."""
    if not isinstance(tree, Tree):
        return None if tree is None else str(tree)
    span = Span(offset + tree.meta.start_pos, offset + tree.meta.end_pos)
    return _RULES[tree.data](span, *[build(child, offset) for child in tree.children])


def _chain(node: Callable[..., s.Node]) -> Callable[..., s.Node]:
    return lambda span, *parts: node(span, parts[::2], parts[1::2])


def _each(node: Callable[..., s.Node], **shared: object) -> Callable[..., list[s.Node]]:
    return lambda _, *items: [node(*item, **shared) for item in items]


def _parts(*parts: object) -> tuple[object, ...]:
    return parts


def _sweep(span: Span, start: s.Node, high: s.Node) -> s.Sweep:
    match start:
        case s.Comparison(operands=(s.Name() as variable, low), operators=("=",)):
            return s.Sweep(span, variable, low, high)
    raise Refusal("a range needs a variable", "write it like i = 1..3", span)


def _equation(
    span: Span, label: str | None, left: s.Node, right: s.Node, where: s.Where | None
) -> list[s.Node]:
    return [s.Equation(span, label and label[:-1].strip(), left, right, where)]


def _settings(span: Span, text: str) -> Iterator[s.Node]:
    starts = list(_SETTING_START.finditer(text, len("train")))
    if not starts or text[len("train") : starts[0].start()].strip():
        raise Refusal("expected settings after 'train'", "write it like train tol = 1e-6", span)
    ends = [*(start.start() for start in starts[1:]), len(text)]
    for start, end in zip(starts, ends, strict=True):
        value = text[start.end() : end].strip().removesuffix(",").strip().strip('"')
        yield s.Setting(
            Span(span.start + start.start(), span.start + start.end(1)), start[1], value
        )


def _extents(kind: Any) -> Callable[..., list[s.Node]]:
    return lambda _, *items: [s.Extent(item[0], kind, item[1:-1], item[-1]) for item in items]


_RULES: dict[str, Callable[..., Any]] = {
    "space": _extents("space"),
    "time": _extents("time"),
    "param": _extents("param"),
    "periodic": lambda _, *items: [s.Periodic(item.span, item) for item in items],
    "axisymmetric": lambda span, name: [s.Axisymmetric(span, name)],
    "fields": _each(s.Field, complex=False),
    "complex_fields": _each(s.Field, complex=True),
    "consts": _each(s.Const),
    "lets": _each(s.Let),
    "regions": _each(s.Region),
    "unknowns": _each(s.Unknown),
    "guesses": _each(s.Guess),
    "exacts": _each(s.Exact),
    "reports": _each(s.Report),
    "data": lambda span, path: [s.Data(span, path)],
    "reference": lambda span, path: [s.Reference(span, path)],
    "train": lambda span, text: list(_settings(span, text)),
    "equation": _equation,
    "extent": _parts,
    "signature": _parts,
    "binding": _parts,
    "definition": _parts,
    "unknown": _parts,
    "parameters": lambda _, *names: names,
    "coordinate": s.Coordinate,
    "place": s.Where,
    "choice": s.Choice,
    "disjunction": lambda span, *operands: s.Logic(span, "or", operands),
    "conjunction": lambda span, *operands: s.Logic(span, "and", operands),
    "inversion": lambda span, *operands: s.Logic(span, "not", operands),
    "comparison": _chain(s.Comparison),
    "sum": _chain(s.Sum),
    "product": _chain(s.Product),
    "negative": s.Negative,
    "power": s.Power,
    "call": lambda span, callee, *arguments: s.Call(span, callee, arguments),
    "index": lambda span, base, *indices: s.Index(span, base, indices),
    "primed": lambda span, base, primes: s.Primed(span, base, len(primes)),
    "placed": s.Placed,
    "sweep": _sweep,
    "number": s.Number,
    "brackets": lambda span, *items: items[0] if len(items) == 1 else s.Vector(span, items),
    "interval": s.Interval,
    "name": s.Name,
    "string": lambda span, text: s.String(span, text[1:-1]),
    "relation": lambda _, text: text.replace("==", "="),
    "additive": lambda _, text: text,
    "multiplicative": lambda _, text: text,
}
