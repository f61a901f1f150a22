"""Expressions that are asked of a solved problem, in the names of its spec."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pdec.geometry import Place
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal, Source, Span, SpecError
from pdec.language.limits import check_length
from pdec.language.parser import parse, parse_expression
from pdec.layout import Form, Layout, Report
from pdec.symbolic import ranges, reductions
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.curves import check_ranges
from pdec.symbolic.derivatives import expand
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Answer
from pdec.symbolic.problem import Problem
from pdec.symbolic.reading import read
from pdec.symbolic.reports import components, lower_report
from pdec.symbolic.simplifying import simplified

_NAMED = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)")


@dataclass(frozen=True)
class Quantity:
    """`form` gives a real value for each of `names`, and reads `reductions` by their names."""

    title: str
    shape: tuple[int, ...]
    names: tuple[str, ...]
    form: Form
    reductions: tuple[Report, ...]


def lower_quantities(
    path: Path, text: str, overrides: Mapping[str, str], expressions: Sequence[str]
) -> tuple[Problem, tuple[Quantity, ...]]:
    """A problem that holds only the methods of `expressions`, each `EXPR` or `NAME = EXPR`."""
    lines = [re.sub(r"\s", " ", expression) for expression in expressions]
    spec = Errors(Source(path.name, text))
    nodes = parse(spec)
    spec.raise_any()
    # One source for both, since a fault in an expression may lie in the `let` that it calls.
    errors = Errors(Source(path.name, "\n".join([text, *lines])))
    _, scope = read(nodes, overrides, path.parent, errors)
    errors.raise_any()
    lowering, start = Lowering(scope, ()), len(text) + 1
    found: list[Quantity] = []
    for line in lines:
        check_length(line, Errors(Source("--expr", line)))
        with errors.gathering(Span(start, start + len(line))):
            found.append(_quantity(line, start, lowering, [own.title for own in found]))
        start += len(line) + 1
    if errors.found:
        last = text.count("\n") + 1
        raise SpecError(
            replace(fault, file="--expr", line=fault.line - last) if fault.line > last else fault
            for fault in errors.found
        )
    layout = Layout(path.stem, scope.jets.domain, tuple(scope.fields.values()), ())
    return Problem(layout, tuple(scope.constants), tuple(lowering.methods), text), tuple(found)


def _quantity(line: str, start: int, lowering: Lowering, taken: Sequence[str]) -> Quantity:
    scope, named = lowering.scope, _NAMED.match(line)
    title, skipped = (named[1], named.end()) if named else (" ".join(line.split()), 0)
    fields = {name.partition(".")[0] for name in scope.fields}
    if title in taken or (named and title in {*fields, *scope.jets.domain.names}):
        raise Refusal(f"there is already a column '{title}'", "name it, as in flux = -k*u_x")
    node = parse_expression(" " * (start + skipped) + line[skipped:])
    value = Evaluator(scope).value(node)
    whole = named or isinstance(node, syntax.Name | syntax.Call | syntax.Vector)
    names, parts = zip(*components(title if whole else f"({title})", value), strict=True)
    names = (title,) if len(names) == 1 and not value.ndim else names
    outputs = [simplified(expand(part, scope.jets)) for part in parts]
    if any(n.startswith(NORMAL_PREFIX) for n in reductions.variables(scope.jets, *outputs)):
        message = "'normal', 'tangent' and 'dn' have a meaning only on the boundary"
        raise Refusal(message, "use grad, or a place, as in integral(dn(u) on x = 0)")
    for output in outputs:
        ranges.check_arguments(output, Place(), scope)
    check_ranges(outputs, Place(), scope)
    # Apart from the rest, so that each is taken once for all the points that share its value.
    apart = {
        key: lower_report(Answer(node.span, f"reduction.{number}", key), lowering)
        for number, key in enumerate(reductions.within(scope.jets, *outputs))
    }
    renamed = {key: symbol(report.name) for key, report in apart.items()}
    form = lowering.form("quantity", title, [out.xreplace(renamed) for out in outputs], Place())
    return Quantity(title, value.shape, names, form, tuple(apart.values()))


def listed_vectors(text: str) -> dict[str, tuple[str, ...]]:
    """Each `let` that is a list of names, such as `U = (u, v)`."""
    vectors = {}
    for node in parse(Errors(Source("", text))):
        match node:
            case syntax.Let(parameters=None, value=syntax.Vector(items=items)):
                names = tuple(item.text for item in items if isinstance(item, syntax.Name))
                if len(names) == len(items):
                    vectors[node.name.text] = names
    return vectors
