"""Primes, conditions with arguments or at either end of time, and families."""

import numpy as np
import pytest
import torch

from pdec.compiler import compile_spec
from pdec.runtime.adapter import Adapter
from pdec.runtime.loading import load_text
from pdec.settings import Settings
from pdec.training.trainer import train

ODE = "time t in [0, 1]\nfield y\n"
ROD = "space x in [0, 1]\ntime t in [0, 1]\nfield u\n"
FAMILY = ODE + "param w in [1, 2]\ny'' + w^2*y = 0\ny(0) = 1\ny'(0) = 0\nexact y = cos(w*t)"
SPECS = [
    FAMILY,
    ODE + "y' = y\ny(1) = 1\nexact y = exp(t - 1)",
    ODE + "y'' = y\ny' = 1 at t = 0\ny(1) + y'(1) = 2*exp(1)\nexact y = exp(t)",
    ODE + "(t*y)' + y' = 1 + 2*t\ny(0.5) = 0.5\nexact y = t",
    ODE + "param a in [1, 2]\ny' = y\ny(0) = a\nexact y = a*exp(t)",
    "space x in [0, 1]\nfield w\nw'''' = 24\nw(0) = 0\nw'(0) = 0\nw''(1) = 12\nw'''(1) = 24\n"
    "exact w = x^4",
    ROD + "u_tt = u_xx\nu(x, 0) = sin(pi*x)\nu_t(x, 0) = 0\nu(0, t) = 0\nu(1, t) = 0\n"
    "exact u = sin(pi*x)*cos(pi*t)",
    ROD + "u_t + u_xx = 0\nu(x, 1) = sin(pi*x)\nu = 0 on boundary\n"
    "exact u = sin(pi*x)*exp(pi^2*(t - 1))",
    ROD + "param nu in [0.01, 0.1]\nu_t = nu*u_xx\nu(x, 0) = sin(2*pi*x)\nu(0, t) = u(1, t)\n"
    "u_x(0, t) = u_x(1, t)\nexact u = sin(2*pi*x)*exp(-4*pi^2*nu*t)",
]


def load(text):
    return load_text(compile_spec("a.pde", text=text).code, ".")


class Shifted(torch.nn.Module):
    """The exact answer, plus `size` times a function that meets none of the statements."""

    def __init__(self, module, size):
        super().__init__()
        self.module, self.size = module, size

    def forward(self, points):
        layout = self.module.layout
        at = dict(zip(layout.domain.names, points.T, strict=True))
        exact = self.module.evaluate(layout.exact[0][1], at).T
        return exact + self.size * torch.exp(points[:, :1] + points.sum(1, keepdim=True))


@pytest.mark.parametrize("text", SPECS)
def test_each_statement_holds_for_the_answer_and_not_beside_it(text):
    module = load(text)
    for size in (0, 1):
        for rows in Adapter(module, Shifted(module, size), 16).residuals().values():
            assert (rows.abs().max() > 1e-10) == bool(size)


def test_a_family_trains_in_one_run():
    outcome = train(load(FAMILY), Settings(threads=1))
    points = np.random.default_rng(0).uniform([0, 1], [1, 2], (200, 2))
    found = outcome.model.values(torch.tensor(points))[:, 0]
    assert outcome.status == "converged"
    np.testing.assert_allclose(found, np.cos(points.prod(axis=1)), atol=1e-3)
