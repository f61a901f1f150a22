"""Exported models give what the model gives, for every kind of model."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch

from pdec.geometry import Axis, Domain
from pdec.geometry.polygons import Polygon
from pdec.geometry.predicates import Compare
from pdec.geometry.regions import Combined
from pdec.geometry.solids import Box, Cylinder, Ellipsoid
from pdec.layout import Field, Layout
from pdec.models.embeddings import EMBEDDINGS
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.models.network import Network
from pdec.models.pieces import Piece
from pdec.models.spline import Spline
from pdec.results.exports import programs
from pdec.results.exports.conditions import contains
from pdec.results.exports.flat import FlatModel

X, Y = Axis("x", "space", -1.0, 1.0), Axis("y", "space", 0.0, 2.0, periodic=True)
T = Axis("t", "time", 0.0, 3.0)
NETWORKS = [
    *({"name": name, "paper": paper} for name in EMBEDDINGS for paper in (False, True)),
    *({"name": "rbf", "kernel": kernel} for kernel in ("cubic", "tps", "mq", "imq")),
]

ALONE = """
import json, sys
sys.modules["pdec"] = None
import numpy, torch
names = {"names.json": ""}
model = torch.export.load(sys.argv[1], extra_files=names).module()
points = torch.from_numpy(numpy.load(sys.argv[2]))
values = [model(points[:count]).tolist() for count in (1, len(points))]
print(json.dumps([json.loads(names["names.json"]), *values]))
"""


def spline(axes, fields, rng, material=(), degree=3):
    knots = []
    for axis in axes:
        inner = np.sort(rng.uniform(axis.low, axis.high, rng.integers(4, 8)))
        knots.append(Knots(np.r_[axis.low, inner, axis.high], degree, axis.periodic))
    shape = len(fields), *(own.count for own in knots)
    basis = Spline(tuple(axes), tuple(knots), torch.from_numpy(rng.normal(size=shape)))
    return Piece(basis, fields, *map(tuple, rng.uniform(1, 2, (2, len(fields)))), material)


def windowed(count):
    """Two materials in each window, a periodic axis, and a field of one axis."""
    rng, ends = np.random.default_rng(0), np.linspace(T.low, T.high, count + 1).tolist()
    fields = Field("u", ("x", "y", "t")), Field("v", ("x", "y", "t")), Field("k", ("x",))
    jump = Compare(("atan", ("mul", 3.0, "x")), "<", 0.3)
    layout = Layout("made", Domain((X, Y, T)), fields, (), jumps=(jump,))
    pieces = [
        spline((X, Y, replace(T, low=low, high=high)), ("u", "v"), rng, (side,))
        for low, high in zip(ends, ends[1:], strict=False)
        for side in (False, True)
    ]
    return Model(layout, (*pieces, spline((X,), ("k",), rng, degree=5)), (1.0,) * 3)


def network(name, activation="tanh", **options):
    axes, rng = (X, Y), np.random.default_rng(1)
    embedding = EMBEDDINGS[name]((2.0, 2.0, 2.0), features=12, **options)
    basis = Network.create(axes, embedding, [5], activation, 1, rng)
    region = Combined("-", (Box((-1.0, 0.0), (1.0, 2.0)), Ellipsoid((0.0, 1.0), (0.4, 0.3))))
    layout = Layout("made", Domain(axes, region), (Field("u", ("x", "y")),), ())
    return Model(layout, (Piece(basis, ("u",), (0.1,), (0.7,)),), (1.0,))


def probes(domain):
    """Inside and outside, at corners, and on a grid that meets the windows' ends."""
    low, high = np.array([(axis.low, axis.high) for axis in domain.axes]).T
    shares = np.random.default_rng(2).uniform(-0.05, 1.05, (600, len(low)))
    shares[::2] = shares[::2].round(1)
    shares[:3] = [[0.0], [1.0], [np.nan]]
    return low + shares * (high - low)


def expected(model, points):
    values = model.values(torch.from_numpy(np.nan_to_num(points))).numpy()
    return np.where(model.layout.domain.contains(points)[:, None], values, np.nan)


def assert_flat(model):
    points = probes(model.layout.domain)
    found = FlatModel(model)(torch.from_numpy(points)).numpy()
    np.testing.assert_allclose(found, expected(model, points), rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("count", [1, 2, 200])
def test_windows_and_materials_are_stacked(count):
    assert_flat(windowed(count))


@pytest.mark.parametrize("options", NETWORKS, ids=str)
def test_each_network_is_flattened(options):
    assert_flat(network(**options))


@pytest.mark.parametrize("operator", "+-&")
@pytest.mark.parametrize(
    "solid",
    [
        Polygon(((-0.8, 0.2), (0.8, 0.2), (0.0, 1.0), (0.6, 1.8), (-0.8, 1.8))),
        Cylinder((-0.5, 0.3, 0.5), (0.7, 1.5, 2.0), 0.6),
    ],
)
def test_holes_are_those_of_the_domain(solid, operator):
    size = len(solid.bounds[0])
    axes = (X, replace(Y, periodic=False), Axis("z", "space", 0.0, 3.0))[:size]
    box = Box((-1.0, 0.0, 0.0)[:size], (0.5, 2.0, 3.0)[:size])
    domain = Domain(axes, Combined(operator, (box, solid)))
    points = probes(domain)[3:]
    found = contains(domain, torch.from_numpy(points)).numpy()
    assert 0 < found.sum() < len(found) and (found == domain.contains(points)).all()


@pytest.mark.parametrize("make", [lambda: windowed(3), lambda: network("rbf-p")])
def test_onnxruntime_agrees_for_any_number_of_points(make, tmp_path):
    model = make()
    programs.write_onnx(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    points = probes(model.layout.domain)
    for own in (points, points[:1]):
        (found,) = session.run(["values"], {"points": own})
        np.testing.assert_allclose(found, expected(model, own), rtol=1e-12, atol=1e-12)
    names = session.get_modelmeta().custom_metadata_map
    assert json.loads(names["axes"]) == list(model.layout.domain.names)


def test_plain_torch_runs_the_program_without_pdec(tmp_path):
    model, file = windowed(3), tmp_path / "model.pt2"
    points = probes(model.layout.domain)
    np.save(tmp_path / "points.npy", points)
    programs.write_pt2(model, file)
    command = [sys.executable, "-c", ALONE, file, tmp_path / "points.npy"]
    names, one, every = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert names == {"axes": ["x", "y", "t"], "fields": ["u", "v", "k"]}
    np.testing.assert_allclose(every, expected(model, points), rtol=1e-12, atol=1e-12)
    np.testing.assert_allclose(one, every[:1], rtol=1e-12)
