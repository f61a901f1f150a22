"""Files as users save them, through the compiler and the solver."""

import pytest

import pdec
from pdec.results.columns import coordinate_columns
from pdec.tables import read_table

PLATE = 'space r, z in polygon("outline.csv")\nfield u\nlap(u) = 1\nu = 0 on boundary\n'


@pytest.mark.parametrize("header", ["", "Plate\n", "R [mm];Z [mm]\n", "x;y\n[m];[m]\n"])
def test_an_outline_under_any_header(tmp_path, header):
    (tmp_path / "outline.csv").write_text(header + "-1;0\n4,5;0\n0;2\n")
    (tmp_path / "plate.pde").write_text(PLATE)
    axes = pdec.compile(tmp_path / "plate.pde").module.layout.domain.axes
    assert [(axis.low, axis.high) for axis in axes] == [(-1, 4.5), (0, 2)]


def test_observations_under_titles_with_units(problems):
    assert pdec.train(problems["decay"]).result.unknowns["k"]["value"] == pytest.approx(1, abs=1e-4)


def test_an_empty_coordinate_is_refused_with_its_row(tmp_path, problems):
    (tmp_path / "points.csv").write_text("x,t\n1,0\n\n2,\n")
    with pytest.raises(pdec.InputError, match="row 4: the coordinate 't' is empty"):
        coordinate_columns(read_table(tmp_path / "points.csv"), problems["rod"].module.layout)
