import json
import re

import numpy as np
import pytest

from pdec.errors import InputError
from pdec.geometry import Box, Combined, Compare, Cylinder, Ellipsoid, Not, OnEdge, Place, meshes
from pdec.geometry.extent import filled
from pdec.geometry.lattice import lattice
from pdec.geometry.meshes import read_mesh
from pdec.geometry.sampling import measure, sample
from pdec.geometry.stl import MOST_TRIANGLES
from pdec.layout.codec import decode, encode

BOUNDARY = Place(boundary=True)


def quilt(grid):
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def brick(low=(0, 0, 0), high=(1, 2, 0.1)):
    square = np.array([[(0, 0), (0, 1)], [(1, 0), (1, 1)]])
    sides = [quilt(np.insert(square, axis, end, axis=2)) for axis in range(3) for end in (0, 1)]
    return np.where(np.vstack(sides), high, low).astype(float)


def torus(count):
    u, v = np.meshgrid(*[np.linspace(0, 2 * np.pi, count + 1)] * 2)
    reach = 1 + 0.4 * np.cos(v)
    return quilt(np.stack([reach * np.cos(u), reach * np.sin(u), 0.4 * np.sin(v)], axis=-1))


def binary(corners, header=b"solid made by a CAD tool"):
    facets = np.zeros(len(corners), [("n", "<f4", 3), ("c", "<f4", (3, 3)), ("a", "<u2")])
    facets["c"] = corners
    return header.ljust(80) + len(corners).to_bytes(4, "little") + facets.tobytes()


def text(corners):
    loops = ("".join(f"\t vertex {x:e} {y:e} {z:e}\n" for x, y, z in own) for own in corners)
    facets = "".join(f" facet normal 0 0 0\n outer loop\n{s} endloop\n endfacet\n" for s in loops)
    return f"solid vertex 1 2 3\n{facets}endsolid\n".encode()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "part.stl").write_bytes(content)
        return read_mesh(tmp_path, "part.stl")

    return read


def test_every_way_of_saving_gives_one_mesh(read):
    corners = brick()
    shuffled = np.random.default_rng(0).permutation(corners)
    files = [
        binary(corners[:, ::-1]) + b"\0\0",
        binary(np.vstack([shuffled, corners[:1, [0, 0, 1]]])),
        text(corners),
        text(corners).upper().replace(b"\n", b"\r\n"),
    ]
    assert {read(content) for content in files} == {read(binary(corners))}
    assert read(binary(corners)).bounds[1].tolist() == [1, 2, 0.1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (binary(brick()[1:]), "not a closed surface: 3 edges"),
        (binary(brick())[:-20], "cut short"),
        (b"", "not an STL file"),
        (text(brick()).replace(b".", b","), "decimal points"),
        (binary(brick() * np.nan), "not a finite number"),
        (binary(brick() * 0), "part.stl"),
        (binary(brick()[[0, 0]]), "is flat"),
        (binary(np.vstack([brick(), brick() + 0.03])), "crosses or lies on itself"),
        (binary(np.vstack([brick(), brick() + (1, 0.5, 0)])), "crosses or lies on itself"),
        (binary(np.zeros((MOST_TRIANGLES + 1, 3, 3))), "the limit is 200,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_solid_is_refused(read, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)


def test_a_torus_holds_what_its_formula_does(read):
    mesh = read(binary(torus(100)))
    points = np.random.default_rng(0).uniform(-1.5, 1.5, (20_000, 3)) * (1, 1, 0.3)
    # Straight under vertices, a ray meets several triangles at once.
    points[:5000, :2] = mesh.shell.vertices[:5000, :2]
    depth = 0.4 - np.hypot(np.hypot(*points.T[:2]) - 1, points[:, 2])
    clear = np.abs(depth) > 2e-3
    assert (mesh.inside(points) == (depth > 0))[clear].all()


def test_samples_and_lattices_obey_the_divergence_theorem(read):
    domain, volume = filled("xyz", read(binary(torus(60)))), 2 * np.pi**2 * 0.4**2
    lines = [np.linspace(axis.low, axis.high, 41) for axis in domain.axes]
    assert measure(domain, Place()) == pytest.approx(volume, rel=1e-2)
    for found in (sample(domain, BOUNDARY, 5000), lattice(domain, BOUNDARY, lines)):
        flux = found.weights @ (found.points * found.normals)
        assert flux == pytest.approx([volume] * 3, rel=3e-2)
        assert domain.contains(found.points).all()
        assert not domain.contains(found.points + 1e-4 * found.normals).any()


def test_a_cavity_is_outside_and_its_normals_point_into_it(read):
    hollow = np.vstack([brick(high=(3, 3, 3)), brick((1, 1, 1), (2, 2, 2))])
    domain = filled("xyz", read(binary(hollow)))
    assert domain.contains(np.array([[1.5] * 3, [0.5] * 3, [3] * 3])).tolist() == [0, 1, 1]
    found = sample(domain, Place(True, Compare("x", "=", 1.0)), 100)
    assert found.weights.sum() == pytest.approx(1)
    assert (found.normals == (1, 0, 0)).all()


@pytest.mark.parametrize(
    ("where", "area"),
    [
        (Compare("z", "=", 0.1), 2.0),
        (Not(Compare("z", "=", 0.1)), 2.6),
        (Compare("z", ">", 0.0), 2.6),
        (Compare("y", "<=", 0.5), 1.2),
        (OnEdge(Box((0.2, 0.2, 0.1), (0.7, 1.2, 1.0))), 0.5),
    ],
)
def test_a_condition_picks_its_part_of_the_surface(read, where, area):
    domain = filled("xyz", read(binary(brick())))
    assert measure(domain, Place(True, where)) == pytest.approx(area, rel=2e-2)


def test_a_mesh_combines_with_other_solids(read):
    cube, bore = read(binary(brick(high=(1, 1, 1)))), Cylinder((0.5, 0.5, -1), (0.5, 0.5, 2), 0.2)
    drilled = filled("xyz", Combined("-", (cube, bore)))
    bitten = filled("xyz", Combined("-", (Ellipsoid((0, 0, 0), (0.5,) * 3), cube)))
    assert measure(drilled, Place()) == pytest.approx(1 - np.pi * 0.04, rel=5e-3)
    assert measure(drilled, Place(True, OnEdge(bore))) == pytest.approx(0.4 * np.pi, rel=5e-3)
    assert measure(drilled, Place(True, OnEdge(cube))) == pytest.approx(6 - 0.08 * np.pi, rel=5e-3)
    assert measure(bitten, Place()) == pytest.approx(7 / 8 * np.pi / 6, rel=5e-3)
    assert measure(bitten, Place(True, OnEdge(cube))) == pytest.approx(3 * np.pi / 16, rel=1e-2)


def test_a_stored_mesh_needs_no_file_and_a_printed_one_finds_its_own(read, tmp_path, monkeypatch):
    mesh = read(binary(brick()))
    stored = json.loads(json.dumps(encode(mesh)))
    monkeypatch.setattr(meshes, "_SHELLS", {})
    monkeypatch.setattr(meshes, "_FOLDERS", [])
    with pytest.raises(InputError, match="part.stl is missing, or has changed"):
        meshes.Mesh(mesh.file, mesh.digest).inside(np.zeros((1, 3)))
    assert decode(stored).shell.volume == pytest.approx(0.2)
    meshes._SHELLS.clear()
    meshes.look_in(tmp_path)
    assert meshes.Mesh(mesh.file, mesh.digest).shell.volume == pytest.approx(0.2)
    with pytest.raises(InputError, match="damaged"):
        decode(stored | {"packed": stored["packed"][:200]})
