"""The compiler's result before code is printed: real scalar formulas, and their layout."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from pdec.layout import Layout


@dataclass(frozen=True)
class Constant:
    """A `const`, with its definition in terms of earlier constants.

    A `fixed` one has shaped the layout or the formulas, so only compiling again can change it.
    """

    name: str
    definition: sympy.Expr
    value: float
    fixed: bool = False


@dataclass(frozen=True)
class Method:
    """The formulas of one `Form`, guess or exact answer.

    Each free symbol is named after a constant or a key that the form is given. `name` is a unique
    ASCII identifier that is neither a keyword nor an attribute of the module's base class.
    """

    name: str
    source: str
    outputs: tuple[sympy.Expr, ...]


@dataclass(frozen=True)
class Corner:
    """Where the places of two conditions meet, and they give `quantity` different values."""

    quantity: str
    where: str
    lines: tuple[int, int]
    values: tuple[float, float]

    def __str__(self) -> str:
        first, second = (
            f"{value:.6g} by line {line}"
            for value, line in zip(self.values, self.lines, strict=True)
        )
        return f"at {self.where}, {self.quantity} is {first} and {second}"


@dataclass(frozen=True)
class Problem:
    """`text` is the spec, and `overrides` are the `--set` values that it was compiled with."""

    layout: Layout
    constants: tuple[Constant, ...]
    methods: tuple[Method, ...]
    text: str
    overrides: tuple[tuple[str, str], ...] = ()
    warnings: tuple[str, ...] = ()
    corners: tuple[Corner, ...] = ()
