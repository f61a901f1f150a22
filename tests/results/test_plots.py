"""What is drawn, read back from the figures and held against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import pdec
from pdec.geometry import Axis, Domain
from pdec.results import plots
from pdec.results.plots import checks
from pdec.results.plots.basis import centres_of
from pdec.results.plots.fields import panels_of
from pdec.results.plots.flows import solenoidal_pair
from pdec.results.plots.planes import cut, outline
from pdec.results.plots.quantities import Quantity, View, fields_of, held
from pdec.results.plots.sheet import arrange

RING = """\
space x, y in disc((0, 0), 1) - disc((0.2, 0), 0.4)
field u
lap(u) = 0
u = x + 2*y on boundary
exact u = x + 2*y - x^2
"""
SPIN = "time t in [0, 2]\ncomplex field z\nz' = 1j*z\nz = 2 at t = 0\n"
DECAY = 'time t in [0, 1]\nfield y\nunknown k\ny\' = -k*y\ny = 1 at t = 0\ndata "y.csv"\n'


def solved(folder, text, **settings):
    (folder / "a.pde").write_text(text)
    problem = pdec.compile(folder / "a.pde")
    return problem.module, pdec.train(problem, **({"tol": 1e-3, "threads": 1} | settings))


def formula(kinds, function):
    axes = tuple(Axis(name, kind, 0.0, 1.0) for name, kind in kinds.items())
    return Quantity("f", Domain(axes), axes, lambda points: function(*points.T))


def drawn(panels):
    return arrange("", "", [panels]).axes


def colour_at(axes, x, y):
    axes.figure.canvas.draw()
    pixels = np.asarray(axes.figure.canvas.buffer_rgba())[::-1]
    column, row = axes.transData.transform((x, y)).astype(int)
    return pixels[row, column, :3] / 255


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return solved(tmp_path_factory.mktemp("ring"), RING)


def test_a_map_has_the_field_s_colours_and_a_blank_hole(ring):
    axes = plots.summary(ring[1]).axes[0]
    axes.collections[0].remove()
    image = axes.images[0]
    for x, y in ((-0.7, 0.1), (0.3, 0.8)):
        assert colour_at(axes, x, y) == pytest.approx(image.to_rgba(x + 2 * y)[:3], abs=0.03)
    assert (colour_at(axes, 0.56, 0) == 1).all() and (colour_at(axes, 0.74, 0.74) == 1).all()


def test_the_outline_is_finer_than_the_grid(ring):
    u = fields_of(ring[1])["u"]
    x, y = outline(cut(u, *u.axes, {}, 20)).vertices.T
    assert np.minimum(abs(np.hypot(x, y) - 1), abs(np.hypot(x - 0.2, y) - 0.4)).max() < 0.005


def test_errors_and_residuals_are_those_of_the_spec(ring, tmp_path):
    module, solution = ring
    view = View({"y": 0.5})
    x, error = drawn(checks.error_rows(module, solution.model, view)[0])[0].lines[0].get_data()
    assert np.nanmax(abs(error - x**2)) < 1e-3
    (tmp_path / "b.pde").write_text(RING.replace("lap(u) = 0", "lap(u) = 3*x"))
    rows = checks.residual_rows(pdec.compile(tmp_path / "b.pde").module, solution.model, view)
    x, residual = drawn(rows[0])[0].lines[0].get_data()
    assert np.nanmax(abs(residual + 3 * x)) < 1e-2


def test_a_complex_field_has_a_modulus_and_an_argument(tmp_path):
    _, solution = solved(tmp_path, SPIN)
    t, fields = np.linspace(0, 2, 9)[:, None], fields_of(solution)
    assert fields["|z|"](t) == pytest.approx(2, abs=1e-3)
    assert fields["arg z"](t) == pytest.approx(t[:, 0], abs=1e-3)
    phase = plots.summary(solution).axes[-1].lines[0].get_xydata()
    assert np.hypot(*phase.T) == pytest.approx(2, abs=1e-3)


def test_data_are_drawn_against_the_fit(tmp_path):
    t = np.linspace(0.1, 1, 6)
    rows = np.c_[t, np.exp(-2 * t)]
    np.savetxt(tmp_path / "y.csv", rows, delimiter=",", header="t,y", comments="")
    module, solution = solved(tmp_path, DECAY)
    data, fit = drawn(checks.data_rows(module, solution.model)[0])[0].lines
    assert data.get_xydata() == pytest.approx(rows)
    assert fit.get_xydata() == pytest.approx(rows, abs=1e-3)


def test_centres_are_where_their_inputs_are(tmp_path):
    text = "space x in [2, 5]\nfield u\nperiodic x\nu - u_xx = 1\n"
    _, solution = solved(tmp_path, text, tol=0, steps=0, embedding="rbf", features=3)
    network, x = solution.model.pieces[0].basis, np.array([2.2, 3.0, 4.9])
    angle = np.pi * (x - 3.5) / 1.5
    arrays = {"centres": torch.from_numpy(np.c_[np.cos(angle), np.sin(angle)])}
    assert centres_of(replace(network, arrays=arrays))["x"] == pytest.approx(x)


def test_a_parameter_gives_a_family_of_curves():
    decay = formula({"t": "time", "k": "param"}, lambda t, k: np.exp(-k * t))
    family = drawn(panels_of(decay, View(resolution=16)))[1]
    for line, label in zip(family.lines, family.get_legend().texts, strict=True):
        t, y = line.get_data()
        assert y == pytest.approx(np.exp(-float(label.get_text()) * t))


def test_a_periodic_motion_shows_distinct_curves():
    wave = formula({"x": "space", "t": "time"}, lambda x, t: np.sin(2 * np.pi * (x - 4 * t)))
    starts = {
        tuple(line.get_ydata()[:50].round(3)) for line in drawn(panels_of(wave, View()))[1].lines
    }
    assert len(starts) >= 4


def test_slices_keep_to_the_middle_unless_it_is_a_node():
    mode = formula(dict.fromkeys("xyz", "space"), lambda x, y, z: x * y * np.sin(2 * np.pi * z))
    centre = held(mode, (), {})
    assert centre["x"] == centre["y"] == 0.5 and abs(np.sin(2 * np.pi * centre["z"])) > 0.5


def test_only_a_field_without_divergence_is_taken_for_a_flow():
    plane = dict.fromkeys("xy", "space")
    u, v, w = (formula(plane, f) for f in (lambda x, y: x, lambda x, y: -y, lambda x, y: y))
    assert solenoidal_pair([w, u, v], View(resolution=16))[1] is v
    assert not solenoidal_pair([u, w], View(resolution=16))


@pytest.mark.parametrize("value", [0.0, 7.0, np.nan, np.inf, 1e300])
def test_any_values_and_any_name_can_be_drawn(value):
    flat = formula(dict.fromkeys("xy", "space"), lambda x, y: np.full_like(x, value))
    axes = drawn(panels_of(replace(flat, name="$a^^b$"), View(resolution=16)))[0]
    axes.figure.canvas.draw()
    assert axes.get_title() == r"\$a^^b\$"
