"""The inverse problems' data files, against their references and their stated noise."""

from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

SPECS = Path(__file__).parents[2] / "specs"


def read(name):
    return np.loadtxt(SPECS / f"{name}.csv", delimiter=",", skiprows=1)


def test_lorenz_is_observed_at_every_tenth_reference_time():
    assert read("data/inverse_lorenz") == pytest.approx(read("reference/lorenz")[::10], abs=1e-10)


def test_burgers_is_observed_on_the_reference_solution():
    x, t, u = read("reference/burgers").T.reshape(3, 21, 256)
    data = read("data/inverse_burgers")
    smooth = data[np.abs(data[:, 0]) > 0.3]
    between = RegularGridInterpolator((x[0], t[:, 0]), u.T)(smooth[:, :2])
    assert len(data) == 5000 and between == pytest.approx(smooth[:, 2], abs=5e-3)


@pytest.mark.parametrize(("name", "axes", "share"), [("burgers", 2, 0.01), ("lorenz", 1, 0.005)])
def test_noise_is_the_stated_share_of_each_columns_spread(name, axes, share):
    clean, noisy = read(f"data/inverse_{name}"), read(f"data/inverse_{name}_noisy")
    assert np.array_equal(clean[:, :axes], noisy[:, :axes])
    scaled = ((noisy - clean) / clean.std(axis=0))[:, axes:]
    assert scaled.std() == pytest.approx(share, rel=3 / np.sqrt(2 * scaled.size))
