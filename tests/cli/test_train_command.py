import json
import math
import shutil
import signal

import numpy as np
import pytest

from pdec import load
from pdec.cli.progress import PlainLines
from pdec.settings import NAMES
from pdec.training.outcome import Progress

SMALL = ("--layers", "6", "--features", "8")
BRIEF = (*SMALL, "--tol", "0", "--steps", "1")


def document(path):
    return json.loads(path.read_text())


def test_compile_then_train_solves_and_reports_the_true_errors(pdec, here):
    pdec("compile", "decay.pde")
    assert pdec("train", *SMALL).exit_code == 0
    result = document(here / "runs/decay/result.json")
    assert (result["format"], result["status"]) == (1, "converged")
    assert result["error_estimate"] <= 1e-4 and result["errors"]["y"] <= 1e-4
    t = (np.arange(4000) + 0.5) / 4000
    rms = np.sqrt(np.mean((load("runs/decay")(t=t)["y"] - np.exp(-t)) ** 2))
    assert result["errors"]["y"] == pytest.approx(rms / np.exp(-t).std(), rel=0.01)
    assert result["l2_errors"]["y"] == pytest.approx(rms / np.exp(-2 * t).mean() ** 0.5, rel=0.01)


def test_set_changes_the_answer_and_leaves_generated_alone(pdec, here):
    assert pdec("train", "decay.pde", "--set", "k=2", *SMALL).exit_code == 0
    assert load("runs/decay")(t=1)["y"] == pytest.approx(math.exp(-2), abs=1e-3)
    assert not (here / "generated").exists()


def test_a_stale_module_is_compiled_again_with_its_overrides(pdec, here):
    pdec("compile", "decay.pde", "--set", "k=2")
    spec = here / "decay.pde"
    spec.write_text(spec.read_text().replace("y = 1 at", "y = 3 at"))
    assert pdec("train", *SMALL).exit_code == 0
    assert load("runs/decay")(t=1)["y"] == pytest.approx(3 * math.exp(-2), abs=1e-3)
    assert pdec("compile", "decay.pde", "--set", "k=2", "--check").exit_code == 0


def test_a_named_spec_is_trained_as_written(pdec, here):
    pdec("compile", "decay.pde", "--set", "k=2")
    pdec("train", "decay.pde", *BRIEF)
    assert document(here / "runs/decay/inputs.json")["overrides"] == {}


def test_a_module_trains_without_its_spec(pdec, here):
    pdec("compile", "decay.pde", "-o", "modules")
    (here / "decay.pde").unlink()
    assert pdec("train", "modules/decay.py", *BRIEF).exit_code == 0
    assert pdec("train", "modules/decay.py", "--set", "k=3", *BRIEF).exit_code == 0
    assert document(here / "runs/decay/inputs.json")["overrides"] == {"k": "3"}


def test_flags_override_the_train_line_and_a_missed_tolerance_exits_3(pdec, here):
    with (here / "decay.pde").open("a") as spec:
        spec.write("train tol = 1e-14, seed = 7, steps = 500\n")
    result = pdec("train", "decay.pde", "--steps", "1", *SMALL)
    assert result.exit_code == 3 and "short of the tolerance" in result.stderr
    settings = document(here / "runs/decay/settings.json")
    assert (settings["tol"], settings["seed"], settings["steps"]) == (1e-14, 7, 1)
    assert document(here / "runs/decay/result.json")["status"] == "limit"


def test_an_earlier_run_is_kept(pdec, here):
    for seed in (1, 2):
        pdec("train", "decay.pde", "--seed", seed, *BRIEF)
    assert [load(run).settings.seed for run in ("runs/decay.1", "runs/decay")] == [1, 2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_saved(pdec, here, monkeypatch, number):
    pending = [number]

    def interrupt(self, now):
        if pending:
            signal.raise_signal(pending.pop())

    monkeypatch.setattr(PlainLines, "__call__", interrupt)
    assert pdec("train", "decay.pde", "--tol", "0", "--time", "10", *SMALL).exit_code == 130
    assert load("runs/decay").result.status == "interrupted"


def test_no_argument_needs_one_compiled_module(pdec, here):
    result = pdec("train")
    assert result.exit_code == 2 and "nothing has been compiled" in result.stderr
    pdec("compile", "decay.pde", "rod.pde")
    result = pdec("train")
    assert result.exit_code == 2 and "decay.py" in result.stderr and "rod.py" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["decay.pde", "--embedding", "fourrier"], "did you mean 'fourier'"),
        (["decay.pde", "--tol", "small"], "tol must be"),
        (["decay.pde", "--out", "rod.pde/run"], "cannot save the run"),
        (["decay.pde", "--out", "data"], "holds other files"),
        (["rod.pde"], "no column for"),
        (["absent.pde"], "absent.pde"),
        (["absent.py"], "absent.py"),
    ],
)
def test_bad_input_stops_before_training_and_writes_nothing(pdec, here, arguments, cause):
    (here / "data/rod.csv").write_text("x,t,speed\n0,0,1\n")
    before = set(here.rglob("*"))
    result = pdec("train", *arguments)
    assert result.exit_code == 2 and cause in result.stderr
    assert "training" not in result.stderr and set(here.rglob("*")) == before


def test_the_spec_in_a_run_compiles_again(pdec, rod_run, here):
    shutil.copytree(rod_run, "copy")
    assert pdec("compile", "copy/spec/rod.pde").exit_code == 0
    assert (here / "copy/spec/data/rod.csv").read_bytes() == (here / "data/rod.csv").read_bytes()


def test_every_setting_has_a_flag(pdec):
    text = pdec("train", "--help").stdout
    assert [name for name in NAMES if f"--{name} " not in text] == []


def test_plain_progress_has_a_line_for_each_stage_and_few_between(capsys):
    show = PlainLines()
    for step in range(50):
        show(Progress(step, step / 10, "coarse" if step < 25 else "fine", 1.0, None, 1, 1))
    lines = capsys.readouterr().err.splitlines()
    assert [int(line.split()[3]) for line in lines] == [0, 20, 25, 45]


@pytest.mark.parametrize("flag", ["--optimizer=adam", "--preset=paper"])
def test_the_papers_choices_train(pdec, here, flag):
    result = pdec("train", "decay.pde", flag, "--steps", "1", "--tol", "0", "--points", "50")
    assert result.exit_code == 0 and "and 1 steps" in result.stdout
