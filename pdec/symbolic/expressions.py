"""From the syntax tree of an expression to a tensor of SymPy expressions."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import sympy

from pdec.language import syntax
from pdec.language.diagnostics import Refusal, located, not_implemented
from pdec.symbolic import arithmetic, calculus, names, regions, tensors
from pdec.symbolic.complex_values import Complex, pair, real, split
from pdec.symbolic.derivatives import expand
from pdec.symbolic.finite import length
from pdec.symbolic.formulas import number
from pdec.symbolic.jets import MOST_ORDER
from pdec.symbolic.membership import membership
from pdec.symbolic.scope import Scope
from pdec.symbolic.tensors import Tensor, each, tensor

_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


@dataclass(frozen=True)
class Evaluator:
    """`bound` holds the parameters of a `let` and the indices of sums."""

    scope: Scope
    bound: Mapping[str, Tensor] = field(default_factory=dict)

    @property
    def outermost(self) -> Evaluator:
        return Evaluator(self.scope)

    def binding(self, more: Mapping[str, Tensor]) -> Evaluator:
        return Evaluator(self.scope, {**self.bound, **more})

    def value(self, node: syntax.Node) -> Tensor:
        """Derivatives of compound expressions are left in it as `Partial`."""
        self.scope.step()
        with located(node.span):
            value = self._value(node)
            if self.scope.complex:
                value = each(lambda part: split(part, self.scope.jets), value)
            return value if isinstance(node, syntax.Name) else each(arithmetic.checked, value)

    def scalar(self, node: syntax.Node) -> sympy.Expr:
        with located(node.span):
            return tensors.scalar(self.value(node))

    def constant(self, node: syntax.Node) -> tuple[sympy.Expr, float]:
        """An expression of constants, and its value."""
        with located(node.span):
            return self.known(real(self.scalar(node), "this number"), node)

    def known(self, part: sympy.Expr, node: syntax.Node) -> tuple[sympy.Expr, float]:
        """The same for a real part of the node's value."""
        with located(node.span):
            expression = expand(part, self.scope.jets)
            varying = sorted({s.name for s in expression.free_symbols} - self.scope.values.keys())
            if varying:
                message = f"expected a constant, but this depends on '{varying[0]}'"
                raise Refusal(message, "name an expression that varies with 'let'")
            if not math.isfinite(value := number(expression, self.scope.values)):
                raise Refusal("this is not a finite real number")
            return expression, value

    def number(self, node: syntax.Node) -> float:
        """A value that is compiled in, such as a bound or a count."""
        expression, value = self.constant(node)
        self.scope.fix(expression)
        return length(value, node.span)

    def integer(self, node: syntax.Node) -> int:
        if not (value := self.number(node)).is_integer():
            raise Refusal(f"expected a whole number, but this is {value:g}", span=node.span)
        return int(value)

    def axis(self, node: syntax.Node) -> str | None:
        """The coordinate that the node names, if it names one."""
        value = self.scalar(node)
        return (
            value.name if value.is_Symbol and value.name in self.scope.jets.domain.names else None
        )

    def differentiated(self, value: Tensor, axes: Iterable[str]) -> Tensor:
        for order, axis in enumerate(axes):
            if order >= MOST_ORDER:
                raise Refusal(f"derivatives may be of order {MOST_ORDER} at most")
            value = calculus.along(self.scope.jets, value, axis)
        return value

    def condition(self, node: syntax.Node) -> sympy.Basic:
        if (region := regions.inside_argument(node, self)) is not None:
            space = self.scope.jets.domain.space
            return membership(region, [arithmetic.symbol(axis.name) for axis in space])
        match node:
            case syntax.Logic(operator=connective, operands=operands):
                return _CONNECTIVES[connective](*map(self.condition, operands))
            case syntax.Comparison(operands=operands, operators=relations):
                sides = [self._side(operand) for operand in operands]
                links = zip(sides[:-1], sides[1:], relations, strict=True)
                return sympy.And(*(_relation(*link) for link in links))
            case syntax.Name(text=name) if name not in self.bound:
                let = self.scope.declarations.get(name)
                if (
                    isinstance(let, syntax.Let)
                    and let.parameters is None
                    and is_condition(let.value)
                ):
                    with located(node.span), self.scope.defining(name):
                        self.scope.step()
                        return self.outermost.condition(let.value)
        self.value(node)
        hint = "name the coordinate each time, as in x = 0 or x = 1, or x = 0 and y = 0"
        raise Refusal("expected a condition, such as x < 1", hint, node.span)

    def _side(self, node: syntax.Node) -> sympy.Expr:
        with located(node.span):
            side = expand(real(self.scalar(node), "a side of a comparison"), self.scope.jets)
            allowed = {*self.scope.values, *self.scope.jets.domain.names, *self.scope.jets.dummies}
            allowed |= {free.name for free in self.scope.jets.within(side)}
            if others := sorted({free.name for free in side.free_symbols} - allowed):
                hint = "compare coordinates, fields and constants, or use min and max"
                raise not_implemented(f"a comparison that depends on '{others[0]}'", hint=hint)
            return side

    def _value(self, node: syntax.Node) -> Tensor:
        match node:
            case syntax.Number(text=text) if text.endswith("j"):
                self.scope.complex = True
                return tensor(Complex(sympy.S.Zero, arithmetic.literal(text[:-1])))
            case syntax.Number(text=text):
                return tensor(arithmetic.literal(text))
            case syntax.Name(text=name):
                return names.look_up(self, name)
            case syntax.Call():
                return names.call(self, node)
            case syntax.Vector(items=items):
                return tensors.stack([self.value(item) for item in items])
            case syntax.Negative(operand=operand):
                return each(operator.neg, self.value(operand))
            case syntax.Sum():
                return self._sum(node)
            case syntax.Product():
                return self._product(node)
            case syntax.Power(base=base, exponent=exponent):
                return tensor(arithmetic.power(self.scalar(base), self.scalar(exponent)))
            case syntax.Index():
                return self._index(node)
            case syntax.Primed():
                return self._primed(node)
            case syntax.Choice():
                return self._choice(node)
        if is_condition(node):
            raise Refusal("a condition is not a value", "write (1 if CONDITION else 0)")
        raise Refusal("expected a value", "vectors and groups take round brackets")

    def _sum(self, node: syntax.Sum) -> Tensor:
        if "&" in node.operators:
            raise Refusal("'&' joins regions only", "join conditions with 'and'")
        terms = zip(("+", *node.operators), map(self.value, node.operands), strict=True)
        return tensors.add([each(operator.neg, t) if sign == "-" else t for sign, t in terms])

    def _product(self, node: syntax.Product) -> Tensor:
        factors = zip(("*", *node.operators), node.operands, strict=True)
        return tensors.multiply(
            [self.value(f) if mark == "*" else self._reciprocal(f) for mark, f in factors]
        )

    def _reciprocal(self, node: syntax.Node) -> Tensor:
        divisor = self.scalar(node)
        if divisor.is_Number and divisor.is_zero:
            raise Refusal("this divides by zero", span=node.span)
        return tensor(1 / divisor)

    def _index(self, node: syntax.Index) -> Tensor:
        value, first = self.value(node.base), 1
        if isinstance(node.base, syntax.Name) and node.base.text not in self.bound:
            first = self.scope.first_indices.get(node.base.text, 1)
        for index in node.indices:
            if not value.ndim:
                raise Refusal("a scalar has no components", span=index.span)
            if not first <= (chosen := self.integer(index)) < first + len(value):
                message = f"the index {chosen} is not from {first} to {first + len(value) - 1}"
                raise Refusal(message, span=index.span)
            value = value[chosen - first, ...]
        return value

    def _primed(self, node: syntax.Primed) -> Tensor:
        value, jets = self.value(node.base), self.scope.jets
        jet = None if value.ndim else jets.meanings.get(pair(value.item())[0])
        own = jet.field.axes if jet else jets.domain.names
        axes = [a.name for a in jets.domain.axes if a.kind != "param" and a.name in own]
        if len(axes) != 1:
            raise Refusal("a prime needs a function of one coordinate", "write it like u_x")
        return self.differentiated(value, axes * node.order)

    def _choice(self, node: syntax.Choice) -> Tensor:
        when = self.condition(node.condition)
        if when in (sympy.true, sympy.false):
            return self.value(node.then if when else node.otherwise)
        branches = tensors.alike(
            [self.value(node.then), self.value(node.otherwise)], "the branches"
        )
        return each(
            lambda then, other: arithmetic.piecewise((then, when), (other, True)), *branches
        )


def is_condition(node: syntax.Node) -> bool:
    match node:
        case syntax.Call(callee=syntax.Name(text="inside")):
            return True
    return isinstance(node, syntax.Comparison | syntax.Logic)


def _relation(left: sympy.Expr, right: sympy.Expr, relation: str) -> sympy.Basic:
    known = left.is_number and right.is_number
    if known:
        left, right = sympy.Float(number(left, {})), sympy.Float(number(right, {}))
    return sympy.Rel(left, right, "==" if relation == "=" else relation, evaluate=known)
