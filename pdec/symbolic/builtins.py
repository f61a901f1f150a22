"""The built-in names. A function gets the evaluator and its call, and evaluates what it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import sympy

from pdec.language import syntax
from pdec.language.diagnostics import Refusal
from pdec.symbolic import arithmetic, calculus, tensors
from pdec.symbolic.complex_values import conjugate, pair, real
from pdec.symbolic.curves import table
from pdec.symbolic.derivatives import Delta
from pdec.symbolic.extrema import extremum
from pdec.symbolic.integrals import integral
from pdec.symbolic.jets import MOST_ORDER, Jets
from pdec.symbolic.tensors import Tensor, each, tensor

if TYPE_CHECKING:
    from pdec.symbolic.expressions import Evaluator

Builtin: TypeAlias = Callable[["Evaluator", syntax.Call], Tensor]

MOST_TERMS = 1000


def arguments(evaluator: Evaluator, call: syntax.Call, count: int) -> list[Tensor]:
    if len(call.arguments) != count:
        wanted = "1 argument" if count == 1 else f"{count} arguments"
        name = evaluator.scope.source.quote(call.callee.span)
        raise Refusal(f"'{name}' takes {wanted}, not {len(call.arguments)}")
    return [evaluator.value(argument) for argument in call.arguments]


def _algebraic(function: Callable[..., Tensor], count: int = 1) -> Builtin:
    return lambda evaluator, call: function(*arguments(evaluator, call, count))


def _differential(function: Callable[..., Tensor], count: int = 1) -> Builtin:
    return lambda evaluator, call: function(
        evaluator.scope.jets, *arguments(evaluator, call, count)
    )


def _elementary(function: Callable[..., sympy.Expr], count: int | None = 1) -> Builtin:
    def builtin(evaluator: Evaluator, call: syntax.Call) -> Tensor:
        values = arguments(evaluator, call, count or max(2, len(call.arguments)))
        return each(partial(arithmetic.apply, function), *tensors.alike(values, "the arguments"))

    return builtin


def _series(combine: Callable[[Sequence[Tensor]], Tensor], empty: int) -> Builtin:
    def builtin(evaluator: Evaluator, call: syntax.Call) -> Tensor:
        match call.arguments:
            case (body, syntax.Sweep(variable=variable, low=low, high=high)):
                indices = range(evaluator.integer(low), evaluator.integer(high) + 1)
            case _:
                raise Refusal("expected a term and a range", "write it like sum(x[i]^2, i = 1..d)")
        if indices.stop - indices.start > MOST_TERMS:
            raise Refusal(f"a sum or product may have at most {MOST_TERMS:,} terms")
        terms = evaluator.scope.repeated(
            lambda i: evaluator.binding({variable.text: tensor(sympy.Integer(i))}).value(body),
            indices,
        )
        return combine(terms) if terms else tensor(sympy.Integer(empty))

    return builtin


def _diff(evaluator: Evaluator, call: syntax.Call) -> Tensor:
    """`diff(f, x)`, `diff(f, x, 2)`, `diff(f, x, y)`."""
    body, *steps = call.arguments
    if not steps:
        raise Refusal("'diff' needs a coordinate", "write it like diff(u^2, x)")
    axes: list[str] = []
    counted = True
    for step in steps:
        if axis := evaluator.axis(step):
            axes.append(axis)
        elif counted:
            raise Refusal("expected a coordinate to differentiate along", span=step.span)
        elif 0 <= (order := evaluator.integer(step)) <= MOST_ORDER:
            axes[-1:] *= order
        else:
            raise Refusal(f"an order must be from 0 to {MOST_ORDER}", span=step.span)
        counted = not axis
    return evaluator.differentiated(evaluator.value(body), axes)


def _delta(evaluator: Evaluator, call: syntax.Call) -> Tensor:
    (level,) = arguments(evaluator, call, 1)
    return tensor(Delta(real(tensors.scalar(level), "the argument of 'delta'")))


def _of_regions(evaluator: Evaluator, call: syntax.Call) -> Tensor:
    raise Refusal("a region is not a value", "write (1 if inside(REGION) else 0)")


_REGIONS = ("inside", "box", "ball", "disc", "ellipse", "polygon", "cylinder", "mesh")
_ELEMENTARY = (
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "sech", "exp", "log",
    "sqrt", "sign", "erf", "erfc",
)  # fmt: skip

FUNCTIONS: dict[str, Builtin] = {
    **{name: _elementary(getattr(sympy, name)) for name in _ELEMENTARY},
    **dict.fromkeys(_REGIONS, _of_regions),
    "ln": _elementary(sympy.log),
    "abs": _elementary(sympy.Abs),
    "atan2": _elementary(sympy.atan2, 2),
    "min": _elementary(sympy.Min, None),
    "max": _elementary(sympy.Max, None),
    "re": _algebraic(partial(each, lambda value: pair(value)[0])),
    "conj": _algebraic(partial(each, conjugate)),
    "im": _algebraic(partial(each, lambda value: pair(value)[1])),
    "table": table,
    "sum": _series(tensors.add, 0),
    "prod": _series(tensors.multiply, 1),
    "diff": _diff,
    "delta": _delta,
    "integral": integral,
    "maximum": partial(extremum, "maximum"),
    "minimum": partial(extremum, "minimum"),
    "grad": _differential(calculus.grad),
    "div": _differential(calculus.div),
    "curl": _differential(calculus.curl),
    "lap": _differential(calculus.lap),
    "dn": _differential(calculus.dn),
    "dot": _differential(calculus.dot, 2),
    "cross": _algebraic(tensors.cross, 2),
    "norm": _algebraic(lambda value: tensors.norm(tensor([pair(p) for p in value.flat]))),
    "transpose": _algebraic(tensors.transpose),
    "sym": _algebraic(tensors.sym),
    "tr": _algebraic(tensors.trace),
}

VALUES: dict[str, Callable[[Jets], Tensor]] = {
    "pi": lambda _: tensor(sympy.pi),
    "π": lambda _: tensor(sympy.pi),
    "normal": calculus.normal,
    "tangent": calculus.tangent,
    "Id": calculus.identity,
}
