import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from pdec.inspection.marks import COLOURS

SPECS = Path(__file__).parents[2] / "specs"

PLATE = """\
const hot = 400
region hole = disc((1, 0.5), 0.25)
space x, y in box([0, 2], [0, 1]) - hole
field T
lap(T) = 0
T = hot  on hole
T = 300  on x = 0
dn(T) = 0  on rest
"""


def test_each_piece_is_listed_with_its_size_and_its_line(pdec, here):
    (here / "plate.pde").write_text(PLATE)
    result = pdec("check", "plate.pde", "--set", "hot=500")
    assert result.exit_code == 0
    for expected in (
        "space x in [0, 2]",
        "T(x, y)",
        "hot = 500",
        "line 5: lap(T) = 0",
        "(length 1.57)\n    line 6: T = hot on hole",
        "(length 1)\n    line 7: T = 300 on x = 0",
        "(length 5)\n    line 8: dn(T) = 0 on rest",
        "T varies by about 100 around 400",
    ):
        assert expected in result.output
    assert "no condition" not in result.output
    assert not (here / "generated").exists()


def test_an_outflow_is_listed_as_bare_and_a_period_as_derived(pdec, here):
    start = "time t in [0, 1]\nfield u\nu_t + u_x = 0\nu = sin(2*pi*x)  at t = 0\n"
    (here / "open.pde").write_text(f"space x in [0, 1]\n{start}u = -sin(2*pi*t)  on x = 0\n")
    (here / "ring.pde").write_text(f"space x in [0, 1]\nperiodic x\n{start}")
    assert "no condition" in pdec("check", "open.pde").output
    assert "Derived conditions\n  periodic" in pdec("check", "ring.pde").output


@pytest.mark.parametrize(("spec", "pieces"), [("decay", 1), ("rod", 2), ("plate", 3)])
def test_each_piece_is_drawn_in_its_own_colour(pdec, here, spec, pieces):
    (here / "plate.pde").write_text(PLATE)
    assert pdec("check", f"{spec}.pde", "--plot", "out.png").exit_code == 0
    pixels = imread(here / "out.png")[..., :3]
    above_legend = pixels[: -35 * pieces]
    seen = [(np.abs(above_legend - to_rgb(c)).max(axis=-1) < 0.01).sum() > 20 for c in COLOURS]
    assert np.flatnonzero(seen).tolist() == list(range(pieces))


def test_a_name_is_not_read_as_mathematics(pdec, here):
    (here / "decay.pde").rename(here / "$a^^b$.pde")
    assert pdec("check", "$a^^b$.pde", "--plot", "out.svg").exit_code == 0
    assert "$a^^b$" in (here / "out.svg").read_text()


def test_bad_input_is_refused_before_anything_is_shown(pdec, here):
    (here / "part.pde").write_text('space x, y, z in mesh("gone.stl")\nfield u\nu = 0\n')
    for arguments, message in (
        (["rod.pde", "--plot", "rod.pde"], "must end in"),
        (["part.pde"], "there is no file gone.stl"),
    ):
        result = pdec("check", *arguments)
        assert result.exit_code == 2
        assert message in result.output
        assert "Coordinates" not in result.output


def test_a_part_is_drawn_solved_and_evaluated_with_its_file_gone(pdec, here):
    shutil.copytree(SPECS / "parts", here / "parts")
    shutil.copy(SPECS / "poisson_part.pde", here)
    assert pdec("check", "poisson_part.pde", "--plot", "part.png").exit_code == 0
    assert pdec("train", "poisson_part.pde", "--tol", "1e-2", "--out", "run").exit_code == 0
    for folder in ("parts", "run/spec"):
        shutil.rmtree(here / folder)
    points = ["--at", "x=-0.3,y=0.3,z=0.1", "--at", "x=0,y=0,z=0.1"]
    command = [sys.executable, "-m", "pdec", "eval", "run", *points]
    _, solid, bore = subprocess.run(command, capture_output=True, text=True).stdout.split()
    exact = np.exp(-0.3) * np.sin(0.9) * np.cos(0.2)
    assert float(solid.split(",")[-1]) == pytest.approx(exact, abs=1e-2)
    assert bore.endswith(",")


def test_an_interface_is_listed_with_its_formulas(pdec, here):
    ends = "T = 0  on x = 0\nT = 1  on x = 1\n"
    spec = f"space x in [0, 1]\nfield T\nlet k = 3 if x > 0.5 else 2\ndiv(k*grad(T)) = 0\n{ends}"
    (here / "wall.pde").write_text(spec)
    shown = pdec("check", "wall.pde").output
    for expected in ("interface at x = 0.5", "T(+) - T(-) = 0", "3*T_x(+) - 2*T_x(-) = 0"):
        assert expected in shown


def test_clashing_corners_are_listed_with_both_values(pdec, here):
    (here / "block.pde").write_text(
        "space x in [0, 1]\ntime t in [0, 1]\nfield T\nT_t = T_xx\n"
        "T = 400 at t = 0\nT = 300 on x = 0\nT = 400 on x = 1\n"
    )
    listed = pdec("check", "block.pde").output.partition("Clashing corners\n")[2]
    assert listed.startswith("  at x = 0, t = 0, T is 400 by line 5 and 300 by line 6\n\n")


def test_an_angle_under_lap_draws_a_warning(pdec, here):
    (here / "wedge.pde").write_text(
        "space r in [1, 2], theta in [0, 1]\nfield u\nlap(u) = 0\nu = r on boundary\n"
    )
    assert "'theta' looks like an angle" in pdec("check", "wedge.pde").output
