"""Integrands that are far rougher than the solution, whose mesh would not resolve them."""

import math

import numpy as np
import pytest
from scipy.integrate import simpson
from scipy.special import beta, sici

import pdec
from pdec.errors import InputError
from pdec.tables.curves import read_curve

YEAR = "time t in [0, 365]\nfield y\ny' = -y/100\ny(0) = 1\n"
ROD = "space x in [0, 1]\nfield u\n-u_xx = 1\nu = 0 on boundary\n"
SQUARE = "space x in [0, 1], y in [0, 1]\nfield u\nlap(u) = 0\nu = x on boundary\n"
# Of unit integral, about 0.30005.
PULSE = "s,f\n0,0\n0.3,0\n0.300001,1e4\n0.3001,1e4\n0.300101,0\n400,0"


def trained(folder, text, table=PULSE):
    (folder / "f.csv").write_text(table)
    let = 'let f(s) = table("f.csv")\n' * ("f(" in text)
    (folder / "a.pde").write_text(let + text)
    return pdec.train(folder / "a.pde", threads=1, time=60)


@pytest.mark.parametrize(
    ("head", "integral", "truth"),
    [
        (YEAR, "sin(2*pi*s)^2, s = 0..365", 182.5),
        (YEAR, "exp(-((s - 100)/0.3)^2), s = 0..365", 0.3 * math.sqrt(math.pi)),
        (YEAR, "sech((s - 100)/1e-4)*y(s), s = 0..365", 1e-4 * math.pi / math.e),
        (YEAR, "f(s), s = 0..1", 1),
        (YEAR, "f(s/100), s = 365..0", -100),
        (YEAR, "integral(f(r), r = 0..s), s = 1..3", 2),
        (YEAR, "s^-0.9 + 1, s = 0..1", 11),
        (YEAR, "(s*(2 - s))^-0.75, s = 0..2", beta(0.25, 0.25) / math.sqrt(2)),
        (YEAR, "abs(s - 1)^-0.8, s = 0..2", 10),
        (YEAR, "(y(s) - 1)/s^1.7, s = 0..1", -0.01 / 0.3 + 1e-4 / 2.6 - 1e-6 / 13.8),
        (YEAR, "(1 - cos(s))^-0.4, s = 0..pi", 2**-0.4 * beta(0.1, 0.5)),
        (YEAR, "(1 - cos(s))/s^2, s = 0..1", sici(1)[0] - 1 + math.cos(1)),
        (YEAR, "(s^-0.9 if s < 1 else 0), s = 0..2", 10),
        (YEAR, "(1/s if s > 1 else 0), s = 0..2", math.log(2)),
        (YEAR, "exp(-1/s)/s^2, s = 0..1", 1 / math.e),
        (ROD, "x^-0.8", 5),
        (ROD, "f(x)", 1),
        (ROD, "cos(300*x)", math.sin(300) / 300),
        (SQUARE, "u*exp(-((x - 0.3)^2 + (y - 0.6)^2)/1e-6)", 0.3e-6 * math.pi),
        (SQUARE, "f(x) on y = 0", 1),
    ],
)
def test_a_report(tmp_path, head, integral, truth):
    result = trained(tmp_path, f"{head}report q = integral({integral})").result
    assert result.reports["q"] == pytest.approx(truth, rel=1e-5)


def test_the_total_of_a_long_noisy_table(tmp_path):
    rain = np.random.default_rng(0).exponential(8, 365) * (np.arange(365) % 2)
    table = "s,f\n" + "\n".join(f"{day},{x}" for day, x in enumerate(rain))
    result = trained(tmp_path, f"{YEAR}report q = integral(f(s), s = 0..364)", table).result
    # Simpson's rule is exact for each day's cubic.
    curve = read_curve(tmp_path / "f.csv", "s", "f").at(np.arange(0, 364.1, 0.5))
    assert result.reports["q"] == pytest.approx(simpson(curve, dx=0.5), rel=1e-6)


@pytest.mark.parametrize(
    ("source", "total"),
    [
        ("integral(1 + f(s), s = 0..1)", 2),
        ("integral(1 + f(x))", 2),
        ("integral(1 + 1e3*exp(-((s - 0.4137)/1e-3)^2), s = 0..1)", 1 + math.sqrt(math.pi)),
        ("integral(1 + 300*exp(-((x - 1)/2e-3)^2))", 1 + 0.3 * math.sqrt(math.pi)),
    ],
)
def test_an_equation(tmp_path, source, total):
    solution = trained(tmp_path, ROD.replace("= 1", f"= {source}"))
    assert solution.result.status == "converged"
    np.testing.assert_allclose(solution(x=[0.5])["u"], total / 8, rtol=1e-4)


def test_a_narrow_kernel_is_owned_up_to(tmp_path):
    with pytest.warns(UserWarning, match="too narrow"):
        text = ROD.replace("= 1", "= 1 + integral(1e7*exp(-((x - s)/1e-7)^2), s = -1..2)")
        assert trained(tmp_path, text).result.status == "stalled"


@pytest.mark.parametrize("order", [0.3, 0.5, 0.9])
def test_a_fractional_derivative(tmp_path, order):
    # Caputo's derivative of t^2.
    solution = trained(
        tmp_path,
        f"const a = {order}\ntime t in [0, 1]\nfield y\ny(0) = 0\n"
        "y + integral(y_t(s)*(t - s)^-a, s = 0..t) = t^2 + 2*t^(2 - a)/((1 - a)*(2 - a))",
    )
    assert solution.result.status == "converged"
    np.testing.assert_allclose(solution(t=[0.5, 1])["y"], [0.25, 1], atol=1e-4)


def test_a_power_that_is_a_parameter(tmp_path):
    text = "param a in [0.1, 0.9]\n" + ROD + "report q = integral(s^-a, s = 0..1)"
    curve = trained(tmp_path, text).result.reports["q"]
    np.testing.assert_allclose(curve["values"], 1 / (1 - np.array(curve["a"])), rtol=1e-5)


def test_a_singular_power_that_is_unknown_is_refused(tmp_path):
    with pytest.raises(InputError, match="a power that varies"):
        trained(tmp_path, f"{YEAR}unknown a\nintegral(s^-a, s = 0..1) = 2*y(0)")


@pytest.mark.parametrize("integral", ["1/s, s = 0..1", "(t - s)^-1.5, s = 0..t"])
def test_an_infinite_integral_is_refused(tmp_path, integral):
    with pytest.raises(InputError, match="infinite at one of its limits"):
        trained(tmp_path, f"{YEAR}report q = integral({integral})")


def test_a_report_that_does_not_settle_says_how_far_off_it_may_be(tmp_path):
    with pytest.warns(UserWarning, match="`q` is so rough") as caught:
        result = trained(tmp_path, f"{SQUARE}report q = integral(1 if u > 0.37 else 0)").result
    doubt = float(str(caught[0].message).split()[-1].rstrip("."))
    assert result.status == "converged"
    assert result.reports["q"] == pytest.approx(0.63, abs=3 * doubt)


def test_a_net_flux_of_zero_round_a_hole_needs_no_warning(tmp_path):
    plate = "space x, y in box([0, 1], [0, 1]) - disc((0.5, 0.5), 0.2)\nfield u\nlap(u) = 0\n"
    text = f"{plate}u = x on boundary\nreport q = integral(1e9*dn(u) on boundary)"
    result = trained(tmp_path, text).result
    assert (result.advice, result.reports["q"]) == ("", pytest.approx(0, abs=1e-2))
