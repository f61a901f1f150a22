"""A shock moves at the speed that its flux gives, in any units, and the estimate owns its error."""

import numpy as np
import pytest
import torch

from pdec.settings import Settings
from pdec.training.trainer import train

BURGERS = """\
space x in [0, {length}]
time t in [0, {span}]
field u
const top = {length}/{span}/2
{factor}*(u_t + u*u_x) = 0
u = (top if x < 0.35*{length} else 0) at t = 0
u = top on x = 0
"""


@pytest.mark.parametrize("length, span, factor", [(2, 1, 1), (2000, 1e-3, 1e9)])
def test_a_shock_moves_at_the_mean_of_the_two_speeds(compiled, length, span, factor):
    module = compiled(BURGERS.format(length=length, span=span, factor=factor))
    outcome = train(module, Settings(tol=0.5, steps=300, threads=1))
    x, t = np.meshgrid((np.arange(1000) + 0.5) / 1000, np.linspace(0, 1, 21))
    points = torch.from_numpy(np.stack([x.ravel() * length, t.ravel() * span], axis=1))
    found = outcome.model.values(points).numpy().reshape(x.shape) / (length / span / 2)
    truth = x < 0.35 + t / 4
    assert outcome.status == "converged"
    assert np.sqrt(np.mean((found - truth) ** 2)) / truth.std() < min(outcome.error_estimate, 0.1)
    assert x[-1, np.argmax(found[-1] < 0.5)] == pytest.approx(0.6, abs=0.003)
