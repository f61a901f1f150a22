"""Which switches make interfaces, and which are refused."""

from pathlib import Path

import pytest

from pdec.errors import InputError
from pdec.geometry.sampling import measure
from pdec.symbolic.analysis import analyse

PLATE = "space x in [0, 1], y in [0, 1]\nfield u\nu = 0 on boundary\n"
ROD = "space x in [0, 1]\ntime t in [0, 1]\nfield u\nu = 0 on boundary\n"


def problem(text):
    return analyse(Path("example.pde"), text=text)


@pytest.mark.parametrize(
    ("condition", "length"),
    [
        ("y > 0.5", 1),
        ("abs(x - 0.5) < 0.1", 2),
        ("x > y", 2**0.5),
        ("inside(box([0.2, 0.5], [0, 0.4]))", 1.1),
        ("inside(box([0.2, 0.5], [0.2, 0.4]) + box([0.5, 0.6], [0.2, 0.4]))", 1.2),
        ("inside(polygon((0.1, 0.1), (0.5, 0.1), (0.1, 0.4)))", 1.2),
        ("inside(disc((0.3, 0.6), 0.001))", 0.006283),
    ],
)
def test_interfaces_cover_the_edge_of_a_material_once(condition, length):
    found = problem(f"{PLATE}div((5 if {condition} else 1)*grad(u)) = 1")
    places = [term.place for term in found.layout.terms if term.kind == "interface"]
    assert sum(measure(found.layout.domain, p) for p in places) == pytest.approx(length, rel=1e-2)
    assert not found.warnings


def test_switches_in_time_and_in_given_values_make_no_materials():
    text = f"{ROD}u_t = u_xx + (1 if t < 0.5 else 0)\nu = (1 if x < 0.5 else 0) at t = 0"
    assert problem(text).layout.jumps == ()


def test_a_coefficient_that_jumps_outside_the_derivative_draws_a_warning():
    (warning,) = problem(f"{PLATE}(5 if y > 0.5 else 1)*lap(u) = 1").warnings
    assert "div(k*grad(T))" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLATE + "lap(u) = delta(x - 0.5)*delta(y - 0.5)", "product of deltas"),
        (PLATE + "lap(u) = delta((x - 0.5)^2 + (y - 0.5)^2)", "does not change sign"),
        (PLATE + "lap(u) = delta(x - 1)", "does not change sign"),
        (PLATE + "lap(u) = delta(x - 0.5)^2", "no meaning"),
        (PLATE + "lap(u) = diff(delta(x - 0.5), x)", "derivative of 'delta'"),
        (PLATE + "div((2 if u > 0 else 1)*grad(u)) = 1", "jump that moves"),
        (PLATE + "lap(u) = 1 in u > 0", "depends on a field"),
        (ROD + "u = 0 at t = 0\nu_t = diff((2 if x < t else 1)*u_x, x)", "jump that moves"),
        (ROD + "u = 0 at t = 0\nu_t = u_xx + delta(x - t)", "'delta' that moves"),
        (ROD + "u = delta(x - 0.5) at t = 0\nu_t = u_xx", "'delta' in a condition"),
    ],
)
def test_what_has_no_interface_conditions_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        problem(text)
