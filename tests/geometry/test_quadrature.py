from math import e, pi, sqrt

import numpy as np
import pytest
from scipy.special import ellipe, i1

from pdec.geometry import (
    Axis,
    Box,
    Combined,
    Compare,
    Cylinder,
    Domain,
    Ellipsoid,
    Inside,
    Place,
    Polygon,
)
from pdec.geometry.extent import filled
from pdec.geometry.quadrature import even_breaks, on_intervals, quadrature

WHOLE, EDGE = Place(), Place(boundary=True)
SQUARE = Domain((Axis("x", "space", -1.0, 1.0), Axis("y", "space", -1.0, 1.0)))
CUBE = Domain((*SQUARE.axes, Axis("z", "space", -1.0, 1.0)))
SQUARES = ("add", ("pow", "x", 2.0), ("pow", "y", 2.0))


def ball(radius, *centre):
    return Ellipsoid(centre, (radius,) * len(centre))


def shaped(region, dimension=2):
    return filled("xyz"[:dimension], region)


def rule(domain, place):
    return quadrature(domain, place, even_breaks(domain))


DISC, BALL = shaped(ball(1.0, 0.0, 0.0)), shaped(ball(1.0, 0.0, 0.0, 0.0), 3)
OVAL = shaped(Ellipsoid((0.3, 0.1), (2.0, 0.2)))
LENS = shaped(Combined("&", (ball(1.0, 0.0, 0.0), ball(1.0, 0.6, 0.8))))
ROD = shaped(Cylinder((0.0, 0.0, 0.0), (1.0, 2.0, 2.0), 0.5), 3)
TRIANGLE = shaped(Polygon(((0.0, 0.0), (3.0, 0.0), (0.0, 4.0))))


@pytest.mark.parametrize(
    ("domain", "place", "size"),
    [
        (DISC, WHOLE, pi),
        (DISC, EDGE, 2 * pi),
        (DISC, Place(True, Compare("x", ">", 0.5)), 2 * pi / 3),
        (DISC, Place(fixed=(("x", 0.6),)), 1.6),
        (OVAL, WHOLE, 0.4 * pi),
        (OVAL, EDGE, 8 * ellipe(0.99)),
        (LENS, WHOLE, 2 * pi / 3 - sqrt(3) / 2),
        (TRIANGLE, WHOLE, 6),
        (TRIANGLE, EDGE, 12),
        (SQUARE, Place(where=Compare(SQUARES, "<", 0.25)), pi / 4),
        (SQUARE, Place(where=Compare(SQUARES, ">", 0.3)), 4 - 0.3 * pi),
        (
            SQUARE,
            Place(where=Compare("y", "<", ("mul", 0.5, ("exp", ("add", "x", -1.0))))),
            2.5 - e**-2 / 2,
        ),
        (SQUARE, Place(where=Inside(ball(0.01, 0.31, 0.4))), 1e-4 * pi),
        (BALL, WHOLE, 4 * pi / 3),
        (BALL, EDGE, 4 * pi),
        (BALL, Place(True, Compare("x", ">", 0.3)), 1.4 * pi),
        (ROD, WHOLE, 0.75 * pi),
        (ROD, EDGE, 3.5 * pi),
        (CUBE, Place(where=Compare(SQUARES, "<", 0.5)), pi),
    ],
)
def test_measures(domain, place, size):
    weights = rule(domain, place).weights
    assert weights.min() > 0
    assert weights.sum() == pytest.approx(size, rel=1e-9 if len(domain.axes) == 2 else 1e-5)


def test_a_smooth_integrand_takes_few_nodes():
    found = rule(DISC, WHOLE)
    assert found.weights @ np.exp(found.points[:, 0]) == pytest.approx(2 * pi * i1(1), rel=1e-9)
    assert len(found.weights) < 50 * 8**2


def test_an_integrand_may_jump_at_breaks():
    for place, size in (WHOLE, pi / 3 - sqrt(3) / 4), (EDGE, 2 * pi / 3):
        found = rule(DISC, place)
        assert found.weights @ (found.points > 0.5) == pytest.approx([size, size], rel=1e-9)


def test_time_stands_at_its_start():
    domain = Domain((*DISC.axes, Axis("t", "time", 2.0, 3.0)), DISC.region)
    for place, size in (WHOLE, pi), (EDGE, 2 * pi):
        found = rule(domain, place)
        assert found.weights @ found.points[:, 2] == pytest.approx(2 * size, rel=1e-9)


def random_solid(rng, dimension, coarse):
    """On a coarse grid, edges often coincide or touch."""

    def draw(low, high, count=dimension):
        values = rng.uniform(low, high, count)
        return tuple((np.round(values * 4) / 4 if coarse else values).tolist())

    centre, sizes, kind = draw(0, 1), draw(0.3, 1), rng.integers(4)
    far = tuple(np.add(centre, sizes).tolist())
    if kind < 2:
        return ball(sizes[0], *centre) if kind else Box(centre, far)
    if dimension == 3:
        return Cylinder(centre, far, sizes[0] / 2)
    if kind == 2:
        return Ellipsoid(centre, sizes)
    return Polygon((centre, far, (centre[0] - sizes[1], far[1] + 0.25)))


@pytest.mark.parametrize(
    ("dimension", "seed"), [(2, seed) for seed in range(40)] + [(3, seed) for seed in range(4)]
)
def test_the_divergence_theorem(dimension, seed):
    rng, domain = np.random.default_rng(seed), None
    while domain is None:
        region = random_solid(rng, dimension, seed % 2)
        for operator in rng.choice(list("++--&"), 5 - dimension):
            region = Combined(str(operator), (region, random_solid(rng, dimension, seed % 2)))
        domain = shaped(region, dimension)
    body, edge, slope = rule(domain, WHOLE), rule(domain, EDGE), rng.uniform(0.5, 1, dimension)
    inner = slope * (body.weights @ np.exp(body.points @ slope))
    flux = (edge.weights * np.exp(edge.points @ slope)) @ edge.normals
    assert flux == pytest.approx(inner, rel=1e-9 if dimension == 2 else 1e-5)


def test_intervals_may_be_backward_or_empty():
    low, high = np.array([0.0, 2.0, 1.0, -1.0]), np.array([2.0, 0.0, 1.0, 0.5])
    nodes, weights, owners = on_intervals(low, high, np.array([0.3]))
    found = np.bincount(owners, weights * np.abs(nodes - 0.3), 4)
    assert found == pytest.approx([1.49, -1.49, 0, 0.865], rel=1e-12)


def test_intervals_take_square_root_kernels_at_both_ends():
    low, high = np.array([0.0, 1.0]), np.array([1.0, 5.0])
    nodes, weights, owners = on_intervals(low, high, np.linspace(0, 5, 11))
    kernel = ((nodes - low[owners]) * (high[owners] - nodes)) ** -0.5
    assert np.bincount(owners, weights * kernel) == pytest.approx([pi, pi], rel=1e-6)
