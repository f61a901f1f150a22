import subprocess
import sys
from math import pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.geometry import All, AnyOf, Axis, Compare, Domain, Not, Place
from pdec.geometry.cube import kronecker, sobol
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import dimension, measure, sample

X, Y, T = Axis("x", "space", 0.0, 2.0), Axis("y", "space", -1.0, 2.0), Axis("t", "time", 0.0, 5.0)
PLATE, ROD = Domain((X, Y)), Domain((X, T))


def rng(seed=0):
    return np.random.default_rng(seed)


def disc(x, y, radius):
    squares = ("pow", ("add", "x", -x), 2.0), ("pow", ("add", "y", -y), 2.0)
    return Compare(("add", *squares), "<", radius**2)


@pytest.mark.parametrize(
    ("domain", "place", "directions", "size"),
    [
        (PLATE, Place(), 2, 6),
        (PLATE, Place(True), 1, 10),
        (PLATE, Place(True, Compare("x", "=", 2.0)), 1, 3),
        (PLATE, Place(True, Not(Compare("x", "=", 2.0))), 1, 7),
        (PLATE, Place(True, Compare("x", "<", 0.5)), 1, 4),
        (PLATE, Place(True, fixed=(("x", 0.0),)), 1, 3),
        (PLATE, Place(where=Compare(("mul", 1e9, "x"), "<", 1.0)), 2, 3e-9),
        (PLATE, Place(fixed=(("x", 1.0), ("y", 0.0))), 0, 1),
        (PLATE, Place(fixed=(("x", 3.0),)), -1, 0),
        (PLATE, Place(where=Compare("x", ">", 2.0)), -1, 0),
        (PLATE, Place(where=disc(9.0, 9.0, 1.0)), -1, 0),
        (ROD, Place(True), 1, 10),
        (ROD, Place(fixed=(("t", 0.0),)), 1, 2),
        (ROD.clipped("t", 1, 2), Place(fixed=(("t", 0.0),)), -1, 0),
        (Domain((X,)), Place(True), 0, 2),
        (Domain((T,)), Place(True), -1, 0),
        (Domain((Axis("x", "space", 0.0, 2.0, True), Y)), Place(True), 1, 4),
    ],
)
@pytest.mark.parametrize("fresh", [True, False])
def test_flat_places_are_exact(domain, place, directions, size, fresh):
    drawn = sample(domain, place, 100, rng() if fresh else None)
    assert dimension(domain, place) == directions
    assert [measure(domain, place), drawn.weights.sum()] == pytest.approx([size] * 2, rel=1e-12)
    assert domain.contains(drawn.points).all()
    for name, value in place.fixed:
        assert (domain.columns(drawn.points)[name] == value).all()


@pytest.mark.parametrize(
    ("where", "area"),
    [
        (disc(1.0, 0.5, 0.9), pi * 0.81),
        (disc(0.7, 0.3, 1e-4), pi * 1e-8),
        (disc(0.0, -1.0, 0.01), pi * 1e-4 / 4),
        (AnyOf((disc(1.0, 1.0, 0.5), disc(0.2, -0.5, 1e-3))), pi * 0.250001),
        (All((disc(1.0, 0.0, 0.5), Not(disc(1.0, 0.0, 0.4)))), pi * 0.09),
        (Compare("y", ">", "x"), 2),
    ],
)
def test_curved_places(where, area):
    drawn = sample(PLATE, Place(where=where), 4000, rng())
    assert holds(where, PLATE, drawn.points).all()
    assert len(drawn.points) == pytest.approx(4000, rel=0.05)
    assert measure(PLATE, Place(where=where)) == pytest.approx(area, rel=0.02)
    assert drawn.weights.sum() == pytest.approx(area, rel=0.01)


@pytest.mark.parametrize("x", [0.3, 0.7, 1.1, 1.5])
def test_a_small_hole_gets_no_points(x):
    hole = disc(x, 0.3, 0.006)
    assert holds(hole, PLATE, sample(PLATE, Place(), 2**18, rng()).points).any()
    assert not holds(hole, PLATE, sample(PLATE, Place(where=Not(hole)), 2**18, rng()).points).any()


def test_normals_obey_the_divergence_theorem():
    drawn = sample(PLATE, Place(True), 4000, rng())
    x, y = drawn.points.T
    flux = (np.column_stack([x**2 * y, y]) * drawn.normals).sum(axis=1)
    assert flux @ drawn.weights == pytest.approx(12, rel=2e-3)  # The integral of 2xy + 1.


comparison = st.builds(
    Compare, st.sampled_from("xy"), st.sampled_from(["<", ">="]), st.sampled_from([-1, 0, 0.5, 1.5])
)
condition = st.recursive(
    comparison,
    lambda part: (
        st.builds(Not, part)
        | st.builds(All, st.tuples(part, part))
        | st.builds(AnyOf, st.tuples(part, part))
    ),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(condition)
def test_unions_of_boxes_match_a_count_of_squares(where):
    centres = np.mgrid[0.25:2:0.5, -0.75:2:0.5].reshape(2, -1).T
    assert measure(PLATE, Place(where=where)) == pytest.approx(
        holds(where, PLATE, centres).sum() / 4
    )
    assert holds(where, PLATE, sample(PLATE, Place(where=where), 50, rng()).points).all()
    sides = measure(PLATE, Place(True, where)) + measure(PLATE, Place(True, Not(where)))
    assert sides == pytest.approx(10)


def test_points_are_fresh_and_follow_the_seed():
    stream = rng()
    first, second = (sample(PLATE, Place(), 64, stream).points for _ in range(2))
    assert not np.isin(first, second).any()
    assert (first == sample(PLATE, Place(), 64, rng()).points).all()


def test_sobol_points_fill_every_box_of_a_net():
    points = sobol(256, 5, rng())
    assert (np.sort(np.floor(points * 256), axis=0) == np.arange(256)[:, None]).all()
    assert len(np.unique(np.floor(points[:, :2] * 16), axis=0)) == 256


@pytest.mark.parametrize("axes", [1, 3, 20])
def test_points_integrate_well(axes):
    for points in kronecker(8192, axes), sobol(8192, axes, rng()):
        assert ((points > 0) & (points < 1)).all()
        assert (points.mean(axis=1) ** 2).mean() == pytest.approx(1 / 4 + 1 / (12 * axes), rel=2e-3)


def test_fixed_points_need_only_numpy():
    script = """
import sys
from pdec.geometry import Axis, Compare, Domain, Place
from pdec.geometry.sampling import sample
sample(Domain((Axis("x", "space", 0, 1),)), Place(where=Compare(("sin", "x"), "<", 0.5)), 9)
assert not {"scipy", "torch"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
