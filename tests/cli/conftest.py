import shutil
from contextlib import chdir

import pytest
from typer.testing import CliRunner

from pdec.cli.app import app

DECAY = """\
time t in [0, 1]
field y
const k = 1

y' = -k*y
y = 1 at t = 0
exact y = exp(-k*t)
"""

ROD = """\
space x in [0, 1]
time t in [0, 1]
field T

T_t = T_xx
T = x^2  at t = 0
T = 2*t + x^2  on boundary
reference "data/rod.csv"
"""


def invoke(*arguments):
    return CliRunner().invoke(app, [str(word) for word in arguments], catch_exceptions=False)


def write_specs(folder):
    (folder / "decay.pde").write_text(DECAY)
    (folder / "rod.pde").write_text(ROD)
    (folder / "data").mkdir()
    rows = [f"{x / 4},{t / 4},{t / 2 + x * x / 16}" for x in range(5) for t in range(5)]
    (folder / "data/rod.csv").write_text("\n".join(["x,t,T", *rows]))


@pytest.fixture
def pdec():
    return invoke


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The current folder, with two small specs in it."""
    write_specs(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def rod_run(tmp_path_factory):
    """A run that has been moved, and whose spec is gone."""
    origin, elsewhere = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("elsewhere")
    write_specs(origin)
    with chdir(origin):
        result = invoke("train", "rod.pde", "--tol", "1e-3", "--layers", "8", "--features", "12")
    assert result.exit_code == 0, result.output
    shutil.move(origin / "runs/rod", elsewhere / "copy")
    shutil.rmtree(origin)
    return elsewhere / "copy"
