"""The size of a derivative, known before it is worked out."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import sympy

from pdec.symbolic.arithmetic import MOST_NODES, size, too_large


def check_growth(expression: sympy.Expr, varies: Callable[[sympy.Basic], bool]) -> None:
    """Counts a derivative's nodes by the chain and product rules, before like terms merge."""
    sizes: dict[sympy.Basic, int] = {}

    @cache
    def grown(part: sympy.Basic) -> int:
        if part.is_Atom:
            return int(varies(part))
        inner = [count for count in map(grown, part.args) if count]
        return sum(inner) + (0 if part.is_Add else len(inner) * size(part, sizes))

    if grown(expression) > MOST_NODES:
        raise too_large()
