from dataclasses import fields, is_dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.language import syntax
from pdec.language.diagnostics import MOST_ERRORS, Errors, Source, SpecError
from pdec.language.parser import parse, parse_expression

FORMS = {
    syntax.Extent: [
        "space x in [0, 1], y in [0, 2]",
        "space x, y in (channel - step) & ball((0, 0), 1)",
        'space x, y, z in mesh("part #1.stl") + cylinder((0, 0, 0), (0, 0, 1), r)',
        "space x[1..d] in [0, 1]",
        "time t in [0, 60]",
        "param nu in [.01, 1.e-1]",
    ],
    syntax.Periodic: ["periodic x, y", "periodic x[2]"],
    syntax.Field: ["field u, v", "field q(x)", "complex field h"],
    syntax.Const: ["const k = 200, a = k/8e3", "const ν = 1, index = 2, order = 3, iffy = 4"],
    syntax.Let: [
        "let e = sym(grad(U))",
        "let f(s) = s^3 - s",
        'let f(t) = table("load.csv")',
        "let k = 400 if y > 0.5 and not inside(a - b) else 1 if x <= 0 else 2",
    ],
    syntax.Region: ["region a = box([0, 4], [0, 2]) - polygon((0, 0), (1, 0), (0, 1))"],
    syntax.Unknown: ["unknown a, b", "unknown A in [1e6, 1e10], m = 1 in [0, 5], n = 0.5"],
    syntax.Data: ['data "obs.csv"'],
    syntax.Guess: ["guess u = x*(1 - x)"],
    syntax.Report: ["report Q = integral(k*dn(T) on x = 0)", "report m = maximum(u(0.5, t))"],
    syntax.Axisymmetric: ["axisymmetric r"],
    syntax.Exact: ["exact mu = 1"],
    syntax.Reference: ['reference "C:\\users\\u.csv"'],
    syntax.Setting: ["train embedding = rbf-p, tol = 1e-6"],
    syntax.Equation: [
        "time: u = 0 in steel",
        "train: u = 0 in x < 1",
        "u = 0 on holes and x > 0 or y = 1",
        "u = 0 at x = 0 and y = 0",
        "u = 0 on rest",
        "y''(0) = u_t(x, 0)",
        "1j*h_t = (1 if x < 0 else 2)*grad(U)[1, 2]**-2",
        "y' = integral(exp(s - t)*y(s), s = 0..t) + integral(y in steel) + delta(x - a)",
        "dot(((a, b), (c, d)), U) = sum(x[i], i = 1..2)",
        "u = 1 + # goes on\n\n  (2\n - 3)",
    ],
}


def parsed(text):
    errors = Errors(Source("a.pde", text))
    statements = parse(errors)
    errors.raise_any()
    return statements


def shape(node):
    if is_dataclass(node):
        return type(node), *(shape(getattr(node, f.name)) for f in fields(node)[1:])
    return tuple(map(shape, node)) if isinstance(node, tuple) else node


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, texts in FORMS.items() for t in texts])
def test_every_form_parses(kind, text):
    assert {type(statement) for statement in parsed(text)} == {kind}


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b**c", "a^(b^c)"),
        ("a + b*c^-d", "a + (b*(c^(-d)))"),
        ("a < 1 or not b < 2 and c < 3", "(a < 1) or ((not (b < 2)) and (c < 3))"),
    ],
)
def test_precedence(text, bracketed):
    assert shape(parse_expression(text)) == shape(parse_expression(bracketed))


def test_train_values_keep_their_commas_and_dashes():
    found = parsed("train embedding = rbf-p, layers = 20,20,\n  time = 60")
    expected = [("embedding", "rbf-p"), ("layers", "20,20"), ("time", "60")]
    assert [(setting.name, setting.value) for setting in found] == expected


def test_all_errors_come_at_once_with_a_caret():
    with pytest.raises(SpecError) as raised:
        parsed("u = sin(x\nfield u\n\n  u_t = 2x # why\nu = $\nfeild v\nconst time = 1")
    found = raised.value.diagnostics
    assert [(d.line, d.column) for d in found] == [(1, 8), (4, 10), (5, 5), (6, 7), (7, 7)]
    assert str(found[1]).splitlines() == [
        "a.pde:4:10: an operator is missing before 'x'",
        "      u_t = 2x # why",
        "             ^",
        "  hint: to multiply, write 2*x",
    ]
    assert "'field'" in found[3].hint
    assert "keyword" in found[4].message


@pytest.mark.parametrize("text", ["(" * 500 + "1" + ")" * 500, "-" * 5000 + "1", "2^" * 5000 + "1"])
def test_deep_nesting_is_refused(text):
    with pytest.raises(SpecError, match="nested"):
        parsed(f"u = {text}")


def test_errors_are_capped():
    with pytest.raises(SpecError) as raised:
        parsed("?\n" * 1000)
    assert len(raised.value.diagnostics) == MOST_ERRORS


WORDS = ["u", "x", "1", "2.", "..", "in", "on", "if", "else", "let", "train", *"()[],=+-*^'\"#:\n "]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))
def test_any_text_parses_or_is_refused_at_a_real_position(text):
    errors = Errors(Source("a.pde", text))
    broken = [node for node in parse(errors) if isinstance(node, syntax.Broken)]
    assert len(errors.found) == len(broken)
    for found in errors.found:
        assert found.column <= len(text.split("\n")[found.line - 1]) + 1


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("u = sin x", "sin(x)"),
        ("u = (k*u_x)_x", "diff("),
        ("u = 0 for x = 0", "'at'"),
        ("u = |x|", "abs("),
        ("∂u/∂t = 0", "u_t"),
    ],
)
def test_textbook_notation_gets_its_own_hint(text, hint):
    with pytest.raises(SpecError) as raised:
        parsed(text)
    assert hint in raised.value.diagnostics[0].hint
