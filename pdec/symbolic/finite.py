"""Checks on the values of constants, which formulas hold only as symbols."""

from __future__ import annotations

import math
from contextlib import suppress

import sympy

from pdec.language.diagnostics import Refusal, Span
from pdec.symbolic.formulas import Values, number

# Volumes and squared distances must still be floats.
MOST_LENGTH = 1e100


def length(value: float, span: Span) -> float:
    if value and not 1 / MOST_LENGTH <= abs(value) <= MOST_LENGTH:
        sizes = f"0, or {1 / MOST_LENGTH:g} to {MOST_LENGTH:g} in size"
        message = f"{value:g} is past the limit for a bound or a length: {sizes}"
        raise Refusal(message, "choose other units", span)
    return value


def check_constants(expression: sympy.Expr, values: Values) -> None:
    """Refuses `1/a` with `a = 0`. A branch may be guarded by its condition, so is left alone."""
    seen, pending = set(), [expression]
    while pending:
        part = pending.pop()
        if part in seen or part.is_Atom or isinstance(part, sympy.Piecewise):
            continue
        seen.add(part)
        names = sorted(free.name for free in part.free_symbols)
        if not all(name in values for name in names):
            pending += reversed(part.args)
        elif names and not _finite(part, values):
            given = ", ".join(f"{name} = {values[name]:g}" for name in names)
            hint = "look for a division by zero, a root of a negative number, or a huge power"
            formula = str(part).replace("**", "^")
            raise Refusal(f"{formula} is not a finite real number with {given}", hint)


def _finite(part: sympy.Expr, values: Values) -> bool:
    # What has no plain formula, such as a table's value, is left to training.
    with suppress(Refusal, TypeError):
        return math.isfinite(number(part, values))
    return True
