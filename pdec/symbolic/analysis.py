"""The compiler's front end: from a spec's text to a `Problem`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from pdec.errors import InputError
from pdec.language.diagnostics import Errors, Refusal, Source
from pdec.language.parser import parse
from pdec.layout import Layout, Term
from pdec.symbolic.interfaces import with_interfaces
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Answer, Model
from pdec.symbolic.observations import data_notes, lower_data
from pdec.symbolic.problem import Method, Problem
from pdec.symbolic.reading import START, read
from pdec.symbolic.reports import lower_report
from pdec.symbolic.scope import Scope
from pdec.symbolic.soundness.vetting import vet
from pdec.symbolic.switches import with_switches
from pdec.symbolic.thresholds import with_thresholds
from pdec.symbolic.viscosity import with_viscosity
from pdec.tables import read_text

MOST_BYTES = 2**18


def analyse(
    path: Path,
    overrides: Mapping[str, str] = MappingProxyType({}),
    text: str | None = None,
    vetted: bool = False,
) -> Problem:
    """`text` stands in for the file's content. A `SpecError` lists all that is wrong with it.

    If `vetted`, the problem as a whole must also have one answer, and gets the gauges it needs.
    """
    text = read_text(path, MOST_BYTES) if text is None else text
    if len(text) > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of {MOST_BYTES / 2**20:.3g} MiB")
    errors = Errors(Source(str(path), text))
    model, scope = read(parse(errors), overrides, path.parent, errors)
    layout, lowering = _lower(path.stem, model, scope, errors)
    errors.raise_any()
    layout, corners = vet(layout, model, lowering, errors) if vetted else (layout, ())
    layout = with_viscosity(layout, model.statements, lowering) if vetted else layout
    methods = tuple(lowering.methods)
    warnings = tuple(map(str, sorted(errors.warnings)))
    given = tuple(sorted(overrides.items()))
    return Problem(layout, tuple(scope.constants), methods, text, given, warnings, corners)


def _lower(name: str, model: Model, scope: Scope, errors: Errors) -> tuple[Layout, Lowering]:
    lowering = Lowering(scope, [s.label for s in model.statements if s.label])
    domain = scope.jets.domain
    terms: list[Term] = []
    statements, jumps = with_interfaces(model.statements, scope, errors)
    for statement in statements:
        with errors.gathering(statement.span):
            terms.append(lowering.term(statement))
    if not errors.found and not any(term.kind == "equation" for term in terms):
        hint = "an equation without 'on' or 'at' holds in the whole domain"
        errors.add(Refusal("the spec has no equation", hint), START)
    for axis in domain.axes:
        terms += lowering.periodic(axis, terms) if axis.periodic else []
    stated, observations = tuple(lowering.methods), []
    for file in model.data:
        with errors.gathering(file.span):
            observations.append(lower_data(file, lowering))
    if not errors.found:
        _refuse_unused_unknowns(model, scope, lowering.methods, errors)
    reports, elusive = [], tuple(lowering.elusive)
    for answer in model.reports:
        with errors.gathering(answer.span):
            reports.append(lower_report(answer, lowering))
    curves = (curve.path for curve in scope.curves.values())
    files = (*(file.path for file in model.data), *sorted(scope.outlines), *curves, model.reference)
    layout = Layout(
        name=name,
        domain=domain,
        fields=tuple(scope.fields.values()),
        terms=tuple(terms),
        unknowns=model.unknowns,
        observations=tuple(observations),
        jumps=jumps,
        reports=tuple(reports),
        guesses=_answers("guess", model.guesses, lowering, errors),
        exact=_answers("exact", model.exact, lowering, errors),
        reference=model.reference,
        files=tuple(dict.fromkeys(filter(None, files))),
        settings=model.settings,
        notes=data_notes(model.data),
        elusive=elusive,
    )
    layout = with_thresholds(layout, stated, scope.values)
    return with_switches(layout, stated, scope.constants), lowering


def _answers(
    keyword: str, answers: Iterable[Answer], lowering: Lowering, errors: Errors
) -> tuple[tuple[str, str], ...]:
    lowered = []
    for answer in answers:
        with errors.gathering(answer.span):
            lowered.append(lowering.answer(keyword, answer))
    return tuple(lowered)


def _refuse_unused_unknowns(
    model: Model, scope: Scope, methods: Iterable[Method], errors: Errors
) -> None:
    used = {free.name for method in methods for out in method.outputs for free in out.free_symbols}
    for name in (unknown.name for unknown in model.unknowns if unknown.name not in used):
        message = f"nothing determines '{name}': it is in no equation, condition or observed column"
        errors.add(Refusal(message, "use it, or remove it"), scope.declarations[name].span)
