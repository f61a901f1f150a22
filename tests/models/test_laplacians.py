"""Collapsed Laplacians, against autograd, which takes every second derivative alone."""

import numpy as np
import pytest
import torch

from pdec.compiler import compile_spec
from pdec.runtime.adapter import autograd_reader
from pdec.runtime.forms import evaluate_form
from pdec.runtime.loading import load_text
from pdec.training.dense import jacobian
from pdec.training.goals import goals_of
from pdec.training.gradient import loss_and_gradient
from pdec.training.system import System
from pdec.training.workers import Workers

FIRST_FOUR = ("x1", "x2", "x3", "x4")
ALL = (*FIRST_FOUR, "x5")


@pytest.mark.parametrize(
    ("equation", "summed"),
    [
        ("lap(u) = 1", ALL),
        ("k*x1*lap(u) + u_x1 = exp(lap(u))", ALL),
        ("div((1 + u^2)*grad(u)) = 1", ALL),
        ("lap(u) + k*u_x5x5 = 1", FIRST_FOUR),
        ("lap(u) + u_x5x5^2 = 1", FIRST_FOUR),
        ("lap(u) + u*max(u_x5x5, 0) = 1", FIRST_FOUR),
        ("lap(lap(u)) + lap(u) = 1\ndn(u) = 0 on boundary", ()),
        ("lap(u) + u_x4x5 = 1", ()),
        ("lap(u) + u_x4x4*u_x5x5 = 1", ()),
        ("lap(u) + x1*u_x1x1 + x2*u_x2x2 = 1", ()),
    ],
)
def test_only_a_plain_sum_is_collapsed(equation, summed):
    # `k` is one, but may be changed after compiling.
    text = f"const k = 1\nspace x[1..5] in [0, 1]\nfield u\n{equation}\nu = 0 on boundary"
    layout = load_text(compile_spec("cube.pde", text=text).code).layout
    assert layout.terms[0].form.probes[0].summed == summed


@pytest.mark.parametrize(
    "options",
    [
        {"embedding": "none", "activation": "tanh"},
        {"embedding": "sinusoidal", "activation": "sin"},
        {"embedding": "rbf-p", "polynomials": 3},
    ],
    ids=lambda options: options["embedding"],
)
def test_residuals_and_their_derivatives_agree_with_autograd(build, agree, options):
    module, model = build("hypercube", **options)
    domain, rng = module.layout.domain, np.random.default_rng(0)
    for goal in goals_of(module)[:2]:
        block = goal.block(domain, goal.sample(domain, 5, rng), rng)
        system, (site,) = System(module, model, [block], Workers()), block.placed.sites
        assert site.summed == FIRST_FOUR
        (share,) = system.shares(site)
        assert sum(2 in orders[:4] for orders in share.algebra.streams) == 1

        weights = model.weights.clone().requires_grad_()
        read = autograd_reader(model.with_weights(weights).values, model.layout)
        (expected,) = evaluate_form(module, block.placed, read, {})
        (pull,) = torch.autograd.grad(expected.square().sum(), weights)
        residual, rows = jacobian(system, model, block)
        agree(residual, expected)
        agree(system.residual(model.weights), expected)
        agree(2 * rows @ residual, pull)
        agree(loss_and_gradient(system, model.weights)[1], pull)
        agree(model.derivatives(site.needs, site.points), torch.stack(list(read(site))))
