from math import pi

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pdec.geometry import Axis, Box, Combined, Cylinder, Domain, Ellipsoid, Place, Polygon
from pdec.geometry.cube import kronecker
from pdec.geometry.extent import corners, filled
from pdec.geometry.lattice import lattice
from pdec.geometry.sampling import measure, sample

BOUNDARY = Place(boundary=True)
CHANNEL = Box((0.0, 0.0), (4.0, 2.0))
STEP = Combined("-", (CHANNEL, Box((0.0, 1.0), (2.0, 2.0))))
# On a coarse grid, faces often coincide and shapes often touch.
ticks = st.integers(0, 6).map(lambda n: n * 0.3)
radii = st.integers(1, 3).map(lambda n: n * 0.3)


def ball(radius, *centre):
    return Ellipsoid(centre, (radius,) * len(centre))


def domain_of(region, dimension=2):
    return filled("xyz"[:dimension], region)


def combinations(dimension):
    points = st.tuples(*[ticks] * dimension)
    sizes = st.tuples(*[radii] * dimension)
    shapes = st.builds(lambda a, s: Box(a, tuple(np.add(a, s).tolist())), points, sizes)
    shapes |= st.builds(lambda centre, radius: ball(radius, *centre), points, radii)
    if dimension == 2:
        triangles = st.tuples(points, points, points)
        shapes |= st.builds(Ellipsoid, points, sizes)
        shapes |= triangles.filter(lambda t: abs(turn(*t)) > 0.01).map(Polygon)
    else:
        ends = st.lists(points, min_size=2, max_size=2, unique=True)
        shapes |= st.builds(lambda pair, radius: Cylinder(*pair, radius), ends, radii)

    def joined(parts):
        return st.builds(Combined, st.sampled_from("+-+-&"), st.tuples(parts, shapes))

    return joined(shapes | joined(shapes | joined(shapes)))


def turn(a, b, p):
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


def member(region, p):
    match region:
        case Combined(operator, (left, right)):
            a, b = member(left, p), member(right, p)
            return {"+": a | b, "-": a & ~b, "&": a & b}[operator]
        case Box(low, high):
            return ((p > low) & (p < high)).all(1)
        case Ellipsoid(centre, half):
            return (((p - centre) / half) ** 2).sum(1) < 1
        case Polygon((a, b, c)):
            return abs(sum(np.sign(turn(*edge, p.T)) for edge in ((a, b), (b, c), (c, a)))) == 3
    axis = np.subtract(region.end, region.start)
    along = (p - region.start) @ axis / (axis @ axis)
    off = np.linalg.norm(p - region.start - along[:, None] * axis, axis=1)
    return (along > 0) & (along < 1) & (off < region.radius)


def faces_out(region, found):
    steps = 1e-7 * found.normals
    return member(region, found.points - steps) & ~member(region, found.points + steps)


def uneven(domain, count):
    shares = np.linspace(0.03, 0.9991, count) ** 2
    return [axis.low + axis.extent * shares for axis in domain.axes]


@pytest.mark.parametrize(("dimension", "examples"), [(2, 80), (3, 15)])
def test_random_combinations(dimension, examples):
    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(combinations(dimension))
    def check(region):
        domain = domain_of(region, dimension)
        probes = 4 * kronecker(50_000, dimension) - 1
        assert domain is not None or not member(region, probes).any()
        assume(domain is not None)
        assert (domain.contains(probes) == member(region, probes)).mean() > 0.9999
        low, high = domain.box.bounds
        share = member(region, low + (high - low) * kronecker(50_000, dimension)).mean()
        volume = measure(domain, Place())
        assert volume / (high - low).prod() == pytest.approx(share, abs=4e-3)
        rng = np.random.default_rng(0)
        assert member(region, sample(domain, Place(), 500, rng).points).all()
        edge = sample(domain, BOUNDARY, 20_000, rng)
        assert faces_out(region, edge).mean() > 0.999
        assert domain.contains(edge.points).mean() > 0.999
        assert np.linalg.norm(edge.normals, axis=1) == pytest.approx(1)
        # By the divergence theorem, no face is missing or counted twice.
        flux = edge.weights @ ((edge.points - (low + high) / 2) * edge.normals)
        scale = edge.weights.sum() * (high - low)
        assert (np.abs(flux - volume) < 2e-3 * scale).all()
        nodes = lattice(domain, Place(), uneven(domain, 23))
        assert nodes.weights.sum() == pytest.approx(volume)
        assert domain.contains(nodes.points).all()
        crossings = lattice(domain, BOUNDARY, uneven(domain, 23))
        assert faces_out(region, crossings).mean() > 0.98
        assert crossings.weights.sum() == pytest.approx(measure(domain, BOUNDARY))

    check()


@pytest.mark.parametrize(
    ("region", "dimension", "volume", "surface"),
    [
        (STEP, 2, 6, 12),
        (Combined("+", (CHANNEL, Box((4.0, 0.0), (5.0, 1.0)))), 2, 9, 14),
        (Combined("&", (ball(1, 0, 0), ball(1, 1, 0))), 2, 2 * pi / 3 - 3**0.5 / 2, 4 * pi / 3),
        (Combined("-", (ball(1, 0, 0), ball(0.9999, 0, 0))), 2, 1.9999e-4 * pi, 3.9998 * pi),
        (Polygon(((0, 0), (3, 4), (3, 4.00001))), 2, 1.5e-5, 10),
        (Combined("-", (ball(1, 0, 0, 0), ball(0.999, 0, 0, 0))), 3, 3.996e-3 * pi, 7.992 * pi),
        (Cylinder((0, 0, 0), (1, 2, 2), 1e-3), 3, 3e-6 * pi, 6.002e-3 * pi),
        (Combined("-", (Box((0, 0, 0), (2, 2, 2)), Box((1, 1, 1), (2, 2, 2)))), 3, 7, 24),
    ],
)
def test_known_measures(region, dimension, volume, surface):
    domain = domain_of(region, dimension)
    for place, expected in ((Place(), volume), (BOUNDARY, surface)):
        drawn = sample(domain, place, 1000, np.random.default_rng(1))
        assert len(drawn.points) == pytest.approx(1000, rel=0.05)
        assert measure(domain, place) == pytest.approx(expected, rel=5e-4)
        assert drawn.weights.sum() == pytest.approx(expected, rel=2e-2)


def test_a_thin_crescent_is_sampled_by_area():
    # Its width goes as the cosine of the angle, so the sine is uniform.
    domain = domain_of(Combined("-", (ball(1, 0, 0), ball(1, -1e-4, 0))))
    points = sample(domain, Place(), 4000, np.random.default_rng(0)).points
    assert np.histogram(points[:, 1], 8, (-1, 1))[0] == pytest.approx([500] * 8, rel=0.03)


def test_a_face_cut_away_flush_is_not_in_the_domain():
    points = np.array([[0, 1.5], [1, 2], [0, 2], [0, 1], [2, 2], [2, 1], [1, 1], [4, 0]], float)
    assert domain_of(STEP).contains(points).tolist() == [False] * 3 + [True] * 5


def test_corners_have_their_interior_angles():
    found = corners(domain_of(Combined("-", (STEP, ball(0.5, 3, 0), ball(0.2, 1, 0.5)))))
    angles = {tuple(point.round(9)): angle for point, angle in zip(*found, strict=True)}
    convex = [(0, 0), (2.5, 0), (3.5, 0), (4, 0), (4, 2), (2, 2), (0, 1)]
    assert angles == pytest.approx({(2, 1): 1.5 * pi, **dict.fromkeys(convex, pi / 2)})
    assert corners(domain_of(CHANNEL)).angles == pytest.approx([pi / 2] * 4)


def test_a_lattice_has_each_node_once():
    domain = domain_of(Combined("+", (Box((0.0, 0.0), (2.0, 2.0)), Box((2.0, 0.0), (4.0, 1.0)))))
    lines = [np.array([0.5, 2.0, 3.0]), np.array([0.25, 0.5])]
    nodes = set(map(tuple, lattice(domain, Place(), lines).points.tolist()))
    assert {(x, y) for x in lines[0] for y in lines[1]} <= nodes
    assert len(nodes) == len(lattice(domain, Place(), lines).points) <= 8


def test_a_lattice_crosses_a_circle_on_every_line():
    disc = domain_of(ball(1, 0, 0))
    domain = Domain((*disc.axes, Axis("t", "time", 0.0, 2.0)), disc.region)
    lines = uneven(domain, 17)
    found = lattice(domain, BOUNDARY, lines)
    assert len(found.points) == 4 * 17 * 17
    assert found.normals == pytest.approx(found.points[:, :2], abs=1e-12)
    assert np.hypot(*found.points.T[:2]) == pytest.approx(1, abs=1e-12)
    assert all((found.points[:, k] == value).sum() == 34 for k in (0, 1) for value in lines[k])
    point = Place(fixed=(("x", 0.1), ("y", 0.2), ("t", 0.0)))
    assert lattice(domain, point, lines).points.tolist() == [[0.1, 0.2, 0.0]]


def test_a_part_between_the_lines_gets_a_point():
    region = Combined("+", (Box((0.0, 0.0), (1.0, 1.0)), ball(0.001, 2, 0.5)))
    lines = [np.array([0.2, 0.7, 1.5]), np.array([0.1, 0.9])]
    for place in (Place(), BOUNDARY):
        assert (lattice(domain_of(region), place, lines).points[:, 0] > 1.9).any()
