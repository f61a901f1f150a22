"""Which second derivatives a form reads only through their sum, as in a Laplacian."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import sympy

from pdec.layout import Need
from pdec.symbolic.arithmetic import symbol

_FEWEST_AXES = 4


def summed_axes(
    outputs: Sequence[sympy.Expr], needs: Sequence[Need], names: Sequence[str]
) -> tuple[str, ...]:
    """The largest set of axes that `Probe.summed` may name, if it is large enough to pay.

    Two derivatives are read only through their sum if they stand only as terms of the same sums,
    with the same coefficients. That can miss a Laplacian, but cannot invent one.
    """
    seconds = {symbol(n.name): n for n in needs if sum(n.orders) == 2 == max(n.orders)}
    if len(seconds) < _FEWEST_AXES:
        return ()
    higher = [n for n in needs if sum(n.orders) > 1 and symbol(n.name) not in seconds]
    uses: dict[int, set[tuple[str, sympy.Basic, sympy.Expr]]] = {}
    for second, within, coefficient in _uses(outputs, seconds):
        need = seconds[second]
        uses.setdefault(need.orders.index(2), set()).add((need.field, within, coefficient))
    alike: dict[frozenset[object], list[str]] = {}
    for column in sorted(uses):
        if not any(need.orders[column] for need in higher):
            alike.setdefault(frozenset(uses[column]), []).append(names[column])
    axes = max(alike.values(), key=len, default=[])
    return tuple(axes) if len(axes) >= _FEWEST_AXES else ()


def _uses(
    outputs: Sequence[sympy.Expr], seconds: Mapping[sympy.Symbol, Need]
) -> Iterator[tuple[sympy.Symbol, sympy.Basic, sympy.Expr]]:
    """Each derivative with a sum that holds it and its coefficient there, or else with itself."""
    pending: list[sympy.Basic] = list(outputs)
    seen = set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if node in seconds:
            yield node, node, sympy.S.One
        terms: dict[sympy.Symbol, sympy.Expr] = {}
        for part in node.args:
            factors = sympy.Mul.make_args(part) if node.is_Add else ()
            read = [factor for factor in factors if factor in seconds]
            if len(read) == 1:
                rest = [factor for factor in factors if factor not in seconds]
                terms[read[0]] = terms.get(read[0], sympy.S.Zero) + sympy.Mul(*rest)
                pending += rest
            else:
                pending.append(part)
        yield from ((second, node, coefficient) for second, coefficient in terms.items())
