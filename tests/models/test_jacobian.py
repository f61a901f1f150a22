from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from pdec.runtime.adapter import autograd_reader
from pdec.runtime.forms import evaluate_form
from pdec.training import dense
from pdec.training.dual import DualLinearisation
from pdec.training.goals import goals_of
from pdec.training.system import System
from pdec.training.workers import Workers


def noise(*shape):
    return torch.from_numpy(np.random.default_rng(3).normal(size=shape))


def blocks_of(module, count):
    domain, rng = module.layout.domain, np.random.default_rng(0)
    blocks = [goal.block(domain, goal.sample(domain, count, rng), rng) for goal in goals_of(module)]
    return [replace(b, weights=noise(b.goal.form.size, b.placed.count).exp()) for b in blocks]


def by_autograd(module, model, block):
    """The block's residual, and the weights that it can be differentiated by."""
    weights = model.weights.clone().requires_grad_()
    read = autograd_reader(model.with_weights(weights).values, model.layout)
    return (evaluate_form(module, block.placed, read, {}) * block.weights).flatten(), weights


def pull(output, weights):
    return torch.autograd.grad(output, weights, retain_graph=True)[0]


def test_jacobians_agree_with_autograd(build, agree, spec, network):
    module, model = build(spec, **network)
    system = System(module, model, blocks_of(module, 4), Workers())
    for block in system.blocks:
        residual, rows = dense.jacobian(system, model, block)
        expected, weights = by_autograd(module, model, block)
        # A random mixture of the rows shows a wrong entry in any of them, in one reverse pass.
        mixture = noise(block.rows)
        agree(residual, expected)
        agree(rows @ mixture, pull(expected @ mixture, weights))


def test_the_specs_cover_moved_probes_and_systems(build):
    assert any(len(block.placed.sites) > 1 for block in blocks_of(build("tied")[0], 4))
    assert len(build("ring")[1].layout.fields) > 1


def full_jacobian(module, model, blocks):
    parts = [by_autograd(module, model, block) for block in blocks]
    residual = torch.cat([rows for rows, _ in parts]).detach()
    return residual, torch.stack([pull(row, weights) for rows, weights in parts for row in rows])


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("kept_rows", [0, 4, 1000], ids=["streamed", "partly-kept", "kept"])
def test_a_linearisation_acts_as_the_full_jacobian(build, agree, monkeypatch, kept_rows, workers):
    module, model = build("ring")
    blocks = blocks_of(module, 3)
    residual, full = full_jacobian(module, model, blocks)
    step, mixture = noise(full.shape[1]), noise(len(full))
    monkeypatch.setitem(dense._MOST_KEPT, "cpu", kept_rows * len(step))
    with ThreadPoolExecutor(workers) as pool:
        system = System(module, model, blocks, Workers(workers, pool))
        linear = dense.DenseLinearisation(system, model.weights)
        agree(system.residual(model.weights), residual)
        agree(linear.jvp(step), full @ step)
        agree(linear.vjp(mixture), mixture @ full)
    agree(linear.residual, residual)
    agree(linear.gradient, residual @ full)
    agree(linear.gram, full.T @ full)
    agree(linear.gram_times(step), full.T @ (full @ step))
    agree(linear.factor(0.5)(full.T @ (full @ step) + 0.5 * step), step)


@pytest.mark.parametrize("workers", [1, 2])
def test_the_dual_form_gives_the_damped_least_squares_step(build, agree, workers):
    module, model = build("ring")
    blocks = blocks_of(module, 3)
    residual, full = full_jacobian(module, model, blocks)
    step, mixture = noise(full.shape[1]), noise(len(full))
    with ThreadPoolExecutor(workers) as pool:
        system = System(module, model, blocks, Workers(workers, pool))
        linear = DualLinearisation(system, model.weights)
    solve, damped = linear.factor(0.5), full.T @ full + 0.5 * torch.eye(len(step))
    agree(linear.jvp(step), full @ step)
    agree(damped @ solve(linear.gradient), residual @ full)
    agree(damped @ solve(linear.vjp(mixture)), mixture @ full)
    agree(damped @ solve(linear.gram_times(step)), full.T @ (full @ step))


def test_a_gram_matrix_that_is_not_finite_has_no_factor(build):
    module, model = build("tied")
    system = System(module, model, blocks_of(module, 3), Workers())
    assert dense.DenseLinearisation(system, model.weights * torch.nan).factor(1.0) is None
