"""The conditions that join the solution across one surface."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy

from pdec.language.diagnostics import not_implemented
from pdec.symbolic.derivatives import Delta, derivative, expand, without_deltas
from pdec.symbolic.jumps import Balance, Impulse, can_jump
from pdec.symbolic.surfaces import Surface, values_on

# The highest order of derivative in a quantity, and the fields that have it.
Rank = tuple[int, tuple[str, ...]]


@dataclass(frozen=True)
class Transmission:
    """`doubt` is called where a coefficient jumps outside a second derivative."""

    surface: Surface
    doubt: Callable[[], None]

    def conditions(
        self,
        shared: Sequence[sympy.Expr],
        ahead: Sequence[sympy.Expr],
        behind: Sequence[sympy.Expr],
    ) -> list[sympy.Expr]:
        """From the residuals that hold on both sides, and those that hold on only one."""
        if any(self._load(residual) != 0 for residual in (*ahead, *behind)):
            raise not_implemented("a 'delta' on the edge of its equation's part")
        front = self._balance([*shared, *ahead])
        back = self._balance([*shared, *behind]) if ahead or behind else front
        found = [self._jump(q) for q in front.continuous if q in back.continuous]
        ties = [tie for tie in front.ties if tie in back.ties or self._is_bare(tie)]
        ties += [tie for tie in back.ties if self._is_bare(tie)]
        found += map(self._total, ties)
        for residual, flux in zip(shared, front.fluxes, strict=False):
            found.append(self._total(flux) + self._load(residual))
            if (lead := self._lead(flux)) and self._rank(lead[0])[0] and self._switches(lead[1]):
                self.doubt()
        levels = [self._own(a, b, len(shared), ties) for a, b in ((front, back), (back, front))]
        fields = [self._fields([*shared, *own]) for own in (ahead, behind)]
        found += self._paired(levels[0], levels[1], fields[0] & fields[1])
        return [condition for condition in dict.fromkeys(found) if self._binds(condition)]

    def _balance(self, residuals: Sequence[sympy.Expr]) -> Balance:
        return Balance(self.surface, [without_deltas(residual) for residual in residuals])

    def _side(self, expression: sympy.Expr, side: int) -> sympy.Expr:
        jets = self.surface.scope.jets
        limit = self.surface.limit(expression, side)
        split = {s: jet for s, jet in jets.within(limit).items() if can_jump(jet, self.surface)}
        return limit.xreplace({s: jets.symbol(replace(jet, side=side)) for s, jet in split.items()})

    def _jump(self, quantity: sympy.Expr) -> sympy.Expr:
        return self._side(quantity, 1) - self._side(quantity, -1)

    def _mean(self, factor: sympy.Expr) -> sympy.Expr:
        ahead, behind = self._side(factor, 1), self._side(factor, -1)
        return ahead if ahead == behind else (ahead + behind) / 2

    def _switches(self, factor: sympy.Expr) -> bool:
        return bool(self.surface.limit(factor, 1) != self.surface.limit(factor, -1))

    def _total(self, impulse: Impulse) -> sympy.Expr:
        normal = self.surface.normal
        return sympy.Add(
            *(self._mean(f) * normal[axis] * self._jump(q) for (q, axis), f in impulse.items())
        )

    def _load(self, residual: sympy.Expr) -> sympy.Expr:
        """delta(g) has the strength 1/|grad g|."""
        jets, total = self.surface.scope.jets, sympy.S.Zero
        for delta in sympy.ordered(residual.atoms(Delta)):
            (level,) = delta.args
            if not self.surface.seam and self.surface.crosses(sympy.Gt(level, 0, evaluate=False)):
                slope = sympy.sqrt(
                    sum(derivative(level, a, jets) ** 2 for a in self.surface.normal)
                )
                unit = without_deltas(residual.xreplace({delta: sympy.S.One}))
                strength = unit - without_deltas(residual)
                total += self._mean(expand(strength, jets) / slope)
        return total

    def _binds(self, condition: sympy.Expr) -> bool:
        if any(jet.side for jet in self.surface.scope.jets.within(condition).values()):
            return True
        known = {*self.surface.scope.values, *self.surface.scope.jets.domain.names}
        plain = {free.name for free in condition.free_symbols} <= known
        if plain and np.abs(values_on(self.surface, condition)).max() < 1e-12:
            return False
        hint = "a field of all the coordinates must be differentiated across it"
        raise not_implemented(
            "a 'delta', or a jump's derivative, that no field balances", hint=hint
        )

    def _is_bare(self, impulse: Impulse) -> bool:
        return all(quantity.is_Symbol for quantity, _ in impulse)

    def _fields(self, expressions: Sequence[sympy.Expr]) -> set[str]:
        return {jet.field.name for jet in self.surface.scope.jets.within(*expressions).values()}

    def _rank(self, *quantities: sympy.Expr) -> Rank:
        jets = self.surface.scope.jets.within(*quantities).values()
        order = max((sum(jet.orders) for jet in jets), default=0)
        return order, tuple(sorted({jet.field.name for jet in jets if sum(jet.orders) == order}))

    def _lead(self, impulse: Impulse) -> tuple[sympy.Expr, sympy.Expr] | None:
        """The first quantity of the highest order, and its factor."""
        keys = sorted(impulse, key=lambda key: (-self._rank(key[0])[0], key[1], str(key[0])))
        return (keys[0][0], impulse[keys[0]]) if keys else None

    def _own(
        self, balance: Balance, other: Balance, shared: int, settled: Sequence[Impulse]
    ) -> dict[Rank, list[Impulse]]:
        """What only one side's equations ask to be continuous."""
        single = [{(q, ""): sympy.S.One} for q in balance.continuous if q not in other.continuous]
        ties = [tie for tie in balance.ties if tie not in settled]
        levels: dict[Rank, list[Impulse]] = {}
        for impulse in filter(None, [*single, *ties, *balance.fluxes[shared:]]):
            levels.setdefault(self._rank(*(q for q, _ in impulse)), []).append(impulse)
        return levels

    def _paired(
        self, ahead: dict[Rank, list[Impulse]], behind: dict[Rank, list[Impulse]], both: set[str]
    ) -> Iterator[sympy.Expr]:
        """Fields that live on one side only are left to the spec's own conditions."""
        for rank in sorted({*ahead, *behind}):
            fronts, backs = ahead.get(rank, []), behind.get(rank, [])
            if not both.intersection(rank[1]):
                continue
            if len(fronts) != len(backs):
                hint = "write one equation, with coefficients like (a if CONDITION else b)"
                raise not_implemented("joining parts whose equations differ in order", hint=hint)
            for front, back in zip(fronts, backs, strict=True):
                (first, outer), (second, other) = self._flux(front, 1), self._flux(back, -1)
                if rank[0] and outer not in (other, -other):
                    self.doubt()
                yield first - second

    def _flux(self, impulse: Impulse, side: int) -> tuple[sympy.Expr, sympy.Expr]:
        """One side's flux, whatever its equation was multiplied by; and that factor."""
        lead = self._lead(impulse)
        assert lead is not None
        quantity, outer = lead
        jets = self.surface.scope.jets.within(quantity)
        highest = max(jets, key=lambda name: sum(jets[name].orders))
        if self.surface.limit(quantity, side).diff(highest).could_extract_minus_sign():
            outer = -outer
        normal = self.surface.normal
        total = sympy.Add(*(f / outer * normal.get(a, 1) * q for (q, a), f in impulse.items()))
        return self._side(total, side), self.surface.limit(outer, side)
