"""One real symbol for each derivative of each field, at the point itself or at a moved one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import sympy

from pdec.geometry import Domain
from pdec.language.diagnostics import Refusal
from pdec.layout import Field
from pdec.symbolic.arithmetic import symbol

if TYPE_CHECKING:
    from pdec.symbolic.reductions import Reduction

MOST_ORDER = 32

Moves = tuple[tuple[str, sympy.Expr], ...]


@dataclass(frozen=True)
class Jet:
    """`orders` has an entry for each axis. `moves` replaces coordinates, as in `u(0, t)`.

    `side` is +1 or -1 for the limit on one side of an interface.
    """

    field: Field
    orders: tuple[int, ...]
    moves: Moves = ()
    side: int = 0


class Jets:
    """The symbols given out so far, and what each stands for."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.meanings: dict[sympy.Symbol, Jet] = {}
        self.reductions: dict[sympy.Symbol, Reduction] = {}
        self.reduced: dict[Reduction, sympy.Symbol] = {}
        self.dummies: set[str] = set()
        self.radius: str | None = None
        self.cartesian = False  # Whether a Cartesian Laplacian has been taken.
        self._moves: list[Moves] = [()]

    def value(self, field: Field) -> sympy.Symbol:
        return self.symbol(Jet(field, (0,) * len(self.domain.axes)))

    def symbol(self, jet: Jet) -> sympy.Symbol:
        if jet.moves not in self._moves:
            self._moves.append(jet.moves)
        name = self.name(jet, self._moves.index(jet.moves)) + ("", "@+", "@-")[jet.side]
        if self.meanings.setdefault(symbol(name), jet) != jet:
            raise Refusal(f"'{name}' could mean two derivatives", "rename a field or a coordinate")
        return symbol(name)

    def name(self, jet: Jet, probe: int) -> str:
        """`u_xx`, or `u_xx@1` at the first moved probe."""
        axes = "".join(axis * n for axis, n in zip(self.domain.names, jet.orders, strict=True))
        return jet.field.name + (f"_{axes}" if axes else "") + (f"@{probe}" if probe else "")

    def raised(self, jet: Jet, axis: str) -> sympy.Expr:
        """The derivative with respect to the field's own argument `axis`."""
        if axis not in jet.field.axes:
            return sympy.S.Zero
        if sum(jet.orders) >= MOST_ORDER:
            raise Refusal(f"derivatives may be of order {MOST_ORDER} at most")
        column = self.domain.index(axis)
        orders = tuple(order + (i == column) for i, order in enumerate(jet.orders))
        return self.symbol(replace(jet, orders=orders))

    def within(self, *expressions: sympy.Basic) -> dict[sympy.Symbol, Jet]:
        """The jets that the expressions read: by field, then from low orders to high."""
        free = set().union(*(expression.free_symbols for expression in expressions))
        found = [(name, self.meanings[name]) for name in free if name in self.meanings]
        return dict(sorted(found, key=lambda item: self._rank(item[1])))

    def _rank(self, jet: Jet) -> tuple[object, ...]:
        probe = self._moves.index(jet.moves), -jet.side
        return probe, jet.field.name, sum(jet.orders), jet.orders[::-1]
