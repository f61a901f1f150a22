import math

import pytest

from pdec import load

SPRING = "time t in [0, 300]\nfield y\ny'' = -y\ny(0) = 1\ny'(0) = 0\n"


@pytest.fixture(params=["1e-4", "0"])
def unfinished(request, pdec, here):
    (here / "spring.pde").write_text(SPRING)
    result = pdec("train", "spring.pde", "--steps", 8, "--tol", request.param, "--threads", 1)
    assert result.exit_code == 3, result.output
    return here / "runs/spring"


def test_times_that_were_never_reached_have_no_values(pdec, unfinished):
    result = pdec("eval", unfinished, "--at", "t=1", "--at", "t=300", "--expr", "v=y'")
    _, early, late = (line.split(",") for line in result.stdout.splitlines())
    assert list(map(float, early)) == pytest.approx([1, math.cos(1), -math.sin(1)], abs=1e-2)
    assert late == ["300.0", "", ""]
    assert "did not converge" in result.stderr and "1 of 2 points" in result.stderr
    with pytest.warns(UserWarning, match="training reached"):
        assert math.isnan(load(unfinished)(t=300)["y"])


@pytest.mark.parametrize("command", [["plot"], ["export", "-o", "spring.csv"]])
def test_plot_and_export_say_that_the_run_did_not_converge(pdec, unfinished, command):
    result = pdec(*command, unfinished)
    assert result.exit_code == 0 and "did not converge" in result.stderr


def test_a_converged_run_draws_no_warning(pdec, rod_run):
    assert pdec("eval", rod_run, "--at", "x=1,t=1").stderr == ""


def test_no_stand_alone_model_is_written_of_part_of_the_span(pdec, unfinished, here):
    result = pdec("export", unfinished, "-o", "spring.pt2")
    assert result.exit_code == 2 and "--resume" in result.stderr
    assert not (here / "spring.pt2").exists()
