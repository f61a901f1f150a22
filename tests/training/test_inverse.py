import numpy as np
import pytest

import pdec

TIMES = np.linspace(0.025, 1, 40)
DECAY = np.exp(-3 * TIMES)
NOISE = 0.01
# The Cramér-Rao bound on k in y = exp(-k*t), whose slope by k is -t*y.
DEVIATION = NOISE / np.linalg.norm(TIMES * DECAY)


@pytest.fixture
def fit(tmp_path):
    """Gives the result for a spec's text and its data's columns."""

    def fitted(text, columns):
        table = np.column_stack(np.broadcast_arrays(*columns.values()))
        np.savetxt(tmp_path / "y.csv", table, delimiter=",", header=",".join(columns), comments="")
        (tmp_path / "fit.pde").write_text(f'{text}\ndata "y.csv"\n')
        return pdec.train(tmp_path / "fit.pde", threads=1, time=60).result

    return fitted


def decay(unknown="k", rate="k", end=1):
    return f"time t in [0, {end}]\nfield y\nunknown {unknown}\ny' = -{rate}*y\ny(0) = 1"


def noisy(seed):
    return DECAY + NOISE * np.random.default_rng(seed).normal(size=len(TIMES))


@pytest.mark.parametrize("size", [1e-12, 1e-6, 1, 1e6, 1e12])
def test_a_rate_of_any_size_is_found_with_no_start(fit, size):
    result = fit(decay(end=1 / size), {"t": TIMES / size, "y": DECAY})
    assert result.status == "converged"
    assert result.unknowns["k"]["value"] / size == pytest.approx(3, rel=1e-4)


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_a_leading_coefficient_of_any_size_is_found_with_no_start(fit, size):
    text = "space x in [0, 1]\nfield w\nunknown E\nE*w'' = -1\nw = 0 on boundary"
    result = fit(text, {"x": TIMES, "w": TIMES * (1 - TIMES) / (4 * size)})
    assert result.status == "converged"
    assert result.unknowns["E"]["value"] / size == pytest.approx(2, rel=1e-4)


def test_an_unknown_is_found_between_wide_bounds(fit):
    result = fit(decay("A in [1e6, 1e10]", "A*exp(-18)"), {"t": TIMES, "y": DECAY})
    assert result.unknowns["A"]["value"] == pytest.approx(3 * np.exp(18), rel=1e-4)


def test_stated_noise_is_believed_over_the_misfit(fit):
    result = fit(decay(), {"t": TIMES, "y": noisy(0), "y.std": 2 * NOISE})
    assert result.unknowns["k"]["std"] == pytest.approx(2 * DEVIATION, rel=0.05)


def test_stated_noise_sets_the_deviation_even_if_the_data_are_exact(fit):
    result = fit(decay(), {"t": TIMES, "y": DECAY, "y.std": NOISE})
    assert result.unknowns["k"]["std"] == pytest.approx(DEVIATION, rel=0.02)


def test_a_point_with_large_stated_noise_hardly_counts(fit):
    outlier = np.arange(len(TIMES)) == 10
    result = fit(decay(), {"t": TIMES, "y": DECAY + outlier, "y.std": NOISE + 100 * outlier})
    assert result.unknowns["k"]["value"] == pytest.approx(3, rel=1e-4)


def test_unstated_noise_is_estimated_from_the_misfit(fit):
    seen = np.std(noisy(0) - DECAY) / NOISE
    result = fit(decay(), {"t": TIMES, "y": noisy(0)})
    assert result.unknowns["k"]["std"] == pytest.approx(seen * DEVIATION, rel=0.1)


def test_two_deviations_cover_the_truth_about_95_times_in_100(fit):
    found = [fit(decay(), {"t": TIMES, "y": noisy(seed)}).unknowns["k"] for seed in range(20)]
    scores = np.array([(k["value"] - 3) / k["std"] for k in found])
    assert np.sum(np.abs(scores) < 2) >= 17
    assert 0.6 < np.sqrt(np.mean(scores**2)) < 1.4


def test_unknowns_that_only_their_sum_shows_do_not_converge(fit):
    with pytest.warns(UserWarning, match="does not determine `a` and `b`"):
        result = fit(decay("a = 1, b = 1", "(a + b*y*exp(3*t))"), {"t": TIMES, "y": DECAY})
    assert result.status != "converged"
