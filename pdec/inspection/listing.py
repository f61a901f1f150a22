"""A problem in words, section by section."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pdec.geometry import Axis, Place
from pdec.inspection.pieces import bare_boundary, cited, described, pieces, printable
from pdec.layout import Layout, Unknown
from pdec.symbolic.problem import Problem

_DERIVED = ("interface", "gauge", "periodic")


def sections(problem: Problem) -> list[tuple[str, list[str]]]:
    """Each title with its lines, if it has any."""
    layout = problem.layout
    found = {
        "Coordinates": map(_coordinate, layout.domain.axes),
        "Fields": (f"{field.name}({', '.join(field.axes)})" for field in layout.fields),
        "Constants": (f"{own.name} = {own.value:.10g}" for own in problem.constants),
        "Unknowns": map(_unknown, layout.unknowns),
        "Equations": _equations(layout),
        "Conditions": _conditions(layout),
        "Derived conditions": _derived(problem),
        "Data": (
            printable(f"{file.path}: {', '.join(name for name, _ in file.columns)}")
            for file in layout.observations
        ),
        "Clashing corners": map(str, problem.corners),
        "Notes": map(printable, layout.notes),
        "Warnings": map(printable, problem.warnings),
    }
    return [(title, lines) for title, own in found.items() if (lines := list(own))]


def _coordinate(axis: Axis) -> str:
    periodic = ", periodic" if axis.periodic else ""
    return f"{axis.kind} {axis.name} in [{axis.low:.10g}, {axis.high:.10g}]{periodic}"


def _unknown(unknown: Unknown) -> str:
    given = {"start": unknown.start, "at least": unknown.low, "at most": unknown.high}
    stated = (f"{word} {value:g}" for word, value in given.items() if value is not None)
    return ", ".join([unknown.name, *stated])


def _equations(layout: Layout) -> Iterator[str]:
    for piece in pieces(t for t in layout.terms if t.kind in ("equation", "constraint")):
        if piece.place == Place():
            yield from piece.lines
        else:
            yield described(layout.domain, piece.place)
            yield from (f"  {line}" for line in piece.lines)


def _conditions(layout: Layout) -> Iterator[str]:
    for piece in pieces(term for term in layout.terms if term.kind == "condition"):
        yield described(layout.domain, piece.place)
        yield from (f"  {line}" for line in piece.lines)
    if (bare := bare_boundary(layout)) is not None:
        yield from (described(layout.domain, bare), "  no condition")


def _derived(problem: Problem) -> Iterator[str]:
    outputs = {method.name: method.outputs for method in problem.methods}
    for term in problem.layout.terms:
        if term.kind in _DERIVED:
            at = "".join(f" at {name} = {value:g}" for name, value in term.place.fixed)
            yield f"{term.kind}{at}, from {cited(term)}"
        if term.kind == "interface":
            # The compiler names the limit that probe k takes `T@k`.
            signs = {str(k): "+" if p.side > 0 else "-" for k, p in enumerate(term.form.probes, 1)}
            for output in outputs[term.form.method]:
                yield f"  {_with_sides(str(output), signs)} = 0"


def _with_sides(formula: str, signs: dict[str, str]) -> str:
    return re.sub(r"@(\d+)", lambda found: f"({signs.get(found[1], '')})", formula)
