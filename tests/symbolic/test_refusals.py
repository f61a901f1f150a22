from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.language.diagnostics import SpecError
from pdec.symbolic.analysis import analyse

HEAT = "space x in [0, 1]\ntime t in [0, 1]\nfield u\nconst alpha = 0.1\nu_t = alpha*u_xx\n"
MISSING = "not implemented yet"


def errors(text):
    with pytest.raises(SpecError) as raised:
        analyse(Path("a.pde"), text=text)
    return raised.value.diagnostics


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("u = alhpa", 5, "did you mean 'alpha'"),
        ("u = e^x", 5, "exp(x)"),
        ("u = x²", 5, "x^2"),
        ("du/dt = 0", 1, "u_t"),
        ("d²u/dx² = 0", 1, "diff(EXPR"),
        ("u = laplacian(u)", 5, "write lap(...)"),
        ("u = Δu", 5, "lap(u)"),
        ("u = alpha(u_x)", 5, "alpha*("),
        ("u = u_y", 5, "the coordinates are x, t"),
        ("u = sin", 5, "needs arguments"),
        ("u = sin(x, t)", 5, "takes 1 argument"),
        ("u' = 0", 1, "one coordinate"),
        ("u = 1 if x < 1 else 0", 7, "brackets"),
        ("const alpha = 2", 7, "already declared on line 4"),
        ("const u_x = 2", 7, "reads as a derivative"),
        ("const a = x", 11, "depends on 'x'"),
        ("let a = 1 + b, b = a", 20, "a -> b -> a"),
        ("(u, u) = 1", 1, "differ in shape"),
        ("(u, u)*(u, u) = 0", 1, "one scalar side"),
        ("(u, u)[3] = 0", 8, "not from 1 to 2"),
        ("dn(u) = 0 at t = 0", 1, "only on the boundary"),
        ("u = 0 at t = 2", 7, "no points"),
        ("u = 0 on x = 0.5", 7, "write 'at'"),
        ("u = 0 on t = 0", 7, "write 'at'"),
        ("u = 0 at x = t", 7, MISSING),
        ("u = 0 in x = 0.5", 7, "write 'at'"),
        ("u = 0 at x < 0.5", 7, "write 'in'"),
        ("u(2, t) = 0", 1, "no points"),
        ("u = u(x, t - 0.5)", 1, "outside the domain"),
        ("u - u = x", 1, "nothing about any field"),
        ("exact u = u_x", 11, "cannot depend on 'u_x'"),
        ("exact alpha = 1", 7, "not a field"),
        ("space y in [0, inf]", 16, "truncate"),
        ("space y in [1, 0]", 12, "empty"),
        ("time s in [0, 1]", 6, "only one time"),
        ("periodic alpha", 10, "only a coordinate"),
        ('reference "absent.csv"', 11, "no file"),
        ("train embeding = rbf", 7, "did you mean 'embedding'"),
        ("u = 9^9^9", 5, "finite"),
        ("u = 1e999999999", 5, "too large"),
        ("u = (2*x)^999999999999", 5, "finite"),
        ("u = exp(exp(exp(9)))", 9, "finite"),
        ("u = (-8)^(1/3)", 5, "real"),
        ("u = x/(1 - 1)", 8, "zero"),
        ("const a = log(alpha - 1)", 11, "finite"),
        ("u = sum(x, i = 1..1e15)", 5, "at most"),
        ("diff(u, x, 1000) = 0", 12, "order"),
        ("space y[1..100000] in [0, 1]", 7, "100 coordinates"),
        ('data "a.csv"', 6, "there is no file"),
    ],
)
def test_a_fault_is_named_once_where_it_is(line, column, words):
    (found,) = errors(HEAT + line)
    assert (found.line, found.column) == (6, column)
    assert words in f"{found.message} {found.hint}"


def test_errors_of_every_stage_come_together():
    lines = "u = 2x\nlet a = b\nu = a\nc = d\nu = 0 at t = 5\nu_t = delta(x - t)"
    assert [found.line for found in errors(HEAT + lines)] == [6, 7, 9, 9, 10, 11]


def test_doubling_definitions_are_refused_before_they_are_written_out():
    lets = "".join(f"let a{i + 1} = sin(a{i}) + cos(a{i})\n" for i in range(60))
    (found,) = errors(f"{HEAT}let a0 = u\n{lets}a60 = 0")
    assert "limit" in found.message


def test_an_empty_spec_says_what_to_add():
    assert [found.hint for found in errors("")] == [
        "add one: space x in [0, 1]",
        "add one: field u",
    ]


def grown(children):
    names = [
        "sqrt",
        "log",
        "abs",
        "sign",
        "exp",
        "grad",
        "div",
        "lap",
        "dn",
        "norm",
        "tr",
        "asin",
        "u",
    ]
    return st.builds("{}({})".format, st.sampled_from(names), children) | st.builds(
        str.format,
        st.sampled_from(
            ["({} + {})", "({}/{})", "({})^({})", "({}, {})", "max({}, {})", "dot({}, {})"]
            + ["u({}, {})", "diff({}, {})", "(1 if {} < {} else x)", "atan2({}, {})"]
        ),
        children,
        children,
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.recursive(
        st.sampled_from(["u", "x", "t", "0", "-1", "2.5", "1e300", "alpha", "Id"]),
        grown,
        max_leaves=5,
    )
)
def test_any_expression_is_lowered_or_refused_on_its_line(text):
    try:
        problem = analyse(Path("a.pde"), text=f"{HEAT}u_x = {text} on boundary")
    except SpecError as error:
        assert {found.line for found in error.diagnostics} == {6}
    else:
        assert len(problem.layout.terms) == 2


def test_too_much_work_is_reported_once_on_the_line_that_asks_for_it():
    (found,) = errors(HEAT + "u = sum(sum(sum(x, i = 1..999), j = 1..999), k = 1..999)\nu = 1")
    assert found.line == 6 and "limit" in found.message


def test_an_unknown_that_is_used_nowhere_is_refused():
    (found,) = errors(HEAT + "unknown a, b\nu = a on boundary\nexact b = 1")
    assert found.line == 6 and "nothing determines 'b'" in found.message
