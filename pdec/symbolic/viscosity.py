"""Equations with a little diffusion added, whose limit says how their shocks move."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from pdec.language.diagnostics import Refusal
from pdec.layout import Layout
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.derivatives import Partial, derivative, expand
from pdec.symbolic.jets import Jets
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Statement


def with_viscosity(layout: Layout, statements: Sequence[Statement], lowering: Lowering) -> Layout:
    """Gives each evolving equation a `viscous` form, if jumps can travel and have one limit."""
    jets, terms = lowering.scope.jets, list(layout.terms)
    indices = [k for k, term in enumerate(terms) if term.kind == "equation"]
    equations = [statement for statement in statements if statement.kind == "equation"]
    if len(indices) != len(equations) or not _is_first_order(layout):
        return layout
    # A formula that has no second derivative leaves the problem as it was written.
    with suppress(Refusal):
        if _has_shocks([part for own in equations for part in own.residuals], jets):
            viscous = [[_viscous(part, jets) for part in own.residuals] for own in equations]
            for k, outputs in zip(indices, viscous, strict=True):
                label, text = f"{terms[k].label}_viscous", f"{terms[k].source}, with viscosity"
                form = lowering.form(label, text, outputs, terms[k].place)
                terms[k] = replace(terms[k], viscous=form)
            return replace(layout, terms=tuple(terms))
    return layout


def _is_first_order(layout: Layout) -> bool:
    domain = layout.domain
    if domain.time is None or not domain.space or layout.jumps or layout.unknowns:
        return False
    forms = [term.form for term in layout.terms if term.kind == "equation"]
    probes = [probe for form in forms for probe in form.probes]
    return (
        all(len(field.axes) == len(domain.axes) for field in layout.fields)
        and sum(form.size for form in forms) == len(layout.fields)
        and not any(form.integrals for form in forms)
        and not any(probe.moves for probe in probes)
        and all(sum(need.orders) <= 1 for probe in probes for need in probe.needs)
    )


def _has_shocks(residuals: Sequence[sympy.Expr], jets: Jets) -> bool:
    """A nonlinear system must be in conservation form, since otherwise the speed of its shocks
    depends on the kind of diffusion."""
    expanded = [expand(residual, jets) for residual in residuals]
    rates = [_rates(part, jets) for part in expanded]
    if any(_slopes(part, jets) and not own for part, own in zip(expanded, rates, strict=True)):
        return False
    factors = [part.diff(slope) for part in expanded for slope in _slopes(part, jets)]
    if any(_slopes(factor, jets) for factor in factors):
        return False
    return sum(map(bool, rates)) == 1 or all(_is_conservative(part, jets) for part in residuals)


def _is_conservative(residual: sympy.Expr, jets: Jets) -> bool:
    """Whether no field multiplies a derivative."""
    fluxes = {own: sympy.Dummy() for own in residual.atoms(Partial) if jets.within(own)}
    outer = residual.xreplace(fluxes)
    return not jets.within(*(outer.diff(own) for own in (*fluxes.values(), *_slopes(outer, jets))))


def _viscous(residual: sympy.Expr, jets: Jets) -> sympy.Expr:
    """With Q_t - viscosity.x Q_xx - ... in place of each Q_t."""
    domain = jets.domain
    assert domain.time is not None
    time = symbol(domain.time.name)
    held = {own: own.args[0] for own in residual.atoms(Partial) if own.args[1] == time}
    held |= {rate: jets.value(jets.meanings[rate].field) for rate in _rates(residual, jets)}

    def diffusion(quantity: sympy.Expr) -> sympy.Expr:
        return sympy.Add(
            *(
                symbol(f"viscosity.{a.name}")
                * derivative(derivative(expand(quantity, jets), a.name, jets), a.name, jets)
                for a in domain.space
            )
        )

    changed = {rate: rate - diffusion(own) for rate, own in held.items() if jets.within(own)}
    return expand(residual.xreplace(changed), jets)


def _slopes(expression: sympy.Expr, jets: Jets) -> list[sympy.Symbol]:
    return [name for name, jet in jets.within(expression).items() if any(jet.orders)]


def _rates(expression: sympy.Expr, jets: Jets) -> list[sympy.Symbol]:
    assert jets.domain.time is not None
    column = jets.domain.index(jets.domain.time.name)
    return [name for name, jet in jets.within(expression).items() if jet.orders[column]]
