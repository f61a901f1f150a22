import shutil

import numpy as np
import pytest
from matplotlib.image import imread

from pdec.results.plots.spectra import draw_spectra
from pdec.training.tangent_kernel import Spectrum


def test_a_moved_run_plots_its_spectra(pdec, rod_run, tmp_path):
    run = shutil.copytree(rod_run, tmp_path / "run")
    assert pdec("plot", run, "--ntk").exit_code == 0
    assert imread(run / "ntk.png")[..., :3].std() > 0.05
    assert pdec("plot", run, "--ntk", "-o", tmp_path / "new/a.SVG").exit_code == 0
    assert "(line 7)" in (tmp_path / "new/a.SVG").read_text()


@pytest.mark.parametrize(
    ("flags", "message"), [((), "not implemented yet"), (("--ntk", "-o", "a.csv"), ".png")]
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
