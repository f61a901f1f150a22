import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.geometry import Place
from pdec.geometry.sampling import measure, sample
from pdec.layout import Field, Need, Probe, Unknown
from pdec.symbolic.analysis import analyse
from pdec.symbolic.naming import RESERVED

ACCEPTED = sorted((Path(__file__).parents[1] / "specs" / "accepted").glob("*.pde"))
PLANE = "space x in [0, 1], y in [0, 2]\nfield u, v\nlet U = (u, v)\n"
HEAT = "space x in [0, 1]\ntime t in [0, 3]\nfield u\nu_t = u_xx\n"
x, y = sympy.symbols("x y", real=True)
U, V = sympy.sin(x * y) + x**3, sympy.exp(x - y / 2)
SPOT = {x: 0.3, y: 0.7}


def compiled(text, **overrides):
    return analyse(Path("a.pde"), overrides, text)


def outputs(problem, method):
    return next(found.outputs for found in problem.methods if found.name == method)


def residuals(problem, term, answers, point):
    """The term at a point, with its needs taken from closed forms by SymPy's own `diff`."""
    axes = [sympy.Symbol(name, real=True) for name in problem.layout.domain.names]
    values = {constant.name: constant.value for constant in problem.constants}
    values |= {"normal.x": 0.6, "normal.y": 0.8} | {a.name: point[a] for a in axes}
    for probe in term.form.probes:
        moved = point | {sympy.Symbol(name, real=True): value for name, value in probe.moves}
        for need in probe.needs:
            slope = answers[need.field].diff(*zip(axes, need.orders, strict=True))
            values[need.name] = slope.subs(moved)
    found = outputs(problem, term.form.method)
    return [float(part.subs({s: values[s.name] for s in part.free_symbols})) for part in found]


def evaluated(expression):
    problem = compiled(f"{PLANE}u = 0\n{expression} = 0 on boundary")
    return residuals(problem, problem.layout.terms[1], {"u": U, "v": V}, SPOT)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("u_xxy + diff(u*v, y, 2)", [U.diff(x, x, y) + (U * V).diff(y, 2)]),
        ("dot(U, grad(U))", [U * f.diff(x) + V * f.diff(y) for f in (U, V)]),
        ("grad(U)[1, 2]", [V.diff(x)]),
        ("div(((u, v), (0, x*u)))", [U.diff(x), V.diff(x) + x * U.diff(y)]),
        ("lap(lap(u))", [U.diff(x, 4) + 2 * U.diff(x, x, y, y) + U.diff(y, 4)]),
        ("curl(U)", [V.diff(x) - U.diff(y)]),
        ("curl(u)", [U.diff(y), -U.diff(x)]),
        ("cross((u, v, 1), (x, y, 2))", [2 * V - y, x - 2 * U, U * y - V * x]),
        (
            "sym(grad(U))[2] + tr(u*Id)*U",
            [(U.diff(y) + V.diff(x)) / 2 + 2 * U * U, V.diff(y) + 2 * U * V],
        ),
        ("dn(dn(u))", [0.36 * U.diff(x, 2) + 0.96 * U.diff(x, y) + 0.64 * U.diff(y, 2)]),
        ("dot(U, tangent)", [-0.8 * U + 0.6 * V]),
        ("diff(norm(U), x)", [sympy.sqrt(U**2 + V**2).diff(x)]),
        ("diff(abs(u - 9) + max(u, v, x) + min(u, 9), x)", [V.diff(x)]),
        (
            "diff(abs(sqrt(u)*lap(u*x)), y)",
            [(sympy.sqrt(U) * ((U * x).diff(x, 2) + (U * x).diff(y, 2))).diff(y)],
        ),
        ("diff(atan2(u, v) + u^v, y)", [(sympy.atan2(U, V) + U**V).diff(y)]),
        ("diff((u if y > 1 else v^2), x)", [(V**2).diff(x)]),
        ("(u if 0 < x < 0.2 or not y > 0 else v)", [V]),
        ("(u if (1 if x < 0.5 else y) > 0.9 else v)", [U]),
        ("sum(prod(u + j, j = 1..i), i = 1..2)", [(U + 1) + (U + 1) * (U + 2)]),
        ("U_x", [U.diff(x), V.diff(x)]),
        ("u + diff(x*v(x, 0), x)", [U + (x * V.subs(y, 0)).diff(x)]),
    ],
)
def test_operators_agree_with_calculus(text, truth):
    assert evaluated(text) == pytest.approx([float(part.subs(SPOT)) for part in truth], rel=1e-12)


def grown(children):
    functions = st.sampled_from(["sin", "cos", "tanh", "atan", "erf", "sech"])
    return st.builds("{}({})".format, functions, children) | st.builds(
        "({} {} {})".format, children, st.sampled_from("+-*"), children
    )


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.recursive(st.sampled_from(["u", "v", "x", "y", "2"]), grown, max_leaves=4))
def test_total_derivatives_agree_with_sympy(text):
    truth = sympy.sympify(text, {"u": U, "v": V, "x": x, "y": y}).diff(x, y) + U.diff(y, 5)
    found = evaluated(f"diff({text}, x, y) + u_yyyyy")
    assert found == pytest.approx([float(truth.subs(SPOT))], rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("path", ACCEPTED, ids=lambda path: path.stem)
def test_sound_specs_compile_and_their_answers_leave_no_residual(path):
    problem = analyse(path)
    layout = problem.layout
    constants = {sympy.Symbol(c.name, real=True): c.value for c in problem.constants}
    answers = {name: outputs(problem, method)[0].subs(constants) for name, method in layout.exact}
    axes = [sympy.Symbol(name, real=True) for name in layout.domain.names]
    for term in layout.terms:
        needs = {need.name for probe in term.form.probes for need in probe.needs}
        read = {s.name for part in outputs(problem, term.form.method) for s in part.free_symbols}
        assert needs == read - {*layout.domain.names, *(c.name for c in problem.constants)}
        points = sample(layout.domain, term.place, 2, np.random.default_rng(0)).points
        for point in points if answers else ():
            found = residuals(problem, term, answers, dict(zip(axes, point, strict=True)))
            assert found == pytest.approx([0] * term.form.size, abs=1e-12)


@pytest.mark.parametrize(
    ("place", "size"),
    [
        ("on boundary", 6),
        ("on x = 0 or x = 1", 4),
        ("on y = 2 and x < 0.25", 0.25),
        ("on boundary and y > 1.5", 2),
        ("in 0.5 < x and y < 1", 0.5),
        ("at y = 1", 1),
        ("at x = 0 and y = 0", 1),
    ],
)
def test_places_have_their_measure(place, size):
    layout = compiled(f"{PLANE}u = 0\nv = 0 {place}").layout
    assert measure(layout.domain, layout.terms[1].place) == pytest.approx(size)


@pytest.mark.parametrize(
    ("others", "size"),
    [
        ("u = 0 on x = 0", 4),
        ("u = 0 at y = 0\nv = 0 at x = 1 and y = 2\nv = 0 at x = 0.5", 5),
        ("u(0, y) = u(1, y)", 2),
        ("u = 0 at x = 0 or y = 2", 3),
        ("periodic y\nu = 0 on x = 1 and y < 0.5", 3.5),
        ("v = 1 on rest", 6),
    ],
)
def test_rest_is_what_other_conditions_leave(others, size):
    layout = compiled(f"{PLANE}dn(u) = 0 on rest\nlap(U) = 0\n{others}").layout
    assert measure(layout.domain, layout.terms[0].place) == pytest.approx(size)


def test_arguments_give_places_and_moved_probes():
    _, start, tie = compiled(f"{HEAT}u_t(x, 0) = x\nu(0, t) = u(1, t)").layout.terms
    assert start.place == Place(fixed=(("t", 0.0),))
    assert start.form.probes == (Probe((Need("u_t", "u", (0, 1)),)),)
    assert tie.place == Place(boundary=True, fixed=(("x", 0.0),))
    assert tie.form.probes[1] == Probe((Need("u@1", "u", (0, 0)),), (("x", 1.0),))


def test_periodic_ties_derivatives_below_the_order():
    problem = compiled(HEAT.replace("u_xx", "u_xxx") + "periodic x")
    tie = problem.layout.terms[-1]
    assert problem.layout.domain.axes[0].periodic and tie.kind == "periodic"
    point = {x: 0.0, sympy.Symbol("t", real=True): 1.0}
    assert residuals(problem, tie, {"u": x**3}, point) == [-1, -3, -6]


def test_overrides_reach_dependent_constants_and_structure():
    text = "const b = 2*d, d = 2\nspace x[1..d] in [0, b]\nfield u\nlap(u) = b*sum(x[i], i = 1..d)"
    problem = compiled(text, d="1 + 2")
    assert [(c.name, str(c.definition), c.value) for c in problem.constants] == [
        ("d", "3", 3),
        ("b", "2*d", 6),
    ]
    assert [(a.name, a.high) for a in problem.layout.domain.axes] == [(f"x{i}", 6) for i in "123"]
    assert "b" in {symbol.name for symbol in problem.methods[0].outputs[0].free_symbols}
    with pytest.raises(InputError, match="no const 'D'; did you mean 'd'"):
        compiled(text, D="3")
    with pytest.raises(InputError, match=r"a.pde:1:16: --set d=1 \+: expected a value"):
        compiled(text, d="1 +")


def test_declarations_reach_the_layout():
    more = "param k in [1, 2]\nfield q(x)\nunknown a = 1 in [0, 5]\nlet f(s) = s^2\n"
    problem = compiled(more + HEAT + "q' + q_t = f(a)\nguess q = k*x\ntrain tol = 1e-6")
    layout = problem.layout
    assert layout.fields == (Field("q", ("x", "k")), Field("u", ("x", "t", "k")))
    assert layout.unknowns == (Unknown("a", 1, 0, 5),)
    assert layout.settings == (("tol", "1e-6"),)
    assert [str(m.outputs[0]) for m in problem.methods[1:]] == ["-a**2 + q_x", "k*x"]


def test_method_names_are_unique_and_hide_nothing():
    from pdec.runtime.module import ResidualModule

    labels = ["forward", "class", "ν", "nu", "nu", "1st", "__init__", "equation"]
    problem = compiled(HEAT + "".join(f"{label}: u = 0 at t = 0\n" for label in labels))
    names = {method.name for method in problem.methods}
    assert len(names) == len({term.label for term in problem.layout.terms}) == len(labels) + 1
    assert all(name.isascii() and name.isidentifier() and name not in RESERVED for name in names)
    assert {name for name in dir(ResidualModule()) if name[0] != "_"} <= RESERVED


def test_the_result_is_the_same_under_any_hash_seed_and_needs_no_torch():
    script = (
        "import sys, pathlib; from pdec.symbolic.analysis import analyse\n"
        "print([analyse(pathlib.Path(name)) for name in sys.argv[1:]])\n"
        "assert not {'torch', 'scipy'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, *map(str, ACCEPTED)]
    first, second = (
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
