import numpy as np
import pytest
import torch

from pdec.settings import EMBEDDINGS, KERNELS, Settings, with_preset
from pdec.training.trainer import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

DIFFUSION = """
space x in [0, 1]
time t in [0, 0.2]
field u
u_t = u_xx
u = sin(pi*x)  at t = 0
u = 0  on boundary
"""
# u = x^2 and k = 2.
INVERSE = """
space x in [0, 1]
field u
unknown k = 1
u_xx = k
u = x  on boundary
u_x = 0  at x = 0
"""
PIECEWISE = """
space x in [0, 1]
field u
u_xx = (1 if x < 0.5 else 2*x)
u = 0  on boundary
"""
SMALL = {"embedding": "rbf-p", "features": 8, "layers": (8,), "points": 256, "tol": 0}


def assert_same_on_both_devices(module, **chosen):
    cpu, cuda = (
        train(module, with_preset({**SMALL, **chosen, "device": device}))
        for device in ("cpu", "cuda")
    )
    assert cuda.model.device.type == "cpu"
    assert cuda.steps == cpu.steps == chosen["steps"]
    assert [line.loss for line in cuda.history] == pytest.approx(
        [line.loss for line in cpu.history], rel=1e-5
    )
    assert cuda.model.weights.numpy() == pytest.approx(cpu.model.weights.numpy(), abs=1e-5)


@pytest.mark.parametrize("embedding", EMBEDDINGS[1:])
def test_each_embedding_takes_the_steps_that_it_takes_on_the_cpu(compiled, embedding):
    assert_same_on_both_devices(compiled(DIFFUSION), embedding=embedding, steps=3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_takes_the_steps_that_it_takes_on_the_cpu(compiled, kernel):
    assert_same_on_both_devices(compiled(DIFFUSION), kernel=kernel, optimizer="adam", steps=3)


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("spec", [DIFFUSION, INVERSE, PIECEWISE], ids=["plain", "inverse", "if"])
def test_adam_and_lbfgs_take_the_steps_that_they_take_on_the_cpu(compiled, spec, preset):
    assert_same_on_both_devices(compiled(spec), optimizer="adam+lbfgs", preset=preset, steps=14)


@pytest.mark.parametrize(("optimizer", "steps"), [("lm", 40), ("adam+lbfgs", 500)])
def test_a_field_and_an_unknown_are_found(compiled, optimizer, steps):
    settings = Settings(**SMALL, optimizer=optimizer, steps=steps, device="cuda")
    outcome, x = train(compiled(INVERSE), settings), np.linspace(0, 1, 11)[:, None]
    assert outcome.unknowns["k"]["value"] == pytest.approx(2, rel=1e-2)
    assert outcome.model.values(torch.from_numpy(x)).numpy() == pytest.approx(x**2, abs=1e-2)
