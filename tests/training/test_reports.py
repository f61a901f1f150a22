"""Integrals, reports and cylindrical operators, evaluated on fields with closed forms."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pdec.compiler import compile_spec
from pdec.geometry.quadrature import even_breaks
from pdec.runtime.adapter import Adapter, autograd_reader
from pdec.runtime.forms import Site
from pdec.runtime.loading import load_text
from pdec.settings import Settings
from pdec.training.reports import Meter
from pdec.training.trainer import train

PI, E = math.pi, math.e
SQUARE = "space x, y in box([0, 1], [0, 1])\nfield u\nlap(u) = 1\nu = 0 on boundary\n"
DISC = "space x, y in disc((0, 0), 1)\nfield u\nlap(u) = 1\nu = 0 on boundary\n"
HEAT = (
    "space x in [0, 1]\ntime t in [0, 1]\nfield u\nu_t = u_xx\nu = 0 on boundary\nu = 1 at t = 0\n"
)
DECAY = "time t in [0, 1]\nfield y\ny' = y\ny(0) = 1\n"
PIPE = "space r in [0, 1], z in [0, 2]\naxisymmetric r\nfield u\nlap(u) = 1\nu = 0 on boundary\n"


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (path := tmp_path / "spec.pde").write_text(text)
        return load_text(compile_spec(path).code, tmp_path)

    return loaded


class Known(torch.nn.Module):
    def __init__(self, formula):
        super().__init__()
        self.formula = formula

    def forward(self, points):
        return self.formula(*points.T)[:, None]


def measured(module, formula):
    read = autograd_reader(Known(formula), module.layout)
    model = SimpleNamespace(
        unknowns={}, derivatives=lambda needs, at: torch.stack(read(Site(needs, at))).detach()
    )
    meter = Meter(module, model, even_breaks(module.layout.domain))
    return {report.name: meter.reported(report) for report in module.layout.reports}


def check(load, spec, formula, truths, tolerance=1e-8):
    lines = "".join(f"report q{k} = {text}\n" for k, text in enumerate(truths))
    found = measured(load(spec + lines), formula)
    for (text, truth), value in zip(truths.items(), found.values(), strict=True):
        if callable(truth):
            value, truth = value["values"], truth(np.array(value["t"]))
        assert value == pytest.approx(truth, abs=tolerance), text


def test_numbers_on_a_square(load):
    truths = {
        "integral(u)": 1 / PI * (E - 1) * 2,
        "integral(dn(u) on boundary) - integral(lap(u))": 0,
        "integral(dn(u) on x = 0)": -PI * (E - 1),
        "integral(u in x < 0.5)": (E - 1) / PI,
        "integral(u at x = 0.5)": E - 1,
        "integral(integral(u, x = 0..y), y = 0..1)": ((E - 1) + (E + 1) / (1 + PI**2)) / PI,
        "u_xy(0.25, 1)": PI * E / math.sqrt(2),
        "maximum(u)": E,
        "maximum(u) - 2*minimum(u_x)": E + 2 * PI * E,
        "maximum(u*(0.7 - y)*(y + 1.3)) - maximum(u*(0.7 - y)*(y + 1.3) at x = 0.5)": 0,
        "maximum(u in x < 0.25 and y < 0.5)": math.sqrt(E / 2),
        "minimum(dn(u) on y = 0)": -1,
        "q7/2": E / 2,
        "integral(u if x < 0.3 else 0)": (1 - math.cos(0.3 * PI)) / PI * (E - 1),
        "integral(abs(y - 0.3) on x = 0)": 0.29,
    }
    check(load, SQUARE, lambda x, y: torch.sin(PI * x) * y.exp(), truths, 1e-6)


def test_numbers_on_a_disc(load):
    truths = {"maximum(u)": 5, "minimum(u on boundary)": -5, "maximum(dn(u) on boundary)": 5}
    check(load, DISC, lambda x, y: 3 * x + 4 * y, truths, 2e-5)
    truths = {"integral(u^2)": 25 * PI / 4, "integral(u*dn(u) on boundary)": 25 * PI}
    check(load, DISC, lambda x, y: 3 * x + 4 * y, truths, 1e-3)


def test_curves_over_time(load):
    truths = {
        "integral(u)": lambda t: 2 / PI * np.exp(-t),
        "diff(integral(u^2), t)": lambda t: -np.exp(-2 * t),
        "maximum(u)": lambda t: np.exp(-t),
        "u_x(0, t)": lambda t: PI * np.exp(-t),
        "integral(u at t = 1)": 2 / PI / E,
        "integral(integral(u), t = 0..t)": lambda t: 2 / PI * (1 - np.exp(-t)),
        "maximum(maximum(t*(1 - t)*exp(t)*u))": 0.25,
        "minimum(integral(u))": 2 / PI / E,
    }
    check(load, HEAT, lambda x, t: torch.sin(PI * x) * torch.exp(-t), truths)


def test_integrals_between_limits(load):
    truths = {
        "integral(exp(s - t)*y(s), s = 0..t)": np.sinh,
        "diff(integral(exp(s - t)*y(s), s = 0..t), t, 2)": np.sinh,
        "diff(integral(y(s), s = t/2..1), t)": lambda t: -np.exp(t / 2) / 2,
        "integral(y'(s), s = 1..0)": 1 - E,
        "integral(abs(s - t)*y(s), s = 0..1)": lambda t: 2 * np.exp(t) - t - 1 - E * t,
        "integral((y(s) if s < t else 0), s = 0..1)": lambda t: np.exp(t) - 1,
        "integral(integral(y(s), s = 0..s), s = 0..t)": lambda t: np.exp(t) - 1 - t,
        "diff(integral(integral(y(s), s = 0..s), s = 0..t), t, 2)": np.exp,
        "maximum(y*(1.3 - t))": math.exp(0.3),
    }
    check(load, DECAY, torch.exp, truths)


def test_axisymmetric_operators_and_measure(load):
    spec = PIPE + "let U = (r^3*z, u)\n"
    truths = {
        "integral(1)": 2 * PI,
        "integral(1 on boundary)": 6 * PI,
        "integral(lap(u))": 2 * PI * 4 + 2 * PI * 2 * 0.5,
        "integral(div(U)) - integral(dot(U, normal) on boundary)": 0,
        "integral(norm(lap(U) - grad(div(U)) + curl(curl(U)))^2)": 0,
        "integral(norm(div(sym(grad(U))) - (lap(U) + grad(div(U)))/2)^2)": 0,
        "integral(norm(div(u*Id) - grad(u))^2 + (tr(grad(U)) - div(U))^2)": 0,
        "integral((lap(U)[1] - 8*r*z)^2)": 0,
        "integral((dot(U, grad(U))[1] - 3*r^5*z^2 - u*r^3)^2)": 0,
        "integral(norm(curl(r) - (0, 2))^2)": 0,
    }
    check(load, spec, lambda r, z: r**2 + z**2 / 2, truths)


def test_a_vector_is_reported_by_components(load):
    found = measured(load(SQUARE + "report F = integral(u*normal on boundary)"), lambda x, y: x)
    assert found == pytest.approx({"F[1]": 1, "F[2]": 0})


VOLTERRA = "time t in [0, 2]\nfield y\ny' = 1 - integral(y(s), s = 0..t)\ny(0) = 0\n"


def test_the_adapter_takes_integrals(load):
    module = load(VOLTERRA)
    assert Adapter(module, Known(torch.sin), 32)() < 1e-20
    assert Adapter(module, Known(torch.tanh), 32)() > 1e-3


def test_training_gives_the_reports(load):
    module = load(VOLTERRA + "report top = maximum(y), area = integral(y, t = 0..2)")
    reports = train(module, Settings(tol=1e-6, threads=1)).reports
    assert reports == pytest.approx({"top": 1, "area": 1 - math.cos(2)}, abs=1e-5)


def test_an_extremum_does_not_magnify_an_error_on_the_axis(load):
    truths = {"maximum(lap(u))": 4, "minimum(u)": 0}
    check(load, PIPE, lambda r, z: r**2 + 1e-6 * r, truths, 1e-3)


WALL = """
space x in [0, 1], y in [0, 1]
field T
let k = 400 if y > 0.5 else 1.38
div(k*grad(T)) = 0
k*dn(T) = 200 on y = 1
T = 293.15 on y = 0
dn(T) = 0 on rest
report top = integral(k*dn(T) on y = 1), bottom = integral(k*dn(T) on y = 0), hot = maximum(T)
"""


def test_the_heat_that_enters_a_layered_wall_leaves_it(load):
    reports = train(load(WALL), Settings(threads=1)).reports
    hot = 293.15 + 100 / 1.38 + 100 / 400
    assert reports == pytest.approx({"top": 200, "bottom": -200, "hot": hot}, rel=1e-3)
