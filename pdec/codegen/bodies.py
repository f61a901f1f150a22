"""The statements of generated methods: inputs, shared subexpressions, results."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import sympy
from sympy.simplify.cse_main import tree_cse

from pdec.codegen.expressions import ATOM, Code, ExpressionPrinter
from pdec.codegen.literals import INDENT, WIDTH, bracketed, number, packed, string, tuple_of
from pdec.codegen.lowering import lower
from pdec.codegen.names import GLOBALS, Scope
from pdec.symbolic.problem import Constant

ROOM = WIDTH - 2 * len(INDENT)
_MOST_PAIRED = 400


class Body:
    """Statements in the making. `attributes` holds the attribute of each constant, by name."""

    def __init__(self, attributes: Mapping[str, str]) -> None:
        self.statements: list[str] = []
        self._scope = Scope(GLOBALS)
        self._symbols = {name: Code(f"self.{attribute}") for name, attribute in attributes.items()}
        self._printer = ExpressionPrinter(self._symbols, self._keep)

    def read_inputs(self, formulas: Sequence[sympy.Expr]) -> None:
        """Give a local name to each symbol that is no constant."""
        names = {symbol.name for formula in formulas for symbol in formula.free_symbols}
        rows: list[list[tuple[str, str]]] = []
        for name in sorted(names - self._symbols.keys(), key=_natural):
            local = self._scope.claim(name)
            self._symbols[name] = Code(local, ATOM, tensor=True)
            pair = (local, f"at[{string(name)}]")
            if rows and len(_unpacking([*rows[-1], pair])) <= ROOM:
                rows[-1].append(pair)
            else:
                rows.append([pair])
        self.statements.extend(map(_unpacking, rows))

    def compute(self, formulas: Sequence[sympy.Expr]) -> list[Code]:
        """The formulas' code, after statements for what they have in common."""
        # No key holds a space, so these symbols differ from the user's.
        fresh = sympy.numbered_symbols("shared ", start=len(self._symbols))
        lowered = lower(tuple(formulas))
        # `cse` also looks for shared factors in every pair of products, which is quadratic.
        few = len(sympy.Tuple(*lowered).atoms(sympy.Mul, sympy.Add)) <= _MOST_PAIRED
        shared, results = (sympy.cse if few else tree_cse)(lowered, fresh, order="none")
        for symbol, formula in shared:
            self._symbols[symbol.name] = self._keep(self._printer.print(formula))
        return [self._printer.print(result) for result in results]

    def _keep(self, code: Code) -> Code:
        name = self._scope.temporary()
        self.statements.append(f"{name} = {_wrapped(code.text, ROOM - len(name) - 3)}")
        return Code(name, ATOM, code.tensor)


def method_body(outputs: Sequence[sympy.Expr], attributes: Mapping[str, str]) -> str:
    body = Body(attributes)
    body.read_inputs(outputs)
    results = [_wrapped(code.text, ROOM - len(INDENT) - 1) for code in body.compute(outputs)]
    return "\n".join([*body.statements, f"return {tuple_of(results, ROOM - len('return '))}"])


def constructor(constants: Sequence[Constant], attributes: Mapping[str, str]) -> tuple[str, str]:
    """Parameters and statements. A constant that is not given follows those it is built on.

    A fixed constant is no parameter, because the layout could not follow it.
    """
    body = Body(attributes)
    body.statements.append("super().__init__()")
    parameters = []
    for constant in constants:
        name = value = attributes[constant.name]
        if constant.fixed:
            value = f"{number(constant.value)}  # fixed when compiled"
        elif constant.definition.free_symbols:
            (code,) = body.compute([constant.definition])
            default = f"float({code.text})" if code.tensor else code.text
            parameters.append(f"{name}: float | None = None")
            value = f"{default} if {name} is None else {name}"
        else:
            parameters.append(f"{name}: float = {number(constant.value)}")
        body.statements.append(f"self.{name} = {value}")
    parameters = ["self", "*", *parameters] if parameters else ["self"]
    flat = f"({', '.join(parameters)})"
    stacked = bracketed("(", [f"{parameter}," for parameter in parameters], ")")
    return flat if len(flat) <= ROOM - 20 else stacked, "\n".join(body.statements)


def _unpacking(pairs: Sequence[tuple[str, str]]) -> str:
    return " = ".join(map(", ".join, zip(*pairs, strict=True)))


def _wrapped(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    return bracketed("(", packed(re.split(r" (?=[-+] )", text), ROOM - 2 * len(INDENT)), ")")


def _natural(name: str) -> tuple[str, str]:
    """A sort key that puts x2 before x10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(9), name), name
