"""Large networks, and where they are trained."""

import numpy as np
import pytest
import torch

from pdec.settings import Settings
from pdec.training import budget, networks
from pdec.training.devices import choose_device
from pdec.training.trainer import train

GROWTH = """
time t in [0, 1]
field y
y' = y^2
y(0) = 0.5
"""


def test_a_network_too_large_for_a_gram_matrix_converges(compiled):
    outcome = train(compiled(GROWTH), Settings(layers=(120, 120), points=64, tol=1e-5, threads=1))
    assert len(outcome.model.weights) > 15_000
    assert outcome.status == "converged"
    t = torch.linspace(0, 1, 50, dtype=torch.float64)[:, None]
    np.testing.assert_allclose(outcome.model.values(t), 1 / (2 - t), atol=1e-5)


def test_a_network_takes_more_rows_when_progress_slows(compiled, monkeypatch):
    monkeypatch.setattr(networks, "FIRST_ROWS", 256)
    settings = Settings(layers=(12, 12), embedding="none", tol=0, steps=150, threads=1)
    rows = [line.rows for line in train(compiled(GROWTH), settings).history]
    assert rows[0] < 300 and rows[-1] > 500 and rows == sorted(rows)


@pytest.mark.parametrize(
    ("gpus", "name", "weights", "chosen"),
    [(1, "auto", 15_000, "cuda"), (1, "auto", 500, "cpu"), (0, "auto", 15_000, "cpu"),
     (1, "cpu", 15_000, "cpu"), (1, "cuda", 500, "cuda")],
)  # fmt: skip
def test_a_gpu_is_the_default_for_large_networks(monkeypatch, gpus, name, weights, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (40e9, 80e9))
    assert choose_device(name, weights).type == chosen
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (2e9, 80e9))
    assert choose_device("auto", weights).type == "cpu"


@pytest.mark.parametrize("others", [200, 5000, 11_000])
def test_rows_never_grow_past_what_a_step_can_hold(others):
    weights, rows = torch.empty(20_000), budget.FIRST_ROWS
    while more := budget.more_rows(rows, weights, lambda own: own + others):
        rows = more
    assert 8 * len(weights) * (rows + others) <= 2e9
    assert (rows > 4000) == (others == 200)
