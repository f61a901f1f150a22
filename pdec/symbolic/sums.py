"""Which derivatives a form reads only through one weighted sum, as in `u_t - nu*lap(u)`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

import sympy

from pdec.layout import Need
from pdec.layout.records import Summed
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.formulas import formula

Orders = tuple[int, ...]
# For a derivative and a factor of it that varies, the constant factor.
Terms = dict[tuple[sympy.Symbol, sympy.Expr], sympy.Expr]


def summed_derivatives(
    outputs: Sequence[sympy.Expr], needs: Collection[Need], constants: Collection[str]
) -> Summed:
    """The longest sum that `Probe.summed` may hold.

    Two derivatives are read only through a sum if they stand only as terms of the same sums, with
    coefficients in one constant ratio. That can miss a sum, but cannot invent one.
    """
    highest = _highest({need.orders for need in needs})
    if len(highest) < 2:
        return ()
    named = {symbol(need.name): need for need in needs if need.orders in highest}
    sums = _Sums(named, constants)
    sums.take(outputs)
    uses: dict[Orders, dict[tuple[str, int, sympy.Expr], sympy.Expr]] = {}
    for number, terms in enumerate(sums.found.values()):
        for (derivative, varying), weight in terms.items():
            need = named[derivative]
            uses.setdefault(need.orders, {})[need.field, number, varying] = weight
    alike: dict[frozenset[object], list[tuple[Orders, sympy.Expr]]] = {}
    for orders, weights in sorted(uses.items()):
        first = weights[min(weights, key=lambda use: (*use[:2], sympy.default_sort_key(use[2])))]
        ratios = frozenset((use, weight / first) for use, weight in weights.items())
        if not first.is_zero:
            alike.setdefault(ratios, []).append((orders, first))
    longest = max(alike.values(), key=len, default=[])
    return tuple((orders, formula(w, {})) for orders, w in longest) if longest[1:] else ()


def _highest(orders: set[Orders]) -> set[Orders]:
    """Those that no other needs on its way."""
    return {a for a in orders if not any(a != b and all(map(int.__le__, a, b)) for b in orders)}


class _Sums:
    """`found` holds the terms of each largest part that is linear in the `named` derivatives."""

    def __init__(self, named: Mapping[sympy.Symbol, Need], constants: Collection[str]) -> None:
        self.found: dict[sympy.Basic, Terms] = {}
        self._named, self._constants = named, constants
        self._known: dict[sympy.Basic, Terms] = {}

    def take(self, parts: Iterable[sympy.Basic]) -> None:
        for part in parts:
            if terms := self._terms(part):
                self.found[part] = terms

    def _terms(self, node: sympy.Basic) -> Terms:
        if node not in self._known:
            self._known[node] = self._split(node)
        return self._known[node]

    def _split(self, node: sympy.Basic) -> Terms:
        if node in self._named:
            return {(node, sympy.S.One): sympy.S.One}
        linear = [part for part in node.args if self._terms(part)]
        terms: Terms = {}
        if node.is_Add:
            for part in linear:
                for key, weight in self._terms(part).items():
                    terms[key] = terms.get(key, sympy.S.Zero) + weight
        elif node.is_Mul and len(linear) == 1:
            steady, varying = sympy.sift(
                (part for part in node.args if part is not linear[0]), self._steady, binary=True
            )
            for (derivative, inner), weight in self._terms(linear[0]).items():
                terms[derivative, sympy.Mul(inner, *varying)] = sympy.Mul(weight, *steady)
        else:
            self.take(linear)
        return terms

    def _steady(self, node: sympy.Basic) -> bool:
        if node.is_Atom:
            return node.name in self._constants if node.is_Symbol else bool(node.is_real)
        return (node.is_Add or node.is_Mul or node.is_Pow) and all(map(self._steady, node.args))
