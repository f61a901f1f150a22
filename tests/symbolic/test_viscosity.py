"""Only equations whose shocks have one limit get a viscous form, in their conserved quantity."""

import pytest
import sympy

from pdec.compiler import compile_spec

HEAD = "space x in [0, 1]\ntime t in [0, 1]\nperiodic x\n"
ONE = "field u\nu = 2 + sin(2*pi*x) at t = 0\n"
TWO = "field h, u\nh = 2 + sin(2*pi*x) at t = 0\nu = 0 at t = 0\nh_t + diff(h*u, x) = 0\n"


def viscous_outputs(text):
    problem = compile_spec("example.pde", text=HEAD + text).problem
    outputs = {method.name: method.outputs[0] for method in problem.methods}
    return [
        (outputs[t.form.method], outputs[t.viscous.method])
        for t in problem.layout.terms
        if t.viscous
    ]


@pytest.mark.parametrize(
    "text, diffused",
    [
        (ONE + "u_t + u*u_x = 0", "u_xx"),
        (ONE + "3*u_t + u_x = 0", "3*u_xx"),
        (ONE + "diff(u^2, t) + diff(u^3, x) = 0", "2*u*u_xx + 2*u_x**2"),
        (TWO + "diff(h*u, t) + diff(h*u^2 + h^2, x) = 0", "h*u_xx + 2*h_x*u_x + u*h_xx"),
    ],
)
def test_the_conserved_quantity_diffuses(text, diffused):
    plain, viscous = viscous_outputs(text)[-1]
    names = {free.name: free for free in viscous.free_symbols}
    expected = names["viscosity.x"] * sympy.sympify(diffused, names)
    assert sympy.expand(plain - viscous - expected) == 0


@pytest.mark.parametrize(
    "text",
    [ONE + "u_t + u*u_x = u_xx", ONE + "u_t + u_x^2 = 0", TWO + "u_t + h*u*u_x + h_x = 0"],
)
def test_other_equations_stay_as_written(text):
    assert viscous_outputs(text + "\n") == []
