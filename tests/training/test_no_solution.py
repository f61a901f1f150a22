"""A problem with no solution ends with exit 3, and with advice that says where it fails."""

import json
import math
import re

import pytest
from typer.testing import CliRunner

from pdec.cli.app import app

# Solutions exist up to a heating of 3.5138.
BRATU = """\
space x in [0, 1]
field u
const heating = 4
burning: u_xx + heating*exp(u) = 0
u = 0 on boundary
"""

# The solution is tan(t).
BLOW_UP = """\
time t in [0, 2]
field y
y' = 1 + y^2
y = 0 at t = 0
"""

# The load has a part along sin(pi x), which the operator sends to zero.
RESONANCE = """\
space x in [0, 1]
field u
const detuning = 1
string: u_xx + (detuning*pi)^2*u = 1
u = 0 on boundary
"""


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """Gives the exit code of `pdec train` on a spec's text, what it printed, and its result."""
    monkeypatch.chdir(tmp_path)

    def train(text, *flags):
        (tmp_path / "case.pde").write_text(text)
        arguments = ["train", "case.pde", "--threads", "1", *flags]
        ran = CliRunner().invoke(app, arguments, catch_exceptions=False)
        result = json.loads((tmp_path / "runs/case/result.json").read_text())
        return ran.exit_code, " ".join(ran.output.split()), result

    return train


@pytest.mark.parametrize("tol", ["1e-2", "1e-4"])
@pytest.mark.parametrize(
    ("text", "label"), [(BRATU, "burning"), (RESONANCE, "string")], ids=["Bratu", "resonance"]
)
def test_an_equation_that_cannot_be_met_is_named(trained, text, label, tol):
    code, output, result = trained(text, "--tol", tol)
    assert (code, result["status"]) == (3, "stalled")
    assert re.search(rf"`{label}` \(line 4\), near x = \d", output)
    assert "may have no solution" in output


def test_a_resonance_that_the_load_misses_has_many_solutions(trained):
    code, output, _ = trained(RESONANCE.replace("u = 1", "u = sin(2*pi*x)"))
    assert code == 3
    assert "does not determine `u`" in output


def test_a_blow_up_is_placed(trained):
    code, output, result = trained(BLOW_UP, "--tol", "1e-2")
    assert (code, result["status"]) == (3, "stalled")
    (moment,) = re.findall(r"blows up.*? near t = (\d\.\d+)", output)
    assert float(moment) == pytest.approx(math.pi / 2, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        BRATU.replace("heating = 4", "heating = 8*1.19^2/cosh(1.19)^2")
        + "exact u = 2*log(cosh(1.19)/cosh(2*1.19*(x - 0.5)))",
        BLOW_UP.replace("[0, 2]", "[0, 1.57]") + "exact y = tan(t)",
        RESONANCE.replace("detuning = 1", "detuning = 0.999")
        + "exact u = (1 - cos(detuning*pi*(x - 0.5))/cos(detuning*pi/2))/(detuning*pi)^2",
    ],
    ids=["Bratu", "blow-up", "resonance"],
)
def test_a_problem_just_short_of_having_none_is_solved(trained, text):
    code, _, result = trained(text)
    assert (code, result["status"]) == (0, "converged")
    assert max(result["errors"].values()) < 3e-4
