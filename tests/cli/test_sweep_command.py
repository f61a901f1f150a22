import csv
import json
import runpy
import shutil
from pathlib import Path

import pytest

import pdec as api
from pdec.sweeps import sweep
from pdec.sweeps.grid import Grid
from pdec.sweeps.tasks import plan

ROOT = Path(__file__).parents[2]
QUICK = ("--tol", "0", "--steps", "1", "--layers", "4", "--out", "out")


def cells():
    with open("out/cells.csv", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def trained(monkeypatch):
    """Trains in this process, and lists the tasks. Ctrl-C comes after the third."""
    done = []

    def execute(work, tasks, jobs):
        for index, task in enumerate(tasks):
            answer = work(task)
            done.append(task)
            if len(done) == 3:
                raise KeyboardInterrupt
            yield index, answer

    monkeypatch.setattr(sweep, "execute", execute)
    return done


def test_a_sweep_agrees_with_single_runs_and_outlives_a_bad_cell(pdec, here):
    result = pdec("sweep", "decay.pde", "--vary", "k=2,oops", "--seeds", 2, "--jobs", 2, *QUICK)
    assert result.exit_code == 3, result.output
    assert [row["status"] for row in cells()] == ["limit", "failed"] * 2
    assert "oops" in cells()[1]["reason"]
    alone = api.train(api.compile("decay.pde", {"k": 2}), tol=0, steps=1, layers="4", seed=1)
    assert float(cells()[2]["error"]) == pytest.approx(alone.result.errors["y"], rel=1e-6)
    assert api.load(here / "out" / cells()[2]["run"]).settings.seed == 1
    assert (here / "out/plot.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_sweep_keeps_its_cells_and_goes_on(pdec, here, trained):
    command = ("sweep", "decay.pde", "--vary", "k=1,2,3,4", *QUICK)
    assert pdec(*command).exit_code == 130
    assert [row["status"] for row in cells()] == ["limit"] * 3 + ["not run"]
    assert pdec(*command).exit_code == 0
    assert len(trained) == len({task.run for task in trained}) == 4
    (trained[0].run / "score.json").write_text(json.dumps({"status": "limit"}))
    assert pdec(*command).exit_code == 0
    assert [task.run for task in trained[4:]] == [trained[0].run]


def test_a_cell_is_reused_only_if_nothing_changed(here):
    def name(spec="rod.pde", **flags):
        return plan(Grid((Path(spec),), (), flags), here / "out").tasks[0].run.name

    first = name()
    shutil.copytree(here / "data", here / "moved/data")
    shutil.copy("rod.pde", "moved")
    assert name("moved/rod.pde") == name(seed=0) == first
    names = [first, name(seed=1), name(time=5.0)]
    for path, old, new in (("data/rod.csv", "0.25", "0.26"), ("rod.pde", "2*t", "3*t")):
        (here / path).write_text((here / path).read_text().replace(old, new))
        names.append(name())
    assert len(set(names)) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.pde", "missing.pde"),
        ("decay.pde --vary kk=1,2", "kk"),
        ("decay.pde --vary k=1,2 --set k=3", "twice"),
        ("decay.pde --seeds 2 --seed 1", "twice"),
        ("decay.pde --metric speed", "no metric"),
        ("decay.pde --jobs 0", "--jobs"),
        ("decay.pde --out data", "holds other files"),
        ("clash.pde --vary points=1,2", "const.points"),
    ],
)
def test_bad_input_writes_nothing(pdec, here, arguments, message):
    (here / "clash.pde").write_text("const points = 1\n" + (here / "decay.pde").read_text())
    before = set(here.rglob("*"))
    result = pdec("sweep", *arguments.split())
    assert result.exit_code == 2 and message in result.output
    assert set(here.rglob("*")) == before


def test_the_papers_sweeps_name_real_specs_and_settings(pdec, monkeypatch):
    grids = {}
    monkeypatch.chdir(ROOT)
    for name, line in runpy.run_path("benchmarks/paper/run.py")["SWEEPS"].items():
        monkeypatch.setattr(
            "pdec.cli.sweep._sweep", lambda g, *_, n=name: grids.update({n: g}) or 0
        )
        assert pdec("sweep", *line.split()).exit_code == 0
        assert all(spec.is_file() for spec in grids[name].specs)
    assert len(grids["table1"].cells()) == 6 * 9
