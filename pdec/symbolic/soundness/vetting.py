"""The review's results, put where the compiler keeps them: errors, warnings, terms and notes."""

from __future__ import annotations

from dataclasses import replace

from pdec.language.diagnostics import Errors, Refusal, Span
from pdec.layout import Layout
from pdec.symbolic.integrals import zero_mean
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Model
from pdec.symbolic.problem import Corner
from pdec.symbolic.soundness.findings import stem
from pdec.symbolic.soundness.review import review
from pdec.symbolic.soundness.rows import Rows


def vet(
    layout: Layout, model: Model, lowering: Lowering, errors: Errors
) -> tuple[Layout, tuple[Corner, ...]]:
    """The layout with the gauges that it needs, and the corners where its conditions clash."""
    scope = lowering.scope
    found = review(Rows(layout, lowering.methods, scope.values))
    spans: dict[int | str, Span] = {name: node.span for name, node in scope.declarations.items()}
    spans |= {scope.source.position(each.span)[0]: each.span for each in model.statements}
    for finding in found.findings:
        span = spans[stem(finding.at) if isinstance(finding.at, str) else finding.at]
        tell = errors.add if finding.certain else errors.warn
        tell(Refusal(finding.message, finding.hint), span)
    errors.raise_any()
    fields = [field for field in layout.fields if field.name in found.floating]
    gauges = [lowering.term(zero_mean(field, scope, spans[stem(field.name)])) for field in fields]
    when = " at each time" * bool(layout.domain.time)
    notes = [
        f"{field.name} is fixed only up to a constant, so it is given zero mean{when}"
        for field in fields
    ]
    gauged = replace(layout, terms=(*layout.terms, *gauges), notes=(*layout.notes, *notes))
    return gauged, found.corners
