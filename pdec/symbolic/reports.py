"""`report` lines, and the extrema that only they may use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy

from pdec.geometry import Place
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal
from pdec.layout import Report
from pdec.symbolic import ranges, reductions
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.complex_values import PARTS, Complex
from pdec.symbolic.derivatives import expand
from pdec.symbolic.expressions import Evaluator
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Answer
from pdec.symbolic.scope import Scope
from pdec.symbolic.simplifying import simplified
from pdec.symbolic.tensors import Tensor


def read_reports(
    nodes: Sequence[syntax.Node], evaluator: Evaluator, errors: Errors
) -> tuple[Answer, ...]:
    """A report may use an earlier one by its name, unless that name is declared."""
    scope = evaluator.scope
    known: dict[str, Tensor] = {}
    found: list[Answer] = []
    for node in (node for node in nodes if isinstance(node, syntax.Report)):
        with errors.gathering(node.span):
            if (name := node.name.text) in known:
                raise Refusal(f"'{name}' is already reported", "choose another name")
            earlier = {key: value for key, value in known.items() if key not in scope.declarations}
            known[name] = evaluator.binding(earlier).value(node.value)
            for title, part in components(name, known[name]):
                found.append(Answer(node.span, title, _checked(part, scope)))
    return tuple(found)


def components(name: str, value: Tensor) -> Iterator[tuple[str, sympy.Expr]]:
    """A vector gives `F[1]`, `F[2]`..., and a complex number `F.re` and `F.im`."""
    for index, part in np.ndenumerate(value):
        title = name + (str([k + 1 for k in index]) if index else "")
        if isinstance(part, Complex):
            yield from zip((title + half for half in PARTS), part.args, strict=True)
        else:
            yield title, part


def _checked(value: sympy.Expr, scope: Scope) -> sympy.Expr:
    value = simplified(expand(value, scope.jets))
    names = reductions.variables(scope.jets, value)
    if any(name.startswith(NORMAL_PREFIX) for name in names):
        message = "'normal', 'tangent' and 'dn' have a meaning only on the boundary"
        raise Refusal(message, "give the place, as in integral(dn(u) on x = 0)")
    if varying := [axis.name for axis in scope.jets.domain.space if axis.name in names]:
        hint = "take it at a point, as in u(0.5), or use integral, maximum or minimum"
        raise Refusal(f"a report is a number or a curve, but this changes with {varying[0]}", hint)
    ranges.check_arguments(value, Place(), scope)
    return value


def lower_report(answer: Answer, lowering: Lowering) -> Report:
    text = f"report {lowering.scope.source.quote(answer.span)}"
    return _report(answer.name, f"report_{answer.name}", text, answer.value, Place(), lowering)


def _report(
    name: str, label: str, text: str, value: sympy.Expr, place: Place, lowering: Lowering
) -> Report:
    jets = lowering.scope.jets
    extrema = []
    for key, inner in reductions.within(jets, value).items():
        if inner.operation != "integral" and inner.place is not None:
            body = simplified(inner.body)
            part = _report(
                key.name, f"{label}_{inner.operation}", text, body, inner.place, lowering
            )
            depends = reductions.axes(jets, key)
            extrema.append(
                replace(part, depends=depends, extremum=inner.operation, place=inner.place)
            )
    form = lowering.form(label, text, [value], place)
    return Report(name, form, reductions.axes(jets, value), extrema=tuple(extrema))
