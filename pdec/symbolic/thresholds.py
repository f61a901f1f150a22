"""Where a spike would lie whose place depends on the solution, as `T - Tm` in a latent heat."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from pdec.geometry.formula import Formula
from pdec.language.diagnostics import Refusal
from pdec.layout import Layout, Term
from pdec.symbolic.formulas import formula
from pdec.symbolic.problem import Method
from pdec.symbolic.spikes import arguments_of

_MOST = 16


def with_thresholds(
    layout: Layout, methods: Sequence[Method], constants: Collection[str]
) -> Layout:
    outputs = {method.name: method.outputs for method in methods}
    given, unknowns = {*constants, *layout.domain.names}, {own.name for own in layout.unknowns}

    def marked(term: Term) -> Term:
        own = [probe for probe in term.form.probes[:1] if not (probe.moves or probe.side)]
        if term.kind not in ("equation", "condition") or not own:
            return term
        solved = unknowns.union(need.name for need in own[0].needs)
        return replace(term, thresholds=_thresholds(outputs[term.form.method], solved, given))

    return replace(layout, terms=tuple(map(marked, layout.terms)))


def _thresholds(
    outputs: Sequence[sympy.Expr], solved: Collection[str], given: Collection[str]
) -> tuple[Formula, ...]:
    """Formulas that read something `solved`, and change sign where an argument is least."""
    found: dict[Formula, None] = {}
    arguments = {argument for output in outputs for argument, _, _ in arguments_of(output)}
    for zero in sympy.ordered({zero for argument in arguments for zero in _zeros(argument)}):
        others = {symbol.name for symbol in zero.free_symbols}.difference(given)
        if others and others.issubset(solved) and len(found) < _MOST:
            with suppress(Refusal):
                found[formula(zero, {})] = None
    return tuple(found)


def _zeros(part: sympy.Expr) -> Iterator[sympy.Expr]:
    if part.is_Symbol or part.is_Add:
        yield part
    if part.is_Add:
        # A lone symbol counts as a factor, but not as a term.
        inner = [f for term in part.args for f in sympy.Mul.make_args(term) if not f.is_Symbol]
    elif part.is_Pow:
        inner = [part.base]
    else:
        inner = list(part.args) if part.is_Mul or isinstance(part, sympy.Abs) else []
    for own in inner:
        yield from _zeros(own)
