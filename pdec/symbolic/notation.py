"""How the language spells what textbooks and other programs write as an undeclared name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

from pdec.language import syntax

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SYNONYMS = {
    "lap": ("laplacian", "laplace", "del2", "nabla2", "Δ"),
    "grad": ("gradient", "nabla"),
    "div": ("divergence",),
    "curl": ("rot",),
    "tr": ("trace",),
    "asin": ("arcsin",),
    "acos": ("arccos",),
    "atan": ("arctan",),
}
_PLACE = "name a side by its coordinate, as in 'on x = 0', or write 'on boundary'"
_RECIPES = {
    "e": "for Euler's number write exp(1), and for its powers exp(x)",
    "log10": "write log(x)/log(10)",
    "log2": "write log(x)/log(2)",
    "pow": "write a power with ^, as in x^2",
    "cot": "write 1/tan(x)",
    "sec": "write 1/cos(x)",
    "csc": "write 1/sin(x)",
    "Boundary": "write 'on boundary'",
    **dict.fromkeys(("heaviside", "Heaviside", "step"), "write a step like (1 if x > 0 else 0)"),
    **dict.fromkeys(("dirac", "Dirac", "DiracDelta", "δ"), "write delta(x - a)"),
    **dict.fromkeys(("int", "integrate"), "write integral(...)"),
    **dict.fromkeys(("left", "right", "top", "bottom", "edges", "walls", "boundaries"), _PLACE),
}


def respelling(name: str, declarations: Mapping[str, syntax.Node]) -> str:
    """A hint, or nothing if the name is no known notation."""
    if name in _RECIPES:
        return _RECIPES[name]
    if name == "π":
        return "write pi"
    for function, synonyms in _SYNONYMS.items():
        if name in synonyms or name.lower() in synonyms:
            return f"write {function}(...)"
    if name.startswith("Δ") and name[1:] in declarations:
        return f"for the Laplacian write lap({name[1:]})"
    return _differential(name, declarations) or _power(name) or _run_together(name, declarations)


def _run_together(name: str, declarations: Mapping[str, syntax.Node]) -> str:
    """For `uxx`, `kx` and `sinx`."""
    axes = {own for own, node in declarations.items() if isinstance(node, syntax.Extent)}
    for head, tail in ((name[:cut], name[cut:]) for cut in range(1, len(name))):
        if isinstance(declarations.get(head), syntax.Field) and set(tail) <= axes:
            product = "*".join([head, *tail])
            return f"for a derivative write {head}_{tail}, and to multiply {product}"
        if head in declarations and tail in declarations:
            return f"to multiply, write {head}*{tail}"
        if head in ("sin", "cos", "tan", "exp", "log", "ln", "sqrt") and tail in declarations:
            return f"a function needs brackets: {head}({tail})"
    return ""


def _differential(name: str, declarations: Mapping[str, syntax.Node]) -> str:
    """For either half of `du/dt`, `d2u/dx2` or `d²u/dx²`."""
    kinds = {own: type(node) for own, node in declarations.items()}
    fields = [own for own, kind in kinds.items() if kind is syntax.Field]
    axes = [own for own, kind in kinds.items() if kind is syntax.Extent]
    parts = re.fullmatch(r"d[2-9]?(.+?)[2-9]?", unicodedata.normalize("NFKC", name))
    stem = name[1:] if name[:1] == "d" and name[1:] in kinds else parts[1] if parts else ""
    if not (fields and axes and stem in (*fields, *axes)):
        return ""
    field, axis = stem if stem in fields else fields[0], stem if stem in axes else axes[-1]
    return f"write derivatives like {field}_{axis}, {field}_{axis}{axis} or diff(EXPR, {axis})"


def _power(name: str) -> str:
    base = name.rstrip(_SUPERSCRIPTS)
    if base in ("", name):
        return ""
    exponent = unicodedata.normalize("NFKC", name[len(base) :])
    return f"write a power with ^, as in {base}^{exponent}"
