import pytest
import torch

from pdec.settings import Settings
from pdec.training.trainer import train

OSCILLATOR = """
    time t in [0, 2]
    field y
    y'' + 4*y = 0
    y(0) = 1
    y'(0) = 0
"""
# A copper wire in SI units, which its current warms by 1.25 K.
WIRE = """
    space x in [0, 0.002]
    field T
    -400*T'' = 1e9
    T = 293.15  on boundary
"""


def trained(module, **options):
    return train(module, Settings(layers=(6, 6), features=6, threads=1, device="cpu", **options))


def relative_error(found, truth):
    return float((found - truth).norm() / truth.norm())


@pytest.mark.parametrize("embedding", ["rbf-p", "sinusoidal"])
def test_an_oscillator_is_solved_to_the_tolerance(compiled, embedding):
    outcome = trained(compiled(OSCILLATOR), embedding=embedding, tol=1e-4, steps=300)
    t = torch.linspace(0, 2, 101, dtype=torch.float64)[:, None]
    assert outcome.status == "converged"
    assert relative_error(outcome.model.values(t), torch.cos(2 * t)) < 1e-4


def test_a_small_rise_on_a_large_offset_is_solved_in_si_units(compiled):
    outcome = trained(compiled(WIRE), embedding="rbf-p", tol=1e-4, steps=300)
    x = torch.linspace(0, 0.002, 101, dtype=torch.float64)[:, None]
    assert outcome.status == "converged"
    assert relative_error(outcome.model.values(x) - 293.15, 1e9 / 800 * x * (0.002 - x)) < 1e-4


def test_the_seed_alone_decides_the_weights(compiled):
    module = compiled(OSCILLATOR)
    first, again, other = (
        trained(module, embedding="sinusoidal", tol=0, steps=6, seed=seed) for seed in (1, 1, 2)
    )
    assert (first.status, first.steps) == ("limit", 6)
    assert torch.equal(first.model.weights, again.model.weights)
    assert not torch.equal(first.model.weights, other.model.weights)


def test_the_last_steps_before_a_limit_are_kept(compiled):
    module = compiled(OSCILLATOR)
    none, few = (trained(module, embedding="sinusoidal", tol=0, steps=steps) for steps in (0, 4))
    assert not torch.equal(few.model.weights, none.model.weights)
