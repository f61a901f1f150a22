"""Splines against SciPy and autograd, and the lookup of pieces against plain comparisons."""

import itertools
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BSpline, NdBSpline

from pdec.compiler import compile_spec
from pdec.geometry import Axis
from pdec.geometry.predicates import Compare
from pdec.layout import Need
from pdec.models.jets import algebra_for
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.models.pieces import Piece
from pdec.models.spline import Spline
from pdec.models.tape import Tape
from pdec.runtime.loading import load_text

WALL = """
    space x in [0, 1]
    time t in [0, 3]
    field u
    u_t = u_xx
    u = x  at t = 0
    u = x  on boundary
"""
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@st.composite
def uneven_knots(draw):
    degree, periodic = draw(st.integers(1, 8)), draw(st.booleans())
    least = degree + 1 if periodic else 1
    widths = draw(st.lists(st.floats(0.05, 2), min_size=least, max_size=least + 5))
    return Knots(draw(st.floats(-5, 5)) + np.append(0, np.cumsum(widths)), degree, periodic)


def knot_vector(knots):
    breaks, p = knots.breaks, knots.degree
    if not knots.periodic:
        return np.r_[[breaks[0]] * p, breaks, [breaks[-1]] * p]
    period = breaks[-1] - breaks[0]
    return np.r_[breaks[-p - 1 : -1] - period, breaks, breaks[1 : p + 1] + period]


def wrapped(knots):
    return np.arange(knots.cells + knots.degree) % knots.count


def basis(knots, x, order):
    """`[order + 1, n, functions]`."""
    cell, values = knots.locate(torch.tensor(x, dtype=torch.float64), order)
    dense = np.zeros((order + 1, len(x), knots.count))
    for k in range(knots.degree + 1):
        dense[:, np.arange(len(x)), (cell.numpy() + k) % knots.count] += values[:, k].numpy()
    return dense


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * max(abs(expected).max(), 1))


def random_spline(axes, outputs=1, seed=0):
    rng, knots = np.random.default_rng(seed), []
    for k, axis in enumerate(axes):
        inner = np.cumsum(rng.uniform(0.5, 1.5, 7 + k))
        breaks = np.r_[axis.low, axis.low + axis.extent * inner[:-1] / inner[-1], axis.high]
        knots.append(Knots(breaks, 5 + k % 2, axis.periodic))
    coefficients = rng.normal(size=(outputs, *(own.count for own in knots)))
    return Spline(tuple(axes), tuple(knots), torch.from_numpy(coefficients))


def by_scipy(spline, output, points, orders):
    coefficients = spline.coefficients[output].numpy()[np.ix_(*map(wrapped, spline.knots))]
    vectors, degrees = zip(*((knot_vector(k), k.degree) for k in spline.knots), strict=True)
    return NdBSpline(vectors, coefficients, degrees)(points, nu=orders)


def uniform(axes, count):
    lows, highs = zip(*((axis.low, axis.high) for axis in axes), strict=True)
    return np.random.default_rng(1).uniform(lows, highs, (count, len(axes)))


@quick
@given(uneven_knots())
def test_functions_and_all_their_derivatives_are_scipys(knots):
    x = np.r_[knots.breaks, knots.middles, knots.breaks[:-1] + 0.9 * knots.widths]
    truth = BSpline(knot_vector(knots), np.eye(knots.count)[wrapped(knots)], knots.degree)
    for order, found in enumerate(basis(knots, x, knots.degree)):
        assert_close(found, truth(x, order))


@quick
@given(uneven_knots())
def test_the_ends_join_smoothly_or_the_centres_reproduce_a_line(knots):
    if knots.periodic:
        for start, end in basis(knots, knots.breaks[[0, -1]], knots.degree - 1):
            assert_close(start, end)
    else:
        assert_close(basis(knots, knots.middles, 0)[0] @ knots.centres, knots.middles)


def test_functions_keep_their_values_past_the_ends():
    knots = Knots(np.array([0.0, 0.3, 1.0]), 3)
    assert_close(basis(knots, [-2.0, 7.0], 0)[0], np.eye(5)[[0, -1]])


AXES = (Axis("x", "space", -1, 2, True), Axis("y", "space", 0.5, 2), Axis("t", "time", 0, 4))


def up_to_fourth(axes):
    return algebra_for(o for o in itertools.product(range(5), repeat=axes) if sum(o) <= 4)


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_jets_are_scipys_to_fourth_order(axes):
    spline, algebra = random_spline(AXES[:axes], 2), up_to_fourth(axes)
    points = uniform(spline.axes, 20)
    jets = spline.jets(spline.locate(torch.from_numpy(points), algebra), Tape(algebra))
    for output, (k, orders) in itertools.product(range(2), enumerate(algebra.streams)):
        assert_close(jets[output, k].numpy(), by_scipy(spline, output, points, orders))


def test_autograd_through_the_values_gives_the_jets(agree):
    spline, algebra, plain = random_spline(AXES[:2]), up_to_fourth(2), algebra_for([(0, 0)])
    points = torch.from_numpy(uniform(spline.axes, 20)).requires_grad_()
    jets = spline.jets(spline.locate(points.detach(), algebra), Tape(algebra))
    values = spline.jets(spline.locate(points, plain), Tape(plain))[0, 0]
    for k, (along_x, along_y) in enumerate(algebra.streams):
        derivative = values
        for column in [0] * along_x + [1] * along_y:
            (gradient,) = torch.autograd.grad(derivative.sum(), points, create_graph=True)
            derivative = gradient[:, column]
        agree(jets[0, k], derivative)


@cache
def wall():
    """Three windows in each of two materials, listed out of order."""
    layout = load_text(compile_spec("wall.pde", text=WALL).code).layout
    layout = replace(layout, jumps=(Compare("x", ">", 0.4),))
    spans, x = [(1.0, 1.25), (0.0, 1.0), (1.25, 3.0)], layout.domain.axes[0]
    pieces = [
        Piece(random_spline((x, Axis("t", "time", *span)), seed=k), ("u",), (k,), (1 + k,), (side,))
        for k, (span, side) in enumerate(itertools.product(spans, (True, False)))
    ]
    return Model(layout, tuple(pieces), (1.0,))


@pytest.mark.parametrize("count", [1, 50, 10_000])
def test_each_point_is_read_from_its_own_window_and_material(count):
    model = wall()
    points = uniform(model.layout.domain.axes, count)
    points[1:9] = np.array(list(itertools.product([0.1, 0.9], [0, 1, 1.25, 3])))[: count - 1]
    needs = [Need("u", "u", orders) for orders in [(0, 0), (2, 1)]]
    (x, t), expected = points.T, np.full((2, count), np.nan)
    for piece in model.pieces:
        window = piece.basis.axes[1]
        own = (window.low <= t) & ((t < window.high) | (window.high == 3))
        own &= (x > 0.4) == piece.material[0]
        for k, need in enumerate(needs):
            expected[k, own] = piece.sizes[0] * by_scipy(piece.basis, 0, points[own], need.orders)
        expected[0, own] += piece.offsets[0]
    found = model.derivatives(needs, torch.from_numpy(points)).numpy()
    for row, truth in zip(found, expected, strict=True):
        assert_close(row, truth)


def test_a_restored_model_gives_the_same_values():
    model = wall()
    structure, arrays = model.state()
    restored = Model.restore(model.layout, json.loads(json.dumps(structure)), arrays)
    points = torch.from_numpy(uniform(model.layout.domain.axes, 200))
    assert torch.equal(restored.values(points), model.values(points))


def test_a_restored_spline_stays_periodic():
    piece = Piece(random_spline(AXES, 2), ("u", "v"), (0.0, 1.0), (2.0, 3.0))
    restored = Piece.restore(json.loads(json.dumps(piece.entry())), piece.basis.arrays).basis
    points, plain = uniform(AXES, 20), algebra_for([(0, 0, 0)])
    jets = restored.jets(restored.locate(torch.from_numpy(points), plain), Tape(plain))
    assert_close(jets[1, 0].numpy(), by_scipy(piece.basis, 1, points, (0, 0, 0)))
