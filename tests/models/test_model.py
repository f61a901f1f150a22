import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from pdec.layout import Need
from pdec.models.model import Model
from pdec.runtime.adapter import autograd_reader
from pdec.runtime.forms import Site


def needs_up_to(model, order):
    every = product(range(order + 1), repeat=len(model.layout.domain.axes))
    return tuple(
        Need(f"{field.name}{orders}", field.name, orders)
        for orders in every
        for field in model.layout.fields
        if sum(orders) <= order
    )


@pytest.mark.parametrize("name", ["plate", "ring"])
def test_jets_agree_with_autograd_up_to_fourth_order(build, points_in, agree, name, network):
    _, model = build(name, **network)
    site = Site(needs_up_to(model, 4), points_in(model))
    expected = autograd_reader(model.values, model.layout)(site)
    for found, truth in zip(model.derivatives(site.needs, site.points), expected, strict=True):
        agree(found, truth)


def test_a_derivative_is_the_same_when_asked_for_alone(build, points_in, agree):
    _, model = build("ring")
    needs, points = needs_up_to(model, 4), points_in(model)
    for need, together in zip(needs, model.derivatives(needs, points), strict=True):
        agree(model.derivatives([need], points)[0], together)


def test_a_value_does_not_depend_on_the_other_points(build, points_in, agree, network):
    _, model = build("ring", **network)
    points = points_in(model, 9000)
    agree(model.values(points[-1:]), model.values(points)[-1:])


def test_periodic_sides_match_in_every_derivative(build, points_in, agree, network):
    _, model = build("ring", **network)
    left, right, needs = points_in(model), points_in(model), needs_up_to(model, 3)
    left[:, 0], right[:, 0] = 1.0, 4.0
    agree(model.derivatives(needs, left), model.derivatives(needs, right))


def test_widening_keeps_the_function(build, points_in, agree, network):
    _, model = build("ring", **{**network, "layers": (4, 3)})
    (piece,) = model.pieces
    basis = piece.basis.widened((6, 5), np.random.default_rng(2))
    wider = replace(model, pieces=(replace(piece, basis=basis),))
    needs, points = needs_up_to(model, 2), points_in(model)
    assert basis.layers == (6, 5)
    agree(
        wider.with_weights(wider.weights).derivatives(needs, points),
        model.derivatives(needs, points),
    )


def test_a_restored_model_is_the_same_in_any_order_of_arrays(build, points_in, network):
    _, model = build("ring", **network)
    structure, arrays = model.state()
    backwards = dict(reversed(arrays.items()))
    restored = Model.restore(model.layout, json.loads(json.dumps(structure)), backwards)
    needs, points = needs_up_to(model, 2), points_in(model)
    assert torch.equal(restored.weights, model.weights)
    assert torch.equal(restored.derivatives(needs, points), model.derivatives(needs, points))
