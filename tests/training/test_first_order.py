from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from pdec.settings import Settings, with_preset
from pdec.training import strategy
from pdec.training.design import first_model
from pdec.training.gradient import loss_and_gradient
from pdec.training.optimisers import Lbfgs
from pdec.training.points import Collocation
from pdec.training.preset import PaperCollocation, unscaled
from pdec.training.run import Run
from pdec.training.tangent_kernel import spectra
from pdec.training.trainer import train
from pdec.training.workers import Workers

DECAY = """
    time t in [0, 1]
    field y
    y' = -y
    y(0) = 1
"""
HEAT = """
    space x in [0, 1]
    time t in [0, 1]
    field u
    u_t = u_xx + 2
    u = 3  at t = 0
    u = 3 + t  on boundary
"""
COUPLED = """
    space x in [0, 1]
    space y in [0, 2]
    field u, v
    grad(u) + u*grad(v) = grad(lap(v))
    u = x  on boundary
    v = y  on boundary
"""
INVERSE = """
    time t in [0, 1]
    field y
    unknown k = 0.5
    y' = -k*y
    y(0) = 1
    y(1) = exp(-2)
"""


def trained(module, on_progress=None, **options):
    small = {"layers": (6,), "features": 6, "points": 64, "threads": 1, "device": "cpu"}
    return train(module, with_preset(small | options), on_progress)


def posed(module, kind=Collocation, **options):
    settings, rng = Settings(layers=(4, 3), features=4, **options), np.random.default_rng(0)
    scales, blocks = strategy.surveyed(module)
    run = Run(module, settings, Workers(), torch.device("cpu"), rng)
    return kind(run, scales, blocks), first_model(scales, blocks, settings, rng)


@pytest.mark.parametrize("embedding", ["none", "fourier", "sinusoidal", "rbf-p", "rbf-compact"])
@pytest.mark.parametrize("spec", [HEAT, COUPLED, INVERSE], ids=["heat", "coupled", "inverse"])
def test_the_gradient_matches_finite_differences(compiled, spec, embedding):
    collocation, model = posed(compiled(spec), embedding=embedding)
    system, weights = collocation.system(model, collocation.even(20)), model.weights
    loss, gradient = loss_and_gradient(system, weights)
    assert float(loss) == pytest.approx(float(system.residual(weights).square().sum()))
    random = torch.from_numpy(np.random.default_rng(1).normal(size=(2, len(weights))))
    for way in (*random, torch.eye(len(weights), dtype=torch.float64)[-1]):
        up, down = (system.residual(weights + h * way).square().sum() for h in (1e-6, -1e-6))
        assert float(gradient @ way) == pytest.approx(float(up - down) / 2e-6, rel=1e-5, abs=1e-8)


def test_lbfgs_goes_on_at_tiny_losses_without_evaluating_twice():
    stiffness, seen = 1e-20 * torch.logspace(0, 3, 8, dtype=torch.float64), []

    def objective(w):
        seen.append(tuple(w.tolist()))
        return stiffness @ w**2, 2 * stiffness * w

    lbfgs = Lbfgs(objective, torch.ones(8, dtype=torch.float64))
    for _ in range(50):
        lbfgs.step()
    assert lbfgs.weights.abs().max() < 1e-6
    assert len(seen) < 80


def test_lbfgs_backs_away_from_where_the_loss_is_undefined():
    lbfgs = Lbfgs(
        lambda w: ((w - 0.01 * w.log()).sum(), 1 - 0.01 / w), torch.tensor([0.5]).double()
    )
    for _ in range(30):
        lbfgs.step()
    assert float(lbfgs.weights) == pytest.approx(0.01, rel=1e-5)


@pytest.mark.parametrize(("optimizer", "tol"), [("adam", 0.1), ("lbfgs", 1e-3)])
def test_a_decay_is_solved_to_the_tolerance(compiled, optimizer, tol):
    outcome = trained(compiled(DECAY), optimizer=optimizer, tol=tol, steps=3000)
    t = torch.linspace(0, 1, 101, dtype=torch.float64)[:, None]
    assert outcome.status == "converged"
    assert (outcome.model.values(t) - (-t).exp()).square().mean().sqrt() < tol * (-t).exp().std()


def test_an_unknown_is_found(compiled):
    outcome = trained(compiled(INVERSE), optimizer="lbfgs", tol=0, steps=400)
    assert outcome.unknowns["k"]["value"] == pytest.approx(2, rel=1e-2)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_both_phases_share_the_steps(compiled, preset):
    outcome = trained(compiled(DECAY), optimizer="adam+lbfgs", preset=preset, tol=0, steps=14)
    assert [(line.stage, line.step) for line in outcome.history] == [("adam", 8), ("lbfgs", 14)]


def test_both_phases_share_the_time(compiled, monkeypatch):
    monkeypatch.setattr(Run, "seconds", property(lambda run: float(run.steps)))
    outcome = trained(compiled(DECAY), preset="paper", time=13.5)
    # A fourteenth step would end after the limit.
    assert [(line.stage, line.step) for line in outcome.history] == [("adam", 8), ("lbfgs", 13)]


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_ctrl_c_within_a_step_keeps_the_steps_before_it(compiled, monkeypatch, optimizer):
    module, calls = compiled(DECAY), Counter()
    untrained = trained(module, optimizer=optimizer, steps=0)

    def interrupted(*arguments):
        calls["gradient"] += 1
        if calls["gradient"] == 20:
            raise KeyboardInterrupt
        return loss_and_gradient(*arguments)

    monkeypatch.setattr("pdec.training.first_order.loss_and_gradient", interrupted)
    outcome = trained(module, optimizer=optimizer)
    assert outcome.status == "interrupted"
    assert not torch.equal(outcome.model.weights, untrained.model.weights)


def test_the_preset_runs_to_its_end_unless_told_otherwise():
    paper = with_preset({"preset": "paper"})
    assert (paper.optimizer, paper.steps, paper.tol) == ("adam+lbfgs", 35_000, 0)
    assert (paper.embedding, paper.points) == ("rbf-p", 10_000) and paper.time > 1e6
    assert with_preset({"preset": "paper", "optimizer": "adam"}).steps == 20_000
    told = {"preset": "paper", "time": 300.0, "tol": 1e-4, "embedding": "rbf", "points": 5}
    assert with_preset(told) == Settings(**told, optimizer="adam+lbfgs", steps=35_000)


def test_the_preset_has_the_papers_points_and_loss(compiled):
    collocation, model = posed(compiled(HEAT), PaperCollocation)
    samples = collocation.adapted([], 500)
    assert [len(sample.points) for sample in samples.values()] == [500, 1000, 2000]
    assert collocation.adapted([], 500) == samples
    loss, _ = loss_and_gradient(collocation.system(unscaled(model), samples), 0 * model.weights)
    # With u = 0, the mean squares are 2^2, 3^2 and that of 3 + t.
    assert float(loss) == pytest.approx(4 + 100 * 9 + 100 * 37 / 3, rel=1e-3)


@pytest.mark.parametrize("kind", [Collocation, PaperCollocation])
def test_uneven_points_have_fewer_values_of_the_last_coordinate(compiled, kind):
    collocation, model = posed(compiled(HEAT), kind, sampling="uneven")
    samples = collocation.adapted(collocation.pools(model, 256), 256)
    inside, initial, _ = (sample.points for sample in samples.values())
    across, last = (len(np.unique(column)) for column in inside.T)
    # A grid of 256 points that is twice as coarse along one axis is 22.6 by 11.3.
    assert across > 240 and last == 12
    assert not initial[:, 1].any()


def test_the_tangent_kernel_of_a_straight_line(compiled):
    module = compiled(DECAY)
    scales, blocks = strategy.surveyed(module)
    bare = Settings(layers=(), embedding="none")
    line = first_model(scales, blocks, bare, np.random.default_rng(0))
    equation, start = (s.eigenvalues for s in spectra(module, unscaled(line)))
    # With y = a + b z and z = 2t - 1, the residuals are a + b (2 + z) and a - b - 1.
    assert equation == pytest.approx(np.linalg.eigvalsh([[1, 2], [2, 13 / 3]])[::-1], rel=2e-2)
    assert start == pytest.approx([2])


def test_the_tangent_kernel_of_splines_is_that_of_their_values(compiled):
    module = compiled(DECAY)
    model = train(module, Settings(threads=1)).model
    _, start = (s.eigenvalues for s in spectra(module, model))
    # Only the first B-spline reaches t = 0, where it is one.
    assert start == pytest.approx([model.pieces[0].sizes[0] ** 2])


def test_a_network_is_not_confirmed_by_a_witness_that_had_no_time(compiled, monkeypatch):
    witness = strategy._witness
    monkeypatch.setattr(
        strategy, "_witness", lambda run, *rest: witness(replace(run, started=-1e9), *rest)
    )
    assert trained(compiled(DECAY), tol=0.1, steps=30).status != "converged"
    monkeypatch.undo()
    assert trained(compiled(DECAY), tol=0.1, steps=30).status == "converged"
