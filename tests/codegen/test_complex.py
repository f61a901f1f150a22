import cmath

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.compiler import compile_spec
from pdec.errors import InputError
from pdec.runtime.adapter import Adapter
from pdec.runtime.loading import load_text
from pdec.settings import Settings
from pdec.training.trainer import train

PLANE = "space x in [-2, 2], y in [-2, 2]\ncomplex field h\nlet z = x + 1j*y\n"
WAVE = "time t in [0, 2]\ncomplex field h\nh' = 1j*h\n"
POINTS = np.random.default_rng(0).uniform(-2, 2, (40, 2))
FUNCTIONS = ["exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
FUNCTIONS += ["asin", "acos", "atan"]
PYTHON = vars(cmath) | {
    "re": lambda z: z.real,
    "im": lambda z: z.imag,
    "conj": lambda z: z.conjugate(),
    "sech": lambda z: 1 / cmath.cosh(z),
}


def load(text, folder=".", **overrides):
    return load_text(compile_spec(f"{folder}/a.pde", overrides, text).code, folder)


def computed(formula):
    module = load(f"{PLANE}h = {formula}")
    x, y = torch.tensor(POINTS).T
    at = {"x": x, "y": y, "h.re": 0 * x, "h.im": 0 * x}
    re, im = -module.evaluate("equation", at).numpy()
    return re + 1j * im


def expected(formula):
    return [eval(formula, PYTHON | {"z": complex(x, y), "x": x, "y": y}) for x, y in POINTS]


@pytest.mark.parametrize(
    "formula",
    [f"{name}(z)" for name in (*FUNCTIONS, "sech", "abs", "re", "im", "conj")]
    + ["1/z", "z**5", "z**-3", "z**40", "z**0.3", "2**z", "z**z", "(-2)**z", "1j**x", "1j**2"]
    + ["sqrt(z**2)", "log(exp(3*z))", "sqrt(x + 0j)", "tanh(900*z)", "z*conj(z)", "2.5j/(3 - 4j)"]
    + ["(z if x > 0 else 2)", "exp(1j*pi/3)", "abs(3 + 4j)*z", "log(-1 + 0j)"],
)
def test_formulas_agree_with_python(formula):
    np.testing.assert_allclose(computed(formula), expected(formula), rtol=1e-10, atol=1e-12)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(
    st.recursive(
        st.sampled_from(["z", "conj(z)", "(0.5 - 2j)", "(x + 3)"]),
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from("+*/"), inner)
            | st.builds("{}({}/9)".format, st.sampled_from(["exp", "sin", "cosh"]), inner)
        ),
        max_leaves=5,
    )
)
def test_nested_formulas_agree_with_python(formula):
    np.testing.assert_allclose(computed(formula), expected(formula), rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [("diff(sqrt(z), y)", "0.5j/sqrt(z)"), ("lap(z^3*conj(z))", "12*z**2"), ("z_y", "1j")]
    + [("norm((z, 1j))", "sqrt(abs(z)**2 + 1)"), ("dot((z, 1), (z, 1j))", "z*z + 1j")],
)
def test_calculus(formula, truth):
    np.testing.assert_allclose(computed(formula), expected(truth), atol=1e-10)


def test_constants_guesses_data_and_arguments(tmp_path):
    t = np.linspace(0, 2, 5)
    h = (1 + 2j) * np.exp(3j * t)
    rows = np.c_[t, h.real, h.imag, (h**2).imag]
    np.savetxt(tmp_path / "d.csv", rows, delimiter=",", header="t,h.re,H.IM,w.im")
    text = (
        "time t in [0, 2]\ncomplex field h\nconst a = 1j, b = 3*a, c = 1\nlet w = h^2\n"
        "h'' = b^2*h\nh(0) = c\nh'(2) = b*c*exp(2*b)\nexact h = c*exp(b*t)\nguess h = 1\n"
        'data "d.csv"'
    )
    module = load(text, tmp_path, c="1 + 2j")

    class Exact(torch.nn.Module):
        def forward(self, points):
            at = {"t": points[:, 0]}
            return torch.cat([module.evaluate(m, at) for _, m in module.layout.exact]).T

    residuals = Adapter(module, Exact(), 16).residuals()
    assert [len(rows) for rows in residuals.values()] == [2, 2, 2, 1, 1, 1]
    assert max(rows.abs().max() for rows in residuals.values()) < 1e-12
    assert [name for name, _ in module.layout.guesses] == ["h.re", "h.im"]
    module.a_im = 2.0
    assert module.changed_constants() == {"c": "1 + 2j", "a": "0.0 + 2.0*1j"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("h(0) = max(1j, t)", "the argument of 'max' must be real"),
        ("h(0) = atan2(1j, t)", "the argument of 'atan2' must be real"),
        ("h(0) = erf(1j + t)", "'erf' of a complex value"),
        ("h(0) = (1 if 1j*t > 0 else 2)", "a side of a comparison must be real"),
        ("h(1j) = 1", "an argument of 'h' must be real"),
        ("unknown a = 2j", "must be real"),
        ("field u\nu' = 1j*u", "'u' is real, but this is complex"),
        ("field u\nexact u = 1j*t", "the value of 'u' must be real"),
        ("abs(h) = 1 + 1j at t = 0", "one side is real"),
        ("h(0) = 1/0j", "not a finite"),
        ("const h_t = 1", "also reads as a derivative"),
        ("let f(s) = s*sin(s)\nh(0) = " + "f(" * 12 + "h" + ")" * 12, "limit of 50,000"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(InputError, match=message):
        load(WAVE + line)


def test_an_integral_is_taken_by_parts():
    layout = load(f"{WAVE}h(0) = integral(1j*h(s), s = 0..1)").layout
    assert len(layout.terms[1].form.integrals) == 2


def test_a_nonlinear_oscillator_trains():
    module = load("time t in [0, 1]\ncomplex field h\n1j*h' + abs(h)^2*h = 0\nh(0) = 1 + 1j")
    outcome = train(module, Settings(threads=1))
    t = np.linspace(0, 1, 21)
    re, im = outcome.model.values(torch.tensor(t)[:, None]).numpy().T
    assert outcome.status == "converged"
    np.testing.assert_allclose(re + 1j * im, (1 + 1j) * np.exp(2j * t), atol=1e-3)
