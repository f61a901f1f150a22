"""Equations as distributions: what is concentrated on a surface, and so must balance there.

Across a surface with normal n, the derivative of F along x holds n_x [F] times a delta, where [F]
is F's jump. A delta can be neither differentiated nor squared, so whatever is must hold none.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import sympy

from pdec.language.diagnostics import Refusal
from pdec.symbolic.derivatives import Partial, derivative, expand
from pdec.symbolic.formulas import number
from pdec.symbolic.jets import Jet
from pdec.symbolic.surfaces import Surface

# The sum of `factor * n_axis * [quantity]`, as `{(quantity, axis): factor}`.
Impulse = dict[tuple[sympy.Expr, str], sympy.Expr]


def can_jump(jet: Jet, surface: Surface) -> bool:
    """Fields of only some coordinates are one piece."""
    return not jet.moves and len(jet.field.axes) == len(surface.scope.jets.domain.axes)


class Balance:
    """`continuous` quantities have no jump, the `ties` vanish, and `fluxes` are the residuals' own
    impulses, which loads must match."""

    def __init__(self, surface: Surface, residuals: Sequence[sympy.Expr]) -> None:
        self.surface, self.jets = surface, surface.scope.jets
        self.continuous: dict[sympy.Expr, None] = {}
        self.ties: list[Impulse] = []
        self.fluxes: list[Impulse] = []
        # A product of two impulses is judged last, when one may be known to vanish.
        for self._strict in (False, True):
            known = -1
            while known < len(self.continuous):
                known, self.ties = len(self.continuous), []
                self._impulse = cache(self._concentrated)
                self.fluxes = [self._impulse(residual) for residual in residuals]
                self._untie()

    def _concentrated(self, part: sympy.Expr) -> Impulse:
        if part in self.jets.meanings:
            return self._of_jet(self.jets.meanings[part])
        if isinstance(part, Partial):
            return self._of_partial(part.args[0], part.args[1].name)
        if isinstance(part, sympy.Piecewise):
            return _sum(self._of_branch(part, index) for index in range(len(part.args)))
        if part.is_Add:
            return _sum(map(self._impulse, part.args))
        if part.is_Mul:
            return self._of_product(part.args)
        for argument in part.args:
            self._forbid(self._impulse(argument))
        return {}

    def _of_jet(self, jet: Jet) -> Impulse:
        names = self.jets.domain.names
        across = [
            k for k, name in enumerate(names) if jet.orders[k] and name in self.surface.normal
        ]
        if not across or not can_jump(jet, self.surface):
            return {}
        orders = tuple(order - (k == across[0]) for k, order in enumerate(jet.orders))
        return self._of_partial(self.jets.symbol(replace(jet, orders=orders)), names[across[0]])

    def _of_partial(self, inner: sympy.Expr, axis: str) -> Impulse:
        if axis in self.surface.normal:
            self._forbid(self._impulse(inner))
            quantity = expand(inner, self.jets)
            return {} if quantity in self.continuous else {(quantity, axis): sympy.S.One}
        return _sum(
            term
            for (quantity, across), factor in self._impulse(inner).items()
            for term in (
                {(derivative(quantity, axis, self.jets), across): factor},
                {(quantity, across): derivative(factor, axis, self.jets)},
            )
        )

    def _of_branch(self, choice: sympy.Piecewise, index: int) -> Impulse:
        taken = sympy.Piecewise(*((int(k == index), c) for k, (_, c) in enumerate(choice.args)))
        return {key: taken * f for key, f in self._impulse(choice.args[index][0]).items()}

    def _of_product(self, factors: Sequence[sympy.Expr]) -> Impulse:
        carriers = [k for k, factor in enumerate(factors) if self._impulse(factor)]
        if len(carriers) == 1:
            (k,) = carriers
            rest = expand(sympy.Mul(*factors[:k], *factors[k + 1 :]), self.jets)
            return {key: rest * factor for key, factor in self._impulse(factors[k]).items()}
        for k in carriers if self._strict else ():
            if self.jets.within(factors[k]):
                self._forbid(self._impulse(factors[k]))
        return {}

    def _forbid(self, impulse: Impulse) -> None:
        quantities = {quantity for quantity, _ in impulse}
        if len(quantities) == 1:
            self.continuous[quantities.pop()] = None
        elif impulse and impulse not in self.ties:
            self.ties.append(impulse)

    def _untie(self) -> None:
        """Ties that leave a jump no freedom, as strains do a displacement's, make it zero."""
        quantities = list(dict.fromkeys(quantity for tie in self.ties for quantity, _ in tie))
        matrix = np.zeros((len(self.ties), len(quantities)))
        for row, tie in zip(matrix, self.ties, strict=True):
            for (quantity, axis), factor in tie.items():
                row[quantities.index(quantity)] += self._generic(factor * self.surface.normal[axis])
        if matrix.size and np.isfinite(matrix).all():
            matrix /= np.abs(matrix).max(1, keepdims=True).clip(1e-300)
            fixed = np.diag(np.linalg.pinv(matrix, 1e-10) @ matrix) > 1 - 1e-9
            self.continuous |= dict.fromkeys(quantities[k] for k in np.flatnonzero(fixed))

    def _generic(self, factor: sympy.Expr) -> float:
        """The value at a point of the surface, for fields and a normal of no special kind."""
        names = sorted(free.name for free in factor.free_symbols)
        values = {name: np.random.default_rng(list(name.encode())).uniform(1, 2) for name in names}
        values |= zip(self.jets.domain.names, self.surface.sample.points[0].tolist(), strict=True)
        try:
            return number(factor, values | self.surface.scope.values)
        except Refusal:
            return np.nan


def _sum(impulses: Iterable[Impulse]) -> Impulse:
    total: Impulse = {}
    for impulse in impulses:
        for key, factor in impulse.items():
            total[key] = total.get(key, sympy.S.Zero) + factor
    return {key: factor for key, factor in total.items() if factor != 0 and key[0] != 0}
