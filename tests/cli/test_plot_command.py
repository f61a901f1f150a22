import shutil

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image

from pdec.results.plots.spectra import draw_spectra
from pdec.training.tangent_kernel import Spectrum


def test_a_moved_run_plots_its_spectra(pdec, rod_run, tmp_path):
    run = shutil.copytree(rod_run, tmp_path / "run")
    assert pdec("plot", run, "--ntk").exit_code == 0
    assert imread(run / "ntk.png")[..., :3].std() > 0.05
    assert pdec("plot", run, "--ntk", "-o", tmp_path / "new/a.SVG").exit_code == 0
    assert "(line 7)" in (tmp_path / "new/a.SVG").read_text()


def test_training_leaves_a_picture(rod_run):
    assert imread(rod_run / "summary.png")[..., :3].std() > 0.1


def test_a_failure_to_draw_keeps_the_run(pdec, here, monkeypatch):
    monkeypatch.setattr("pdec.results.plots.summary", lambda *_: 1 / 0)
    result = pdec("train", "decay.pde", "--tol", "1e-3")
    assert result.exit_code == 0 and "no picture was drawn" in result.output
    assert pdec("eval", "runs/decay", "--at", "t=1").exit_code == 0


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--times 0.125,0.75", "0.125"),
        ("--field T --at t=0.25", "T at t = 0.25"),
        ("--expr flux=-T_x", "flux"),
        ("--expr q=T_x --phase T,q", "phase plot at x = 0.5"),
        ("--error", "error in T"),
        ("--residual --resolution 20", "residual of"),
        ("--convergence", "estimated error"),
        ("--basis --resolution 20", "centres of T"),
    ],
)
def test_each_kind_of_picture_is_drawn(pdec, rod_run, tmp_path, flags, text):
    result = pdec("plot", rod_run, *flags.split(), "-o", tmp_path / "a.svg")
    assert result.exit_code == 0, result.output
    assert text in (tmp_path / "a.svg").read_text()


def test_a_gif_is_an_animation(pdec, rod_run, tmp_path):
    assert pdec("plot", rod_run, "--frames", 3, "-o", tmp_path / "a.gif").exit_code == 0
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--ntk", "-o", "a.csv"), ".png"),
        (("--animate", "-o", "a.png"), ".gif"),
        (("--error", "--data"), "choose one"),
        (("--convergence", "--at", "t=1"), "does not go with"),
        (("--frames", "3"), "without --animate"),
        (("--field", "u"), "the choices are T"),
        (("--at", "y=1"), "no axis y"),
        (("--at", "x=nan"), "outside"),
        (("--times", "0,2"), "outside"),
        (("--at", "x=0,t=0"), "every axis"),
        (("--stream", "T,T"), "two free axes"),
        (("--phase", "T"), "two real"),
        (("--data",), "has no `data`"),
    ],
)
def test_what_cannot_be_drawn_is_refused(pdec, rod_run, flags, message):
    result = pdec("plot", rod_run, *flags)
    assert result.exit_code == 2 and message in result.output


def test_a_run_without_its_spec_is_refused(pdec, rod_run, tmp_path):
    run = shutil.copytree(rod_run, tmp_path / "run", ignore=shutil.ignore_patterns("*.pde"))
    result = pdec("plot", run, "--ntk")
    assert result.exit_code == 2 and "cannot read the spec" in result.output


def test_each_term_is_a_curve_and_its_name_stays_text():
    terms = [Spectrum("_a$^$", 3, np.array([2.0, 1.0, 0.0])), Spectrum("b", 0, np.empty(0))]
    figure = draw_spectra("$^$", terms)
    figure.canvas.draw()
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[2, 1], []]
    assert len(figure.legends[0].texts) == 2
