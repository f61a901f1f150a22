"""`pdec export` and `--expr`, read back by other programs and held against closed forms."""

import csv
import io
import shutil
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest

from pdec import compile, load, train
from pdec.derived import derive
from pdec.results.exports import programs, vtk

PLATE = """\
space x, y in box([0, 1], [0, 1]) - disc((0.5, 0.5), 0.25)
field u, v
const k = 1
let U = (u, v), a = (1 if x < 0.5 else 3)
let twice(w) = 2*w

lap(U) = (0, 0)
U = (x*y, x^2 - y^2) on boundary
"""

CUBE = """\
space x, y, z in [0, 1]
complex field w

lap(w) = 0
w = x + 2*y + 3j*z on boundary
"""

RATE = """\
time t in [0, 1]
field y
unknown r
let f(s) = table("ramp.csv")

y' = r
y = 0 at t = 0
y = 2 at t = 1
"""


def solved(factory, text, **constants):
    folder = factory.mktemp("made")
    (folder / "made.pde").write_text(text)
    (folder / "ramp.csv").write_text("s,f\n0,0\n1,10\n")
    train(compile(folder / "made.pde", constants), out=folder / "run", tol=1e-3)
    (folder / "ramp.csv").unlink()
    return folder / "run"


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    return solved(tmp_path_factory, PLATE, k=2)


def table(text):
    header, *rows = csv.reader(io.StringIO(text))
    return dict(zip(header, np.array(rows, float).T, strict=True))


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("q = -k*a*grad(u)", {"q[1]": -1.2, "q[2]": -5.4}),
        ("S=grad(grad(v))", {"S[1, 1]": 2, "S[1, 2]": 0, "S[2, 1]": 0, "S[2, 2]": -2}),
        ("twice(u) + 1j*x", {"(twice(u) + 1j*x).re": 0.36, "(twice(u) + 1j*x).im": 0.9}),
        ("u - maximum(u)", {"u - maximum(u)": -0.82}),
        ("integral(1) + u(1, y)", {"integral(1) + u(1, y)": 1.2 - np.pi / 16}),
        ("k", {"k": 2}),
    ],
)
def test_expressions_match_closed_forms(plate, expression, values):
    derived = derive(load(plate), [expression])
    found, hole = derived(np.array([[0.9, 0.2], [0.5, 0.5]]))
    assert dict(zip(derived.names, found, strict=True)) == pytest.approx(values, abs=1e-4)
    assert np.isnan(hole).all()


def test_eval_reads_unknowns_and_the_runs_own_tables(pdec, tmp_path_factory):
    run = solved(tmp_path_factory, RATE)
    found = table(pdec("eval", run, "--at", "t=0.5", "--expr", "g = r*f(t)", "--expr", "y").stdout)
    assert list(found) == ["t", "y", "g"] and found["g"] == pytest.approx([10], rel=1e-6)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("k*grd(u)", "--expr:1:3: "),
        ("u + grad(u)", "\n    u + grad(u)\n    ^"),
        ("dn(u)", "only on the boundary"),
        ("u = 2*v", "already a column 'u'"),
        ("u_xxxxxxxx", "only up to order 7"),
        ("__import__('os')", "--expr:1:"),
    ],
)
def test_a_bad_expression_is_pointed_at(pdec, plate, expression, cause):
    result = pdec("eval", plate, "--at", "x=0,y=0", "--expr", expression)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr


def test_vtu_fits_the_hole_and_holds_vectors(pdec, plate, here):
    assert not pdec(
        "export", plate, "-o", "a.VTU", "--resolution", 41, "--expr", "g=grad(U)"
    ).stderr
    mesh = meshio.read("a.VTU", "vtu")
    x, y, _ = mesh.points.T
    a, b, c, d = mesh.points[mesh.cells_dict["quad"]].swapaxes(0, 1)
    areas = np.cross(c - a, d - b)[:, 2] / 2
    assert areas.min() > 0 and areas.sum() == pytest.approx(1 - np.pi / 16, abs=0.012)
    assert np.hypot(x - 0.5, y - 0.5).min() == pytest.approx(0.25, abs=1e-5)
    u, v = load(plate).evaluate(mesh.points[:, :2])[0].T
    np.testing.assert_allclose(mesh.point_data["U"], np.c_[u, v, 0 * u], atol=1e-14)
    np.testing.assert_allclose(
        mesh.point_data["g"][:, [0, 4, 8]], np.c_[y, -2 * y, 0 * y], atol=1e-4
    )


def test_a_solid_has_upright_cells_and_complex_fields_keep_both_parts(pdec, tmp_path_factory, here):
    run = solved(tmp_path_factory, CUBE)
    for name in ("a.vtu", "a.npz"):
        assert pdec("export", run, "-o", name, "--resolution", "x=3,y=4,z=5").exit_code == 0
    mesh, arrays = meshio.read("a.vtu"), np.load("a.npz")
    corners = mesh.points[mesh.cells_dict["hexahedron"]]
    assert np.linalg.det(corners[:, [1, 3, 4]] - corners[:, :1]) == pytest.approx([1 / 24] * 24)
    assert mesh.point_data["w.im"] == pytest.approx(3 * mesh.points[:, 2], abs=1e-5)
    x, y, z = np.meshgrid(arrays["x"], arrays["y"], arrays["z"], indexing="ij")
    np.testing.assert_allclose(arrays["w"], x + 2 * y + 3j * z, atol=1e-5)


def test_pvd_lists_a_frame_for_each_time(pdec, rod_run, here):
    pdec("export", rod_run, "-o", "rod.pvd", "--times", "1,0.25", "--resolution", 9)
    frames = list(ElementTree.parse("rod.pvd").iter("DataSet"))
    assert [float(frame.get("timestep")) for frame in frames] == [0.25, 1]
    for frame in frames:
        mesh = meshio.read(frame.get("file"))
        wanted = load(rod_run)(x=mesh.points[:, 0], t=float(frame.get("timestep")))["T"]
        assert len(mesh.cells_dict["line"]) == 8
        np.testing.assert_allclose(mesh.point_data["T"], wanted, atol=1e-13)


def test_csv_and_npz_agree_with_eval(pdec, plate, here):
    for name in ("a.csv", "a.npz"):
        pdec("export", plate, "-o", name, "--resolution", 7, "--expr", "u_x/2")
    rows, arrays = table((here / "a.csv").read_text()), np.load("a.npz")
    evaluated = table(pdec("eval", plate, "a.csv", "--expr", "u_x/2").stdout)
    assert len(rows["x"]) == 40 and arrays["U"].shape == (7, 7, 2)
    for name in ("u", "v", "u_x/2"):
        np.testing.assert_allclose(rows[name], evaluated[name], atol=1e-13)
        np.testing.assert_allclose(arrays[name][~np.isnan(arrays[name])], rows[name], atol=1e-13)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rod.pde"], "must end in"),
        (["data/rod.csv"], "files that the spec reads"),
        (["run/spec/data/rod.csv"], "keeps its inputs"),
        (["link.csv"], "rod.pde"),
        (["absent/a.csv"], "no folder"),
        (["a.csv", "--resolution", "10000000"], "limit of 50,000,000"),
        (["a.csv", "--resolution", "1"], "at least 2"),
        (["a.csv", "--resolution", "fine"], "whole numbers"),
        (["a.csv", "--resolution", "z=3"], "no axis 'z'"),
        (["a.csv", "--times", "2"], "outside [0, 1]"),
        (["a.vtu", "--times", "0,1"], "write a .pvd"),
        (["a.vtu", "--at", "x=0"], "axis of space"),
        (["a.pt2", "--expr", "T_x"], "takes no"),
        (["a.onnx"], '".[onnx]"'),
    ],
)
def test_a_refusal_changes_no_file(pdec, rod_run, here, monkeypatch, arguments, cause):
    monkeypatch.setattr(programs, "find_spec", lambda name: None)
    shutil.copytree(rod_run, "run")
    (here / "link.csv").symlink_to("rod.pde")
    before = {path: path.is_file() and path.read_bytes() for path in here.rglob("*")}
    result = pdec("export", "run", "-o", *arguments)
    assert result.exit_code == 2 and cause in result.stderr
    assert {path: path.is_file() and path.read_bytes() for path in here.rglob("*")} == before


def test_a_full_disk_keeps_the_earlier_export(pdec, rod_run, here, monkeypatch):
    def fail(root, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (here / "a.vtu").write_text("earlier")
    monkeypatch.setattr(vtk, "_save", fail)
    result = pdec("export", rod_run, "-o", "a.vtu")
    assert result.exit_code == 2 and "No space left" in result.stderr
    assert (here / "a.vtu").read_text() == "earlier"
