"""The units that a problem is stated in change neither its error nor the work to solve it."""

import numpy as np
import pytest

import pdec

# `L` is a metre, `S` a second, `A` the field's unit and `Z` its zero; `G` multiplies an equation.
PLAIN = {"L": 1, "S": 1, "A": 1, "Z": 0, "G": 1}
RESTATED = {
    "millimetres": {"L": 1e3, "S": 1 / 3600, "A": 1e-6},
    "kelvin": {"Z": 273.15},
    "times 1e9": {"G": 1e9},
}

PROBLEMS = {
    "reactions": """
        time t in [0, 4*S]
        field a, b
        G*a' = -G*3*(a - Z)^2/(A*S)
        b' = 3*(a - Z)^2/(A*S)*L - 3*(a - Z)*b/(A*S)
        a = Z + A at t = 0
        b = 0 at t = 0
        exact a = Z + A/(1 + 3*t/S), b = A*L*log(1 + 3*t/S)/(1 + 3*t/S)
    """,
    "transient heat": """
        space x in [0, 0.1*L]
        time t in [0, 60*S]
        field T
        const kappa = 1e-5*L^2/S, age = 10*S
        G*T_t = G*kappa*T_xx
        T = Z + A*(20 + 80*exp(-x^2/(4*kappa*age))) at t = 0
        T_x = 0 at x = 0
        T = Z + A*(20 + 80*sqrt(age/(t + age))*exp(-x^2/(4*kappa*(t + age)))) at x = 0.1*L
        exact T = Z + A*(20 + 80*sqrt(age/(t + age))*exp(-x^2/(4*kappa*(t + age))))
    """,
    "elasticity": """
        space x in [0, 2*L], y in [0, L]
        field u, v
        let U = (u, v)
        let e = sym(grad(U))
        let sigma = G*(1.2*tr(e)*Id + 1.6*e)
        let r2 = (x/L + 0.3)^2 + (y/L - 0.4)^2
        div(sigma) = (0, 0)
        u = Z + A*(x/L + 0.3)/r2 on boundary
        v = A*(y/L - 0.4)/r2 on boundary
        exact u = Z + A*(x/L + 0.3)/r2, v = A*(y/L - 0.4)/r2
    """,
    "nonlinear fin": """
        space x in [0, L]
        field T
        G*T_xx = G*600*(T - Z)^2/(A*L^2)
        T = Z + A at x = 0
        G*T_x = -G*20*A/(11^3*L) at x = L
        exact T = Z + A/(1 + 10*x/L)^2
    """,
    "inverse cooling": """
        time t in [0, 4*S]
        field T
        unknown k
        data "readings.csv"
        G*T' = -G*k*(T - Z)^2
        T = Z + A at t = 0
        exact T = Z + A/(1 + 3*t/S), k = 3/(A*S)
    """,
}


def solved(folder, name, units):
    """The worst true error, and the number of steps."""
    times = np.linspace(0.2, 4, 12)
    readings = np.c_[times * units["S"], units["Z"] + units["A"] / (1 + 3 * times)]
    np.savetxt(folder / "readings.csv", readings, delimiter=",", header="t,T", comments="")
    constants = ", ".join(f"{key} = {value!r}" for key, value in units.items())
    lines = [f"const {constants}", *map(str.strip, PROBLEMS[name].splitlines())]
    (folder / "problem.pde").write_text("\n".join(lines))
    result = pdec.train(folder / "problem.pde", threads=1).result
    assert result.status == "converged"
    misses = [abs(own["value"] / own["exact"] - 1) for own in result.unknowns.values()]
    return max(*result.errors.values(), *misses, 0.0), result.steps


@pytest.fixture(scope="module", params=PROBLEMS)
def problem(request, tmp_path_factory):
    return request.param, *solved(tmp_path_factory.mktemp("plain"), request.param, PLAIN)


@pytest.mark.parametrize("units", RESTATED)
def test_other_units_change_error_and_steps_by_less_than_three_times(problem, units, tmp_path):
    name, plain_error, plain_steps = problem
    error, steps = solved(tmp_path, name, PLAIN | RESTATED[units])
    assert plain_error < 3e-4
    assert 1 / 3 < error / plain_error < 3
    assert 1 / 3 < steps / plain_steps < 3
