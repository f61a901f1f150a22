"""The value of a name, alone or with arguments."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy

from pdec.language import syntax
from pdec.language.diagnostics import Refusal, did_you_mean
from pdec.language.parser import parse_expression
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.builtins import FUNCTIONS, VALUES, arguments
from pdec.symbolic.complex_fields import field_value
from pdec.symbolic.complex_values import PARTS, Complex, by_parts, pair, real
from pdec.symbolic.curves import folded
from pdec.symbolic.derivatives import derivative, expand
from pdec.symbolic.jets import MOST_ORDER
from pdec.symbolic.notation import respelling
from pdec.symbolic.problem import Constant
from pdec.symbolic.tensors import Tensor, each, scalar, tensor

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator


def look_up(evaluator: Evaluator, name: str) -> Tensor:
    scope = evaluator.scope
    if name in evaluator.bound:
        return evaluator.bound[name]
    if name in scope.declarations:
        return _declared(evaluator.outermost, name)
    if name in VALUES:
        return VALUES[name](scope.jets)
    readings = scope.readings(name)
    if len(readings) > 1:
        raise Refusal(f"'{name}' could mean two derivatives", "write it with diff(...)")
    if not readings:
        raise _undeclared(evaluator, name)
    stem, axes = readings[0]
    return evaluator.differentiated(look_up(evaluator, stem), axes)


def _declared(evaluator: Evaluator, name: str) -> Tensor:
    scope = evaluator.scope
    match scope.declarations[name]:
        case syntax.Const(value=value):
            return scope.once(name, lambda: _constant(evaluator, name, value))
        case syntax.Let(parameters=None, value=value):
            return scope.once(name, lambda: evaluator.value(value))
        case syntax.Let():
            raise _needs_arguments(name)
        case syntax.Unknown():
            return tensor(symbol(name))
        case syntax.Region():
            raise Refusal(
                f"'{name}' is a region, not a value", f"write (1 if inside({name}) else 0)"
            )
        case syntax.Field() if name in scope.fields:
            return tensor(scope.jets.value(scope.fields[name]))
        case syntax.Field() if name + PARTS[0] in scope.fields:
            return tensor(field_value(name, scope))
        case syntax.Extent() if name in scope.coordinates:
            return scope.coordinates[name]
    raise Refusal(f"the domain needs constants, and '{name}' is not one")


def _constant(evaluator: Evaluator, name: str, node: syntax.Node) -> Tensor:
    scope = evaluator.scope
    text = scope.overrides.get(name)
    try:
        node = node if text is None else parse_expression(text)
        whole = evaluator.scalar(node)
        suffixes = PARTS if isinstance(whole, Complex) else ("",)
        halves = zip(suffixes, pair(whole), strict=False)
        parts = {name + suffix: evaluator.known(half, node) for suffix, half in halves}
    except Refusal as refusal:
        if text is None:
            raise
        raise Refusal(f"--set {name}={text}: {refusal.message}", refusal.hint) from None
    for part, (definition, value) in parts.items():
        scope.constants.append(Constant(part, definition, value))
        scope.values[part] = value
    return tensor(Complex(*map(symbol, parts)) if len(parts) > 1 else symbol(name))


def _needs_arguments(name: str) -> Refusal:
    return Refusal(f"'{name}' is a function, and needs arguments", f"write {name}(...)")


def _undeclared(evaluator: Evaluator, name: str) -> Refusal:
    scope = evaluator.scope
    stem, _, suffix = name.rpartition("_")
    if name in FUNCTIONS:
        return _needs_arguments(name)
    if name.lower() in ("inf", "infinity"):
        return Refusal("bounds and values must be finite", "truncate the domain at a large number")
    if stem in scope.fields and suffix == "n":
        return Refusal(f"'{name}' is not declared", f"for the normal derivative write dn({stem})")
    if isinstance(scope.declarations.get(stem), syntax.Field):
        hint = f"the coordinates are {', '.join(scope.jets.domain.names)}"
        return Refusal(f"'{name}' is no derivative: '{suffix}' is not made of coordinates", hint)
    known = [*evaluator.bound, *scope.declarations, *VALUES, *FUNCTIONS]
    hint = respelling(name, scope.declarations) or did_you_mean(name, known)
    return Refusal(f"'{name}' is not declared", hint or f"declare it, as in const {name} = 1")


def call(evaluator: Evaluator, node: syntax.Call) -> Tensor:
    scope = evaluator.scope
    name = node.callee.text if isinstance(node.callee, syntax.Name) else ""
    if name not in evaluator.bound:
        match scope.declarations.get(name):
            case None if name in FUNCTIONS:
                return FUNCTIONS[name](evaluator, node)
            case syntax.Let(parameters=tuple() as parameters, value=body):
                values = arguments(evaluator, node, len(parameters))
                bound = {p.text: value for p, value in zip(parameters, values, strict=True)}
                with scope.defining(name):
                    return evaluator.outermost.binding(bound).value(body)
    match node.callee:
        case syntax.Primed(base=syntax.Name(text=stem), order=order) if stem not in evaluator.bound:
            match scope.declarations.get(stem):
                case syntax.Let(parameters=(_,)) as let:
                    return _slope(evaluator, let, order, scalar(*arguments(evaluator, node, 1)))
    return _moved(evaluator, node)


def _slope(evaluator: Evaluator, let: syntax.Let, order: int, argument: sympy.Expr) -> Tensor:
    """`f'(a)`, for a `let` function of one argument."""
    scope, name = evaluator.scope, let.name.text
    if order > MOST_ORDER:
        raise Refusal(f"derivatives may be of order {MOST_ORDER} at most")
    variable = symbol(f"the argument of {name}")
    argument = expand(real(argument, variable.name), scope.jets)
    with scope.defining(name):
        bound = {parameter.text: tensor(variable) for parameter in let.parameters or ()}
        value = evaluator.outermost.binding(bound).value(let.value)

    def slope(part: sympy.Expr) -> sympy.Expr:
        part = expand(part, scope.jets)
        for _ in range(order):
            part = derivative(part, variable.name, scope.jets)
        return folded(part.xreplace({variable: argument}), scope)

    return each(lambda part: by_parts(slope, part), value)


def _moved(evaluator: Evaluator, node: syntax.Call) -> Tensor:
    """A field or one of its derivatives at other coordinates, such as `u_t(x, 0)`."""
    jets = evaluator.scope.jets
    try:
        callee = evaluator.value(node.callee)
    except Refusal as refusal:
        if isinstance(node.callee, syntax.Name) and refusal.span == node.callee.span:
            function = f"declare it, as in let {node.callee.text}(s) = s^2"
            refusal.hint = function if refusal.hint.startswith("declare it") else refusal.hint
        raise
    jet = None if callee.ndim else jets.meanings.get(pair(callee.item())[0])
    name = evaluator.scope.source.quote(node.callee.span)
    if jet is None or jet.moves:
        factor = name if name.isidentifier() else f"({name})"
        hint = f"to multiply, put * before the bracket: {factor}*(...)"
        raise Refusal(f"'{name}' is not a function", hint, node.callee.span)
    axes = [a for a in jet.field.axes if jets.domain.axes[jets.domain.index(a)].kind != "param"]
    if len(node.arguments) != len(axes):
        hint = f"give each, or a place as in 'at {axes[-1]} = 0'; to multiply, write {name}*(...)"
        raise Refusal(f"'{name}' takes the arguments ({', '.join(axes)})", hint)
    given = map(scalar, arguments(evaluator, node, len(axes)))
    values = [expand(real(value, f"an argument of '{name}'"), jets) for value in given]
    allowed = {*jets.domain.names, *jets.dummies, *evaluator.scope.values}
    if any(free.name not in allowed for value in values for free in value.free_symbols):
        message = f"the arguments of '{name}' may hold only coordinates and constants"
        raise Refusal(message, f"to multiply, write {name}*(...)")
    moves = tuple((a, value) for a, value in zip(axes, values, strict=True) if value != symbol(a))
    return tensor(
        by_parts(lambda part: jets.symbol(replace(jets.meanings[part], moves=moves)), callee.item())
    )
