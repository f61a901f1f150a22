import shutil

import pytest

from pdec import load


def rows(text):
    return [line.split(",") for line in text.splitlines()]


def test_a_moved_run_evaluates_at_full_precision(pdec, rod_run):
    header, row = rows(pdec("eval", rod_run, "--at", "t=1, x=0.3").stdout)
    assert header == ["x", "t", "T"]
    assert list(map(float, row)) == [0.3, 1, load(rod_run)(x=0.3, t=1)["T"]]
    assert float(row[2]) == pytest.approx(2.09, abs=1e-2)


def test_rows_keep_their_order_and_points_outside_get_empty_cells(pdec, rod_run, here):
    (here / "points.csv").write_text("probe;t;X\nfar;1;0,5\nout;2;0,5\nnear;0;0,25\n")
    result = pdec("eval", rod_run, "points.csv", "-o", "values.csv")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "1 of 3 points" in result.stderr
    header, far, out, near = rows((here / "values.csv").read_text())
    assert header == ["x", "t", "T"] and out == ["0.5", "2.0", ""]
    assert [float(far[2]), float(near[2])] == pytest.approx([2.25, 0.0625], abs=1e-2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give the points"),
        (["points.csv", "--at", "x=0,t=0"], "give the points"),
        (["--at", "x=0"], "each of x, t"),
        (["--at", "x=0,t=late"], "number for t"),
        (["--at", "x=0,t=0", "-o", "absent/values.csv"], "cannot write"),
        (["--at", "x=0,t=0", "--expr", "T_z"], "--expr:1:1"),
        (["points.csv"], "no column for t"),
        (["points.csv", "-o", "./points.csv"], "overwrite"),
    ],
)
def test_bad_input_is_named(pdec, rod_run, here, arguments, cause):
    (here / "points.csv").write_text("x,T\n0.5,0.5\n")
    result = pdec("eval", rod_run, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("name", ["result.json", "layout.json", "model.json", "model.safetensors"])
@pytest.mark.parametrize("content", [b"", b"{}", b"[1]"])
def test_a_damaged_run_is_bad_input(pdec, rod_run, here, name, content):
    shutil.copytree(rod_run, "run")
    (here / "run" / name).write_bytes(content)
    result = pdec("eval", "run", "--at", "x=0,t=0")
    assert result.exit_code == 2 and "cannot open the run" in result.stderr


def test_a_run_holds_only_data(rod_run):
    endings = {path.suffix for path in rod_run.rglob("*") if path.is_file()}
    assert endings == {".json", ".safetensors", ".pde", ".csv", ".png"}


@pytest.mark.parametrize("name", ["rod.pde", "run/result.json", "run/model.safetensors"])
def test_output_never_replaces_a_spec_or_a_run(pdec, rod_run, here, name):
    shutil.copytree(rod_run, "run")
    before = (here / name).read_bytes()
    result = pdec("eval", "run", "--at", "x=0,t=0", "-o", name)
    assert result.exit_code == 2 and "writes CSV" in result.stderr
    assert (here / name).read_bytes() == before
