"""A solution as HTML, for notebooks: its figures and its summary picture."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pdec.results.solution import Solution

_DOTS_PER_INCH = 90


def as_html(solution: Solution) -> str:
    rows = "".join(
        f'<tr><th style="text-align:left">{_text(label)}</th>'
        f'<td style="text-align:left">{_text(value)}</td></tr>'
        for label, value in _rows(solution)
    )
    title = _text(solution.layout.name)
    return (
        f"<div><b>{title}</b><table>{rows}</table>"
        '<img alt="The solution" style="max-width:100%" '
        f'src="data:image/png;base64,{_picture(solution)}"></div>'
    )


def _rows(solution: Solution) -> Iterator[tuple[str, str]]:
    result = solution.result
    yield "status", f"{result.status} after {result.seconds:.1f} s and {result.steps} steps"
    yield "fields", f"{', '.join(solution.fields)} of {', '.join(solution.axes)}"
    yield "estimated error", _figure(result.error_estimate, 2)
    for name, error in result.errors.items():
        yield f"error of {name}", _figure(error, 2)
    for name, found in result.unknowns.items():
        spread = f" ± {_figure(found['std'], 2)}" if found.get("std") else ""
        yield name, _figure(found["value"], 7) + spread
    for name, value in result.reports.items():
        yield name, "a curve, in result.reports" if isinstance(value, dict) else _figure(value, 7)
    if result.advice:
        yield "advice", result.advice
    if solution.folder:
        yield "saved in", str(solution.folder)


def _figure(value: float | None, digits: int) -> str:
    return "unknown" if value is None else f"{value:.{digits}g}"


def _text(text: str) -> str:
    # Jupyter typesets what stands between two dollar signs of one element.
    return escape(text).replace("$", "<span>$</span>")


def _picture(solution: Solution) -> str:
    from pdec.results.plots import summary

    stream = io.BytesIO()
    summary(solution).savefig(stream, format="png", dpi=_DOTS_PER_INCH)
    return b64encode(stream.getvalue()).decode()
