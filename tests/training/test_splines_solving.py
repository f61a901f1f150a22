"""Whole runs with the default method, against closed forms."""

import numpy as np
import pytest
import torch

from pdec.compiler import compile_spec
from pdec.runtime.loading import load_text
from pdec.settings import Settings
from pdec.training.trainer import train

TOLERANCE = Settings().tol


def everywhere(*coordinates):
    return np.ones_like(coordinates[0], bool)


# Each is a spec, its solution, and where in its box that holds.
CLOSED_FORMS = {
    "disc": (
        """
        space x, y in disc((0, 0), 1)
        field u
        lap(u) = -4
        u = exp(x)*cos(y)  on boundary
        """,
        lambda x, y: 1 - x**2 - y**2 + np.exp(x) * np.cos(y),
        lambda x, y: np.hypot(x, y) < 1,
    ),
    "annulus": (
        """
        region hole = disc((0, 0), 0.3)
        space x, y in disc((0, 0), 1) - hole
        field u
        lap(u) = 0
        u = 1  on hole
        u = 0  on rest
        """,
        lambda x, y: np.log(np.hypot(x, y)) / np.log(0.3),
        lambda x, y: (np.hypot(x, y) > 0.3) & (np.hypot(x, y) < 1),
    ),
    "re-entrant corner": (
        """
        space x, y in box([-1, 1], [-1, 1]) - box([0, 1], [-1, 0])
        field u
        lap(u) = 0
        u = (x^2 + y^2)^(1/3)*sin(2/3*(atan2(-x - y, y - x) + 3*pi/4))  on boundary
        """,
        lambda x, y: np.hypot(x, y) ** (2 / 3) * np.sin(2 / 3 * (np.arctan2(y, x) % (2 * np.pi))),
        lambda x, y: (x < 0) | (y > 0),
    ),
    "slit": (
        """
        space x, y in box([0, 1], [0, 1]) - box([0.499, 0.501], [0, 1])
        field u
        lap(u) = 0
        u = 0      on x = 0
        u = 1      on x = 1
        dn(u) = 0  on rest
        """,
        lambda x, y: 1.0 * (x > 0.5),
        lambda x, y: np.abs(x - 0.5) > 0.001,
    ),
    "boundary layer": (
        """
        space x in [0, 1]
        field u
        0.001*u'' = u'
        u = x  on boundary
        """,
        lambda x: np.exp((x - 1) / 0.001),
        everywhere,
    ),
    "growth": (
        """
        time t in [0, 20]
        field y
        y' = y
        y(0) = 1
        """,
        np.exp,
        everywhere,
    ),
    "logistic": (
        """
        time t in [0, 20]
        field y
        y' = y*(1 - y/5000)
        y(0) = 0.5
        """,
        lambda t: 5000 / (1 + 9999 * np.exp(-t)),
        everywhere,
    ),
    "terminal condition": (
        """
        space x in [0, 1]
        time t in [0, 2]
        field u
        u_t + 0.1*u_xx = 0
        u = sin(pi*x)  at t = 2
        u = 0          on boundary
        """,
        lambda x, t: np.sin(np.pi * x) * np.exp(0.1 * np.pi**2 * (t - 2)),
        everywhere,
    ),
    "steel cantilever": (
        """
        space x in [0, 6]
        field w
        2.1e11*8e-5*w'''' = 5000
        w(0) = 0
        w'(0) = 0
        w''(6) = 0
        w'''(6) = 0
        """,
        lambda x: 5000 * x**2 * (216 - 24 * x + x**2) / (24 * 2.1e11 * 8e-5),
        everywhere,
    ),
}
SOURCE = """
    space x in [0, 1]
    field u, q
    u'' = -q
    u = 0  on boundary
    data "seen.csv"
"""
TWINS = """
    time t in [0, 1]
    field y
    unknown a in [0.1, 10], b in [0.1, 10]
    y' = -(a*y^2 + b*exp(-6*t))/y
    y(0) = 1
    data "seen.csv"
"""


def solved(module):
    return train(module, Settings(threads=1))


def fitted(folder, spec, **columns):
    table = np.column_stack(list(columns.values()))
    np.savetxt(folder / "seen.csv", table, delimiter=",", header=",".join(columns), comments="")
    return solved(load_text(compile_spec(folder / "a.pde", text=spec).code, folder))


def relative_error(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_a_run_converges_to_the_closed_form(compiled, name):
    spec, truth, inside = CLOSED_FORMS[name]
    outcome = solved(compiled(spec))
    lows, highs = zip(*((a.low, a.high) for a in outcome.model.layout.domain.axes), strict=True)
    points = np.random.default_rng(5).uniform(lows, highs, (20_000, len(lows)))
    points = points[inside(*points.T)]
    found = outcome.model.values(torch.from_numpy(points))[:, 0].numpy()
    assert outcome.status == "converged", outcome.advice
    assert relative_error(found, truth(*points.T)) < 3 * TOLERANCE


def test_three_data_do_not_determine_a_field(tmp_path):
    x = np.array([0.25, 0.5, 0.75])
    outcome = fitted(tmp_path, SOURCE, x=x, u=np.sin(np.pi * x))
    assert outcome.status == "stalled"
    assert "`q`" in outcome.advice


def test_terms_that_agree_on_the_data_are_not_told_apart(tmp_path):
    t = np.linspace(0.025, 1, 40)
    outcome = fitted(tmp_path, TWINS, t=t, y=np.exp(-3 * t))
    assert outcome.status == "stalled"
    assert "`a` and `b`" in outcome.advice


@pytest.mark.parametrize("seed", range(3))
def test_a_field_found_from_noisy_data_is_smooth(tmp_path, seed):
    """Through every datum, the second derivative would be wrong by several times its size."""
    x, fine = np.linspace(0.025, 0.975, 39), np.linspace(0, 1, 1001)
    noise = 0.01 * np.random.default_rng(seed).normal(size=len(x))
    outcome = fitted(tmp_path, SOURCE, x=x, u=np.sin(np.pi * x) + noise)
    u, q = outcome.model.values(torch.from_numpy(fine[:, None])).numpy().T
    assert relative_error(u, np.sin(np.pi * fine)) < 0.01
    assert relative_error(q, np.pi**2 * np.sin(np.pi * fine)) < 0.25
