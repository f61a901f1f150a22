"""Printed formulas against SymPy's own evaluation, in value and in gradient."""

import math

import pytest
import sympy as sp
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.runtime.loading import load_text
from pdec.symbolic.problem import Constant

x, u, k = sp.symbols("x u k", real=True)
K = Constant("k", sp.Rational(7, 10), 0.7)
POINTS = [(0.3, 0.8), (0.9, 0.2), (0.55, 0.6)]
FUNCTIONS = [
    sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.exp,
    sp.log, sp.sqrt, sp.Abs, sp.sign, sp.erf, sp.erfc, sp.cot, sp.sec, sp.csc, sp.coth, sp.csch,
    sp.asinh, sp.atanh, sp.acot, sp.Heaviside,
]  # fmt: skip
FORMULAS = [
    sp.atan2(u, x) + sp.atan2(k, x) + sp.atan2(u, -2) + sp.atan2(k, -1 - k),
    sp.Max(u, x, k) - sp.Min(u, x) * sp.Min(k, sp.S.Half) + sp.Min(x, k, 2) + sp.Max(0, x - u),
    -(x**2) + (-2) ** sp.Integer(3) * 2**u + u ** (-x) + k ** sp.Rational(1, 3) + x ** (u**k),
    1 / (x * u) - k / (3 * x) + x / k / u**2 - 1 / sp.sqrt(x) + (x + k) / (u - 2 * k),
    x - (u - k) * (x - 1) + k**2 + sp.pi + sp.E + sp.Rational(-2, 3) * u ** sp.Rational(-3, 2),
    10**30 * u + x / sp.Integer(10) ** 30 + sp.Float(-2.5e29) * x,
    sp.re(sp.sqrt(x)) + sp.im(sp.sqrt(u)) + sp.conjugate(sp.log(x)) + sp.arg(x - u),
    sp.Piecewise((sp.Rational(138, 100), x > 0.5), (sp.Rational(1, 3), True)),
    sp.Piecewise((u, (x < 0.4) | (u < 0.3)), (sp.exp(u), ~((x > k) & (k > 0))), (0, True)),
    sp.Piecewise((k, k > 1), (sp.log(k), sp.Ne(k, 2)), (x, True)) * u,
    sp.Piecewise((1, sp.Piecewise((u, x > 0.5), (-u, True)) > 0.5), (x, True)),
]


def inputs(points):
    xs, us = torch.tensor(points, dtype=torch.float64).T
    return {"x": xs.clone().requires_grad_(), "u": us.clone().requires_grad_()}


def truth(formula, points):
    exact = [{x: sp.Rational(a), u: sp.Rational(b), k: K.definition} for a, b in points]
    return [float(formula.subs(point).evalf(30)) for point in exact]


def value(printed, formula, at):
    return load_text(printed(formula, constants=[K])).evaluate("law", at)[0]


def slope(values, at):
    """The derivative along u, which is zero for values that do not depend on it."""
    return torch.autograd.grad((values + 0 * at["u"]).sum(), at["u"], create_graph=True)[0]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_function_takes_tensors_and_constants(printed, function):
    formula = function(x * u) + 3 * function(k)
    found = value(printed, formula, inputs(POINTS))
    assert found.tolist() == pytest.approx(truth(formula, POINTS), rel=1e-14)


@pytest.mark.parametrize("formula", FORMULAS, ids=range(len(FORMULAS)))
def test_formulas_keep_double_precision(printed, formula):
    found = value(printed, formula, inputs(POINTS))
    assert found.tolist() == pytest.approx(truth(formula, POINTS), rel=1e-14)


def test_formulas_follow_their_inputs_dtype_and_device(printed):
    module = load_text(printed(*FORMULAS, constants=[K]))
    at = dict.fromkeys("xu", torch.ones(4, dtype=torch.float32, device="meta"))
    found = module.evaluate("law", at)
    assert (found.dtype, found.device.type) == (torch.float32, "meta")


@pytest.mark.parametrize("number", [0.1 + 0.2, 1 / 3, 5e-324, 1.7976931348623157e308, -1e22])
def test_numbers_are_printed_to_the_last_bit(printed, number):
    module = load_text(printed(sp.Float(number), sp.Rational(number)))
    assert module.law({}) == (number, number)


def grown(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(lambda p: p[0] + p[1]),
        pairs.map(lambda p: p[0] - p[1]),
        pairs.map(lambda p: p[0] * p[1]),
        pairs.map(lambda p: p[0] / (2 + p[1] ** 2)),
        pairs.map(lambda p: (1 + p[0] ** 2) ** sp.sin(p[1])),
        pairs.map(lambda p: sp.Piecewise((sp.cos(p[0]), x > u), (p[1], True))),
        parts.map(lambda p: -(p**2)),
    )


LEAVES = st.sampled_from([x, u, k, sp.pi, sp.S(-3), sp.Rational(1, 2), sp.Rational(-5, 7)])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.recursive(LEAVES, grown, max_leaves=10))
def test_any_formula_and_its_gradient_match_sympy(printed, formula):
    assume(formula.has(u))
    at = inputs(POINTS)
    found = value(printed, formula, at)
    assert found.tolist() == pytest.approx(truth(formula, POINTS), rel=1e-11, abs=1e-12)
    expected = truth(formula.diff(u), POINTS)
    assert slope(found, at).tolist() == pytest.approx(expected, rel=1e-10, abs=1e-11)


@pytest.mark.parametrize(
    "formula",
    [
        sp.Piecewise((sp.sqrt(x) * u**2, x > 0), (0, True)),
        sp.Piecewise((u, x <= 0), (u**2 / x, x < 1), (sp.log(x - 1) * u, True)),
        sp.Piecewise((sp.sqrt(u), u > 0), (sp.sqrt(1 - u), True)),
        sp.Piecewise((sp.exp(-900 * x * u**2), x > 0), (u**3, True)),
        sp.Piecewise((u * sp.Piecewise((sp.log(x), u > 0), (1 / x, True)), x > 0), (u, True)),
        sp.Piecewise((u * sp.log(k - 1) + u * x * sp.log(k - 1), k > 1), (u**2, True)),
        sp.sech(1000 * x * u),
    ],
    ids=range(7),
)
def test_a_branch_that_is_not_taken_leaves_gradients_clean(printed, formula):
    points = [(-1.0, 2.0), (0.0, -1.0), (0.5, 3.0), (2.0, -0.5)]
    at = inputs(points)
    found = value(printed, formula, at)
    for order in range(3):
        assert found.tolist() == pytest.approx(truth(formula.diff(u, order), points), abs=1e-12)
        found = slope(found, at)


def test_a_common_subexpression_is_computed_once(printed):
    wave = sp.exp(x * u)
    assert printed(wave * sp.sin(wave), wave + 1).count("torch.exp") == 1


def test_long_and_deep_formulas_stay_within_pythons_limits(printed):
    deep, expected = x, 0.5
    for _ in range(60):
        deep, expected = sp.cos(deep, evaluate=False), math.cos(expected)
    long = sp.Add(*(x**n for n in range(1, 2000)))
    found = load_text(printed(deep, long)).evaluate("law", inputs([(0.5, 0.0)]))
    assert found[:, 0].tolist() == pytest.approx([expected, 1.0], rel=1e-14)


@pytest.mark.parametrize("formula", [sp.DiracDelta(x), sp.I * x, sp.besselj(0, x)], ids=str)
def test_what_cannot_be_computed_is_refused(printed, formula):
    with pytest.raises(InputError, match="cannot compile `u = f`"):
        printed(formula, text="u = f")


def test_constants_follow_those_they_are_built_on(printed):
    a, b = sp.symbols("a b", real=True)
    constants = [
        K,
        Constant("a", sp.sqrt(k) / 8, math.sqrt(0.7) / 8),
        Constant("b", sp.Piecewise((1 / a, a > 0), (-1, True)), 8 / math.sqrt(0.7)),
    ]
    kind = type(load_text(printed(a + b, constants=constants)))
    assert kind().b == pytest.approx(constants[2].value, rel=1e-15)
    assert kind(k=16).law({}) == (2.5,)
    assert (kind(k=0).b, kind(a=4).b, kind(b=3).b) == (-1, 0.25, 3)


@pytest.mark.parametrize(
    "factor", [1 / (k - K.definition), sp.sqrt(k - 1), (k + 2) ** 999], ids=str
)
def test_constants_that_give_no_number_are_bad_input(printed, factor):
    with pytest.raises(InputError, match="'law' has no finite value with these constants"):
        value(printed, k * factor * u, inputs(POINTS))
