"""Python source for lowered formulas, at full precision and with few tensor operations.

Whatever holds no tensor is worked out in Python floats, and is grouped so that it meets a tensor
once.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import sympy

from pdec.codegen.literals import number
from pdec.codegen.lowering import TABLE

COMPARISON, LOGIC, SUM, PRODUCT, POWER, ATOM = range(6)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONNECTIVES = {"and": "&", "or": "|"}
RUNTIME_FUNCTIONS = ("where", "live", "sech")

# Longer operands and chains get a line of their own: Python's parser limits their depth.
LONGEST_OPERAND = 72
LONGEST_CHAIN = 64


@dataclass(frozen=True)
class Code:
    """An expression, how tightly it binds, and whether its value is a tensor or a float."""

    text: str
    binding: int = ATOM
    tensor: bool = False


class ExpressionPrinter:
    """`symbols` holds the code of each symbol by name, and `keep` gives code a name."""

    def __init__(self, symbols: dict[str, Code], keep: Callable[[Code], Code]) -> None:
        self._symbols = symbols
        self._keep = keep

    def print(self, node: sympy.Expr) -> Code:
        if node.is_Symbol:
            return self._symbols[node.name]
        if node.is_Add:
            return self._sum(node.args)
        if node.is_Mul or _is_reciprocal(node) or (node.is_Number and node < 0):
            negative, size = self._term(node)
            return self._negated(size) if negative else size
        if node.is_Atom:
            return _number(node)
        if node.is_Pow:
            return self._power(*node.args)
        return self._call(node.name, [self.print(argument) for argument in node.args])

    def _sum(self, addends: Sequence[sympy.Expr]) -> Code:
        terms = sorted(map(self._term, addends), key=lambda term: (term[0], *_order(term[1])))
        scalars = [term for term in terms if not term[1].tensor]
        if 1 < len(scalars) < len(terms):
            terms = [term for term in terms if term[1].tensor] + [(False, self._added(scalars))]
        return self._added(terms)

    def _added(self, terms: Sequence[tuple[bool, Code]]) -> Code:
        (negative, first), *rest = terms
        first = self._negated(first) if negative else first
        return self._chain(first, [("-" if minus else "+", code) for minus, code in rest], SUM)

    def _term(self, node: sympy.Expr) -> tuple[bool, Code]:
        """A product's sign, and the code of its size."""
        coefficient, factors = node.as_coeff_mul(rational=False)
        links = [
            ("/", self._power(factor.base, -factor.exp))
            if _is_reciprocal(factor)
            else ("*", self.print(factor))
            for factor in factors
        ]
        links.sort(key=lambda link: (link[0] == "/", link[1].tensor, *_order(link[1])))
        size = abs(coefficient)
        if links and size.is_Rational and size.p == 1 and 1 < size.q < 2**53:
            links.append(("/", _number(sympy.Integer(size.q))))
        elif size != 1 or not links:
            links.insert(0, ("*", _number(size)))
        if any(operator == "*" and not code.tensor for operator, code in links):
            links.sort(key=lambda link: link[1].tensor)
        first = links.pop(0)[1] if links[0][0] == "*" else Code("1")
        return bool(coefficient < 0), self._chain(first, links, PRODUCT)

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Code:
        code = self.print(base)
        if exponent == 1:
            return code
        if exponent == sympy.S.Half:
            return self._call("sqrt", [code])
        power = self.print(exponent)
        if not (code.tensor or power.tensor or exponent.is_Integer):
            return self._call("pow", [code, power])  # `**` would turn a negative base complex.
        text = f"{self._operand(code, ATOM)}**{self._operand(power, ATOM)}"
        return Code(text, POWER, code.tensor or power.tensor)

    def _call(self, name: str, arguments: list[Code]) -> Code:
        if name in ("nan", "inf"):
            return Code(f"math.{name}")
        if name.startswith(TABLE):
            return self._applied(self._symbols[name].text, arguments, tensor=True)
        if name in RUNTIME_FUNCTIONS:
            return self._applied(name, arguments, tensor=True)
        if name in ("min", "max"):
            ordered = sorted(arguments, key=lambda code: (code.tensor, *_order(code)))
            return reduce(lambda first, second: self._extreme(name, first, second), ordered)
        if name in (*COMPARISONS, *CONNECTIVES, "not"):
            return self._condition(name, arguments)
        if name == "sign" or any(argument.tensor for argument in arguments):
            return self._applied(f"torch.{name}", [*map(self._tensor, arguments)], tensor=True)
        return self._applied(name if name == "abs" else f"math.{name}", arguments, tensor=False)

    def _extreme(self, name: str, first: Code, second: Code) -> Code:
        if first.tensor == second.tensor:
            function = f"torch.{name}imum" if first.tensor else name
            return self._applied(function, [first, second], first.tensor)
        function = "torch.clamp_min" if name == "max" else "torch.clamp_max"
        return self._applied(function, [second, first], tensor=True)

    def _condition(self, name: str, arguments: list[Code]) -> Code:
        """Always a tensor, because `~` does not negate a Python bool."""
        first, *rest = arguments
        if name == "not":
            return Code(f"~{self._operand(first, ATOM)}", POWER, tensor=True)
        if name in CONNECTIVES:
            first = Code(self._operand(first, POWER), POWER, tensor=True)
            return self._chain(first, [(CONNECTIVES[name], code) for code in rest], LOGIC)
        first = first if rest[0].tensor else self._tensor(first)
        return self._chain(first, [(name, rest[0])], COMPARISON)

    def _tensor(self, code: Code) -> Code:
        return code if code.tensor else self._applied("tensor", [code], tensor=True)

    def _applied(self, function: str, arguments: Sequence[Code], tensor: bool) -> Code:
        listed = ", ".join(self._operand(argument, COMPARISON) for argument in arguments)
        return Code(f"{function}({listed})", ATOM, tensor)

    def _negated(self, code: Code) -> Code:
        return Code(f"-{self._operand(code, PRODUCT)}", PRODUCT, code.tensor)

    def _chain(self, first: Code, links: Sequence[tuple[str, Code]], binding: int) -> Code:
        """Operators of one binding, applied from the left."""
        for start in range(0, len(links), LONGEST_CHAIN):
            part = links[start : start + LONGEST_CHAIN]
            rest = (f"{operator} {self._operand(code, binding + 1)}" for operator, code in part)
            text = " ".join([self._operand(first, binding), *rest])
            first = Code(text, binding, first.tensor or any(code.tensor for _, code in part))
        return first

    def _operand(self, code: Code, binding: int) -> str:
        if len(code.text) > LONGEST_OPERAND:
            code = self._keep(code)
        return code.text if code.binding >= binding else f"({code.text})"


def _number(value: sympy.Expr) -> Code:
    """A number that is not negative."""
    if value in (sympy.pi, sympy.E):
        return Code("math.pi" if value == sympy.pi else "math.e")
    if value.is_Integer and value < 2**53:
        return Code(str(value))
    decimal = float(value.evalf(30))
    if value.is_Rational and max(value.p, value.q) < 10**4 and len(repr(decimal)) > 12:
        return Code(f"{value.p} / {value.q}", PRODUCT)
    return Code(number(decimal) if math.isfinite(decimal) else "math.inf")


def _is_reciprocal(node: sympy.Expr) -> bool:
    return bool(node.is_Pow and node.exp.is_Number and node.exp < 0)


def _order(code: Code) -> tuple[int, str]:
    return len(code.text), code.text
