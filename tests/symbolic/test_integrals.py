"""What the compiler makes of integrals, reports and `axisymmetric`, and what it refuses."""

import re
from pathlib import Path

import pytest

from pdec.errors import InputError
from pdec.geometry import Place
from pdec.symbolic.analysis import analyse

HEAT = (
    "space x in [0, 1]\ntime t in [0, 1]\nfield u\nu_t = u_xx\nu = 0 on boundary\nu = 1 at t = 0\n"
)
ODE = "time t in [0, 1]\nfield y\n"
PIPE = "space r in [0, 1], z in [0, 2]\nfield u\nlap(u) = 1\nu = 0 on boundary\n"
AXIAL = PIPE + "axisymmetric r\n"


def compiled(text):
    return analyse(Path("spec.pde"), text=text)


@pytest.mark.parametrize(
    ("text", "kind", "place", "depends"),
    [
        (HEAT + "integral(u) = exp(-t)", "constraint", Place(), ("t",)),
        (HEAT + "integral(u) = 1 at t = 0", "constraint", Place(fixed=(("t", 0.0),)), ("t",)),
        (ODE + "y' = y\nintegral(y(s), s = 0..1) = 1", "constraint", Place(), ()),
        (ODE + "integral(y(s), s = 0..t) = t", "equation", Place(), ("t",)),
        (ODE + "y = t + integral(t*s*y(s), s = 0..1)", "equation", Place(), ("t",)),
    ],
)
def test_the_kind_of_a_statement_with_an_integral(text, kind, place, depends):
    term = compiled(text).layout.terms[-1]
    assert (term.kind, term.place, term.form.integrals[0].depends) == (kind, place, depends)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ODE + "y = integral(y)", "no space to integrate over"),
        (ODE + "y = integral(y(s), s = t - 1..t)", "outside the domain"),
        (ODE + "y = integral(s, s = 0..y)", "limits may hold only coordinates"),
        (ODE + "y = integral(y, y = 0..1)", "'y' is a field"),
        (ODE + "y = diff(integral(y(s)/sqrt(t - s), s = 0..t), t)", "singular"),
        (ODE + "y = diff(integral(sign(t - s)*y(s), s = 0..1), t)", "jump moves with t"),
        (HEAT + "integral(u) = 1 on x = 0", "put the place inside the brackets"),
        (HEAT + "integral(u, x) = 1", "perhaps a place or a range"),
        (HEAT + "maximum(u) = u", "only in a 'report'"),
        (HEAT + "report q = u", "changes with x"),
        (HEAT + "report q = u(2, 0)", "outside the domain"),
        (HEAT + "report q = integral(dn(u))", "only on the boundary"),
        (HEAT + "report q = integral(u in x < t)", "a place that changes with 't'"),
        (HEAT + "report q = maximum(u, 0)", "max(a, b)"),
        (HEAT + "report q = minimum(maximum(u))", "nesting extrema"),
        (HEAT + "report q = 1, q = 2", "already reported"),
        (HEAT + "axisymmetric t", "not a space coordinate"),
        (AXIAL.replace("[0, 1]", "[-1, 1]"), "cannot be negative"),
        (AXIAL + "report q = integral(div((u, u, u)))", "swirl"),
        (AXIAL + "report q = integral(div(((u, 0), (0, u))))", "hoop entry"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        compiled(text)


def test_a_laplacian_with_an_angle_draws_a_warning():
    assert any("angle" in each for each in compiled(PIPE.replace("z in", "theta in")).warnings)
    assert not any("angle" in each for each in compiled(PIPE).warnings)
