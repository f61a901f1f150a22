"""Sums of derivatives carried as one stream, against autograd, which takes each alone."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.compiler import compile_spec
from pdec.runtime.adapter import autograd_reader
from pdec.runtime.forms import evaluate_form
from pdec.runtime.loading import load_text
from pdec.training.dense import jacobian
from pdec.training.goals import goals_of
from pdec.training.gradient import loss_and_gradient
from pdec.training.system import System
from pdec.training.workers import Workers

HEAD = "const k = 0.5\nspace x in [0, 1], y in [0, 2]\ntime t in [0, 1]\nfield u\n"
CONDITIONS = "\nu = 0 on boundary\nu = 0 at t = 0"
NETWORKS = [
    {"embedding": "none", "activation": "tanh"},
    {"embedding": "sinusoidal", "activation": "sin"},
    {"embedding": "rbf-p", "polynomials": 3},
]


def module_of(equation):
    return load_text(compile_spec("sum.pde", text=HEAD + equation + CONDITIONS).code)


def check(module, model, goal, agree):
    """Returns how many streams the goal took."""
    domain, rng = module.layout.domain, np.random.default_rng(0)
    block = goal.block(domain, goal.sample(domain, 5, rng), rng)
    system, (site,) = System(module, model, [block], Workers()), block.placed.sites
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
    return len(system.shares(site)[0].algebra.streams)


@pytest.mark.parametrize(
    ("equation", "summed"),
    [
        ("u_t = k*lap(u)", {"u_t", "u_xx", "u_yy"}),
        ("u_t + u*u_x = u_xx + k^2*u_yy + u_xy/3", {"u_t", "u_xx", "u_yy", "u_xy"}),
        ("x*(u_t - k*lap(u)) = exp(k*lap(u) - u_t)", {"u_t", "u_xx", "u_yy"}),
        ("u_t = div((1 + u^2)*grad(u))", {"u_xx", "u_yy"}),
        ("u_t = lap(u) + tanh(lap(u))", {"u_xx", "u_yy"}),
        ("u_t = lap(u) + u_yy^3", {"u_t", "u_xx"}),
        ("u_t = lap(u) + x*u_xx", {"u_t", "u_yy"}),
        ("u_t = lap(u) + max(u_yy, 0)", {"u_t", "u_xx"}),
        ("u_t = lap(u) + u_xx*u_yy/100", set()),
        ("u_t = lap(u) + tanh(u_xx + k*u_yy)", set()),
        ("u_t = (1 + x)*u_xx + (1 + y)*u_yy", set()),
    ],
)
def test_only_derivatives_in_one_constant_ratio_are_summed(build, agree, equation, summed):
    module = module_of(equation)
    goal = goals_of(module)[0]
    (probe,) = goal.form.probes
    assert {need.name for need in probe.needs if need.orders in dict(probe.summed)} == summed
    check(module, build(module, **NETWORKS[0])[1], goal, agree)


@pytest.mark.parametrize(("k", "streams"), [(3.0, 4), (1e-9, 4), (-2.0, 4), (0.0, 6)])
def test_the_weights_follow_a_constant_that_is_changed_after_compiling(build, agree, k, streams):
    module = module_of("u_t = k*lap(u)")
    _, model = build(module, **NETWORKS[0])
    module.k = k
    assert check(module, model, goals_of(module)[0], agree) == streams


def test_a_subclass_may_weigh_the_derivatives_otherwise(build, agree):
    class Slower(type(module_of("u_t = k*lap(u)"))):
        def equation(self, at):
            return (5 * at["u_t"] - at["u_xx"] - 2 * at["u_yy"],)

    module, model = build(Slower(), **NETWORKS[0])
    assert check(module, model, goals_of(module)[0], agree) == 6


@pytest.mark.parametrize("options", NETWORKS, ids=lambda options: options["embedding"])
@pytest.mark.parametrize(("name", "streams"), [("hypercube", [8, 7]), ("plate", [11])])
def test_systems_and_high_orders(build, agree, options, name, streams):
    module, model = build(name, **options)
    goals = goals_of(module)[: len(streams)]
    assert [check(module, model, goal, agree) for goal in goals] == streams


FACTORS = st.sampled_from(["2", "k", "1/k", "x", "u", "k*x", "(k + x)", "sin(k)", "u_x"])
TERMS = st.recursive(
    st.sampled_from(["u_xx", "u_yy", "u_xy", "u_x", "u", "lap(u)", "(u_xx + k*u_yy)"]),
    lambda inner: (
        st.builds("({} + {})".format, inner, inner)
        | st.builds("{}*{}".format, FACTORS, inner)
        | st.builds("{}*{}".format, inner, inner)
        | st.builds("sin({})".format, inner)
    ),
    max_leaves=5,
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(term=TERMS, options=st.sampled_from(NETWORKS))
def test_no_formula_is_summed_wrongly(build, agree, term, options):
    module = module_of(f"u_t = lap(u) + ({term})/1000")
    check(module, build(module, **options)[1], goals_of(module)[0], agree)
