"""A complex field is two real ones, and a complex equation is two real equations."""

from __future__ import annotations

from dataclasses import replace

import sympy

from pdec.language.diagnostics import Refusal
from pdec.layout import Field
from pdec.symbolic.complex_values import PARTS, Complex, pair
from pdec.symbolic.scope import Scope
from pdec.symbolic.tensors import Tensor

Side = tuple[sympy.Expr, ...]


def real_fields(field: Field, is_complex: bool) -> dict[str, Field]:
    names = [field.name + part for part in PARTS] if is_complex else [field.name]
    return {name: replace(field, name=name) for name in names}


def field_value(name: str, scope: Scope) -> sympy.Expr:
    scope.complex = True
    return Complex(*(scope.jets.value(scope.fields[name + part]) for part in PARTS))


def real_sides(left: Tensor, right: Tensor, scope: Scope) -> tuple[Side, Side]:
    """The components of two sides of one shape, with each real part before its imaginary one."""
    rows: list[tuple[sympy.Expr, sympy.Expr]] = []
    for sides in zip(left.flat, right.flat, strict=True):
        if not any(isinstance(side, Complex) for side in sides):
            rows.append(sides)
            continue
        halves = [(a, b) for a, b in zip(*map(pair, sides), strict=True) if a != b]
        if len(halves) == 2:
            _refuse_real_side(sides, scope)
        rows += halves or [(sympy.S.Zero, sympy.S.Zero)]
    return tuple(row[0] for row in rows), tuple(row[1] for row in rows)


def _refuse_real_side(sides: Side, scope: Scope) -> None:
    """One real field cannot meet both halves of a complex equation."""
    fields = {jet.field.name for jet in scope.jets.within(*sides).values()}
    if len(fields) == 1 and not (name := fields.pop()).endswith(PARTS):
        hint = f"declare it as 'complex field {name}', or take re(...) of the complex side"
        raise Refusal(f"'{name}' is real, but this is complex", hint)
    given = {*scope.values, *scope.jets.domain.names}
    known = [
        all(free.name in given for free in (a - b).free_symbols)
        for a, b in zip(*map(pair, sides), strict=True)
    ]
    if known[1] and not known[0]:
        raise Refusal(
            "one side is real, and the other complex", "take re(...), im(...) or abs(...)"
        )
