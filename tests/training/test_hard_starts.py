"""Problems on which a first coarse fit points the wrong way."""

from pathlib import Path

import numpy as np
import pytest

import pdec

UNSEEN = Path(__file__).parents[2] / "benchmarks" / "unseen"


def solved(folder, text):
    (folder / "a.pde").write_text(text)
    solution = pdec.train(pdec.compile(folder / "a.pde"), threads=1, time=60)
    assert solution.result.status == "converged"
    return solution


@pytest.mark.parametrize("name", ["morse_vibration", "pumping_test"])
def test_a_narrow_guess_and_sparse_data_lead_to_the_right_unknowns(name):
    result = pdec.train(pdec.compile(UNSEEN / f"{name}.pde"), threads=1, time=120).result
    assert result.status == "converged"
    for found in result.unknowns.values():
        assert found["value"] == pytest.approx(found["exact"], rel=3e-4)


def test_blasius_boundary_layer_is_reached_by_continuation(tmp_path):
    text = "space e in [0, 12]\nfield f\n2*f''' + f*f'' = 0\nf(0) = 0\nf'(0) = 0\nf'(12) = 1"
    solution = solved(tmp_path, text + "\nreport shear = f''(0)")
    assert solution.result.reports["shear"] == pytest.approx(0.332057336, rel=1e-4)


def test_a_pulse_between_all_points_is_not_missed(tmp_path):
    pulse = "(1e7 if t > 37 and t < 37 + 1e-7 else 0)"
    solution = solved(tmp_path, f"time t in [0, 100]\nfield y\ny' = {pulse}\ny(0) = 0")
    np.testing.assert_allclose(solution(t=[36, 38, 100])["y"], [0, 1, 1], atol=1e-4)


def test_an_eccentric_orbit_closes(tmp_path):
    solution = solved(
        tmp_path,
        """
        time t in [0, 2*pi]
        field x, y
        (x'', y'') = -(x, y)/(x^2 + y^2)^1.5
        (x, y) = (0.4, 0)  at t = 0
        (x', y') = (0, 2)  at t = 0
        """,
    )
    end = solution(t=2 * np.pi)
    np.testing.assert_allclose([end["x"], end["y"]], [0.4, 0], atol=5e-4)


def test_a_frequency_is_found_with_no_start(tmp_path):
    t = np.linspace(0.25, 10, 40)
    np.savetxt(
        tmp_path / "y.csv", np.c_[t, np.cos(7 * t)], delimiter=",", header="t,y", comments=""
    )
    text = (
        "time t in [0, 10]\nfield y\nunknown w\ny'' = -w^2*y\ny(0) = 1\ny'(0) = 0\ndata \"y.csv\""
    )
    assert abs(solved(tmp_path, text).result.unknowns["w"]["value"]) == pytest.approx(7, rel=1e-4)


def test_a_vibration_that_coarse_fits_damp_away_is_not_taken_for_converged():
    beam = Path(__file__).parents[2] / "specs" / "forced_beam.pde"
    result = pdec.train(pdec.compile(beam), tol=2e-2, threads=1, time=60).result
    assert result.status == "converged"
    assert result.errors["w"] < 2e-2


def test_a_spot_between_all_points_is_not_missed(tmp_path):
    solution = solved(
        tmp_path,
        """
        space x in [0, 1], y in [0, 1]
        field u
        let r2 = (x - 0.3)^2 + (y - 0.6)^2
        -lap(u) = exp(-r2/1e-6)/(pi*1e-6)
        u = -log(r2)/(4*pi)  on boundary
        """,
    )
    # Outside the spot, the field is that of a point source of the same strength.
    assert solution(x=0.5, y=0.6)["u"] == pytest.approx(-np.log(0.2) / (2 * np.pi), rel=1e-3)


def test_a_field_is_not_claimed_to_be_known_better_than_its_data_allow():
    spec = Path(__file__).parents[2] / "specs" / "inverse_coefficient_field.pde"
    with pytest.warns(UserWarning, match="short of the tolerance"):
        result = pdec.train(pdec.compile(spec), tol=1e-6, threads=1).result
    assert max(result.errors.values()) < result.error_estimate < 1e-4


def test_the_exponential_of_a_constant_is_no_spike(tmp_path):
    solution = solved(tmp_path, "time t in [0, 1]\nfield y\nconst a = 2\ny' = exp(a)\ny(0) = 0")
    assert solution(t=1)["y"] == pytest.approx(np.exp(2), rel=1e-4)
