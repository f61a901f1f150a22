import json
from math import pi
from pathlib import Path

import numpy as np
import pytest

from pdec.errors import InputError
from pdec.geometry.sampling import measure, sample
from pdec.layout.codec import decode, encode
from pdec.symbolic.analysis import analyse

PLATE = """region plate = box([0, 4], [0, 2])
region holes = disc((1, 1), 0.5) + disc((3, 1), 0.25)
region step = box([0, 2], [1, 2])
"""


def layout(space, *lines, path=Path("a.pde")):
    text = "\n".join([PLATE, f"space {space}", "field u", "lap(u) = 1", *lines])
    return analyse(path, {}, text).layout


def stated(found):
    return [term for term in found.terms if term.kind != "interface"]


def measures(found):
    return [measure(found.domain, term.place) for term in stated(found)]


@pytest.mark.parametrize(
    ("space", "places", "expected"),
    [
        ("x, y in plate - step", ["on x = 0", "on x = 4", "on rest"], [6, 1, 2, 9]),
        ("x, y in plate - step", ["on step", "on y = 2", "at x = 2", "at x = 1"], [6, 3, 2, 2, 1]),
        (
            "x, y in plate - holes",
            ["on holes and x > 1", "on plate or x < 0.75", "on rest"],
            [8 - 5 * pi / 16, pi, 12 + pi / 3, pi / 6],
        ),
        ("x, y in plate", ["in holes", "in not inside(step)", "on step"], [8, 5 * pi / 16, 6, 3]),
        ("x, y in plate - holes", ["in step and x < 1"], [8 - 5 * pi / 16, 1 - pi / 16]),
        ("x, y in polygon((0, 0), (0, 1), (1, 0))", ["on x + y = 1", "on rest"], [0.5, 2**0.5, 2]),
        ("x, y in ellipse((0, 0), 2, 1)", ["on y > 0"], [2 * pi, 4.84422411]),
        ("x in box([0, 3]) - ball(1.5, 0.5)", ["on x = 1", "on rest"], [2, 1, 3]),
        (
            "x, y, z in cylinder((0, 0, 0), (0, 0, 2), 1) - cylinder((0, 0, 0), (0, 0, 2), 0.99)",
            ["on z = 0", "on z > 1 and x^2 + y^2 > 0.99999", "at z = 0.5"],
            [0.0398 * pi, 0.0199 * pi, 2 * pi, 0.0199 * pi],
        ),
        (
            "x, y, z in ball((0, 0, 0), 1) & box([-2, 2], [-2, 2], [0, 2])",
            ["on z = 0", "on ball((0, 0, 0), 1) and z > 0.5", "on rest"],
            [2 * pi / 3, pi, pi, pi],
        ),
        ("x[1..5] in ball((0, 0, 0, 0, 0), 1)", ["on boundary"], [8 * pi**2 / 15, 8 * pi**2 / 3]),
    ],
)
def test_places_have_their_known_measures(space, places, expected):
    found = layout(space, *(f"u = 0 {place}" for place in places))
    assert measures(found) == pytest.approx(expected, rel=2e-3)
    assert decode(json.loads(json.dumps(encode(found)))) == found
    for term, size in zip(stated(found), expected, strict=True):
        drawn = sample(found.domain, term.place, 4000, np.random.default_rng(0))
        assert drawn.weights.sum() == pytest.approx(size, rel=2e-2)
        assert found.domain.contains(drawn.points).all()


def test_time_runs_along_the_boundary():
    lines = "time t in [0, 3]", "u = 0 at t = 0", "u = 0 on holes and t > 1", "u = 1 on rest"
    expected = [3 * (8 - 5 * pi / 16), 8 - 5 * pi / 16, 3 * pi, 36 + 1.5 * pi]
    assert measures(layout("x, y in plate - holes", *lines)) == pytest.approx(expected, rel=1e-4)


def test_periodic_sides_are_not_boundary():
    found = layout("x, y in plate - holes", "periodic x", "u = 0 on boundary")
    assert measures(found)[1:] == pytest.approx([8 + 1.5 * pi, 2])


def test_axes_fit_the_region():
    domain = layout("x, y in plate - box([3, 5], [0, 2])", "u = 0 on boundary").domain
    assert [(axis.low, axis.high) for axis in domain.axes] == [(0, 3), (0, 2)]
    assert layout("x, y in plate", "u = 0 on boundary").domain.region is None


@pytest.mark.parametrize("text", ["x,y\n0,0\n1.5,0\n0,2\n", "Part\nY;X\n0;0\n\n0;1,5\n2;0\n0;0\n"])
def test_an_outline_is_read_from_a_file(tmp_path, text):
    (tmp_path / "outline.csv").write_text(text)
    found = layout('x, y in polygon("outline.csv")', "u = 0 on boundary", path=tmp_path / "a.pde")
    assert measures(found) == pytest.approx([1.5, 6])
    assert found.files == ("outline.csv",)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ("plate - holes - step", 6 - 3 * pi / 16),
        ("polygon((0, 0), (2, 0), (1, 1), (2, 2), (0, 2))", 3),
        ("ellipse((2, 1), 2, 0.5)", pi),
    ],
)
def test_inside_is_a_condition_of_expressions(shape, area):
    found = layout("x, y in plate", f"let steel = inside({shape})", "u = 0 in steel")
    assert measures(found)[1] == pytest.approx(area, rel=1e-2)


@pytest.mark.parametrize(
    ("space", "line", "message"),
    [
        ("x, y in step - plate", "", "domain is empty"),
        ("x, y in plate & box([4, 5], [0, 2])", "", "domain is empty"),
        ("x, y in plate - step & holes", "", "needs brackets"),
        ("x, y, z in plate", "", "2-dimensional"),
        ("x, y in plaet", "", "plate"),
        ("x, y in disc((0, 0), -1)", "", "positive"),
        ("x, y in disc((x, 0), 1)", "", "constants"),
        ("x, y in polygon((0, 0), (1, 1), (1, 0), (0, 1))", "", "crosses itself"),
        ("x, y in polygon((0, 0), (1, 1), (2, 2))", "", "one line"),
        ('x, y in polygon("none.csv")', "", "no file"),
        ("x, y in a", "region a = a + plate", "in terms of itself"),
        ("x, y in plate - step", "periodic x", "sides that match"),
        ("x, y in plate", "u = 0 on holes", "no piece of the boundary"),
        ("x, y in disc((0, 0), 1)", "u = 0 on x = 1", "no piece of the boundary"),
        ("x, y in plate - holes", "u = 0 at x = 1 and y = 1", "no points"),
        ("x, y in plate", "u = holes on boundary", "not a value"),
    ],
)
def test_refusals(space, line, message):
    with pytest.raises(InputError, match=message):
        layout(space, line)
