import errno
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import pdec
from pdec.cli.app import app
from pdec.errors import InputError
from pdec.results import checkpoints, journal
from pdec.results.job import prepare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SWING = """\
time t in [0, 20]
field y
const k = 2
y'' = -k^2*y
y = 1 at t = 0
y' = 0 at t = 0
exact y = cos(k*t)
"""
BEND = """\
space x in [0, 1]
field u
let g = sin(25*x)
u_xx - u^3 = -625*g - g^3
u = g on boundary
exact u = g
"""
GENTLE = BEND.replace("25*x", "2*x").replace("625", "4")
NETWORK = {"layers": (6,), "features": 8, "points": 64, "preset": "paper", "threads": 1}
# The 20 kills of a release are PDEC_KILLS=20.
KILLS = int(os.environ.get("PDEC_KILLS", 3))


def compiled(folder, text):
    (folder / "a.pde").write_text(text)
    return pdec.compile(folder / "a.pde")


def command(*words):
    return CliRunner().invoke(app, ["train", *map(str, words)], catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return pdec.train(compiled(tmp_path, BEND), out="run", tol=1e-3, seed=5).folder


@pytest.mark.parametrize("text", [SWING, BEND], ids=["windows", "levels"])
def test_a_spline_run_in_pieces_is_the_run_in_one(tmp_path, text):
    problem, out = compiled(tmp_path, text), tmp_path / "run"
    whole = pdec.train(problem, tol=1e-8)
    steps = whole.result.steps
    for limit in (steps // 3, 2 * steps // 3):
        assert (
            pdec.train(problem, out=out, resume=True, tol=1e-8, steps=limit).result.steps == limit
        )
    pieced = pdec.train(problem, out=out, resume=True, steps=10**6)
    assert pieced.result.status == "converged" and pieced.result.steps <= steps + 2
    assert [line.weights for line in pieced.history] == [line.weights for line in whole.history]
    assert pieced.result.error_estimate == pytest.approx(whole.result.error_estimate, rel=0.01)
    assert max(pieced.result.errors.values()) <= 1e-8
    assert not out.with_name("run.1").exists()


@pytest.mark.parametrize("optimizer", ["lm", "adam", "lbfgs", "adam+lbfgs"])
def test_a_network_goes_on_from_its_weights(tmp_path, optimizer):
    problem, out = compiled(tmp_path, GENTLE), tmp_path / "run"
    steps = 10 if optimizer == "lm" else 40
    first = pdec.train(problem, out=out, tol=0, steps=steps, optimizer=optimizer, **NETWORK)
    second = pdec.train(problem, out=out, resume=True, steps=steps + 2)
    # The preset keeps its points, so that losses can be compared.
    assert second.history[:-1] == first.history and second.result.steps == steps + 2
    assert second.history[-1].loss < first.history[-1].loss
    assert (second.result.error_estimate or math.inf) <= (first.result.error_estimate or math.inf)


def test_a_tolerance_is_tightened_from_the_folder_alone(run):
    before = pdec.load(run)
    Path("a.pde").unlink()
    result = command(run, "--resume", "--tol", "1e-10")
    assert result.exit_code == 0 and "resuming" in result.stderr
    after, x = pdec.load(run), np.linspace(0, 1, 999)
    assert after.settings.seed == 5 and after.history[: len(before.history)] == before.history
    assert np.abs(after(x=x)["u"] - np.sin(25 * x)).max() < 1e-9
    assert not (run / journal.JOURNAL).exists()


@pytest.mark.parametrize("flags", [{}, {"tol": 1e-12, "steps": 1}, {"tol": 1.0}])
def test_a_resume_that_takes_no_step_keeps_the_result(run, flags):
    before, after = pdec.load(run), pdec.train("a.pde", out=run, resume=True, **flags)
    assert torch.equal(after.model.weights, before.model.weights)
    assert after.result.error_estimate == before.result.error_estimate


def test_with_nothing_to_resume_it_starts_afresh(run):
    result = command("a.pde", "--resume", "--out", "other")
    assert result.exit_code == 0 and "starts afresh" in result.stderr


def newer(run):
    (run / "result.json").write_text(json.dumps({"format": 2}))


@pytest.mark.parametrize(
    ("harm", "flags", "cause"),
    [
        (lambda run: Path("a.pde").write_text(GENTLE), [], "a.pde differs"),
        (lambda run: None, ["--layers", "4"], "another model"),
        (newer, [], "has format 2"),
        (lambda run: (run / "model.safetensors").write_bytes(b"cut"), [], "damaged"),
        (lambda run: (run / "resume.json").write_text("{"), [], "start afresh"),
        (lambda run: (run / "resume.json").unlink(), [], "start afresh"),
        (lambda run: (run / journal.JOURNAL).write_text("cut"), [], "checkpoint.zip is damaged"),
    ],
)
def test_what_cannot_be_resumed_is_left_alone(run, harm, flags, cause):
    harm(run)
    before = contents(run)
    result = command("a.pde", "--resume", "--out", run, *flags)
    assert result.exit_code == 2 and cause in result.stderr and contents(run) == before


def test_a_read_only_run_is_refused(run, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(InputError, match="read-only"):
        pdec.train("a.pde", out=run, resume=True)


def test_one_folder_takes_one_training_at_a_time(run):
    first = prepare(pdec.compile("a.pde").module, {}, run, resume=True)
    with pytest.raises(InputError, match="another training"):
        pdec.train("a.pde", out=run)
    first.run()
    assert pdec.train("a.pde", out=run).earlier.name == "run.1"


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("everywhere", [False, True])
def test_a_full_disk_harms_no_earlier_result(run, monkeypatch, resume, everywhere):
    write, before, told = journal.write, contents(run), []

    def full(path, content):
        if everywhere or not any(part.startswith("pdec-") for part in path.parts):
            write(path, content[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

    def await_warning(progress):
        for _ in range(1000):
            time.sleep(0 if told else 0.01)

    monkeypatch.setattr(journal, "write", full)
    monkeypatch.setattr(checkpoints, "SECONDS", 0.01)
    job = prepare(pdec.compile("a.pde").module, {"tol": 1e-9}, run, resume)
    with pytest.raises(InputError, match="No space left") as caught:
        job.run(lambda now: now.step > 5 and await_warning(now), told.append)
    assert len(told) == 1 and "training goes on" in told[0] and contents(run) == before
    if not everywhere:
        rescue = str(caught.value).split("saved in ")[1].removesuffix(" instead")
        assert pdec.load(rescue).result.status == "converged"


def test_a_kill_while_the_files_are_replaced_leaves_the_new_result(run, monkeypatch):
    monkeypatch.setattr(journal, "settle", lambda files, run: (run / "model.json").write_text(""))
    pdec.train("a.pde", out=run, resume=True, tol=1e-9)
    assert pdec.load(run).result.error_estimate <= 1e-9
    assert zipfile.is_zipfile(run / journal.JOURNAL)


CHILD = """
import pdec, time
from pdec.results import checkpoints
checkpoints.SECONDS = 0.02
def show(now):
    print(now.step, flush=True)
    time.sleep(0.05)
pdec.train("a.pde", out="run", resume=True, tol=1e-8, on_progress=show)
"""


def test_a_killed_run_evaluates_and_resumes(tmp_path):
    span = 30 * KILLS
    problem = compiled(tmp_path, SWING.replace("20", str(span)))
    rng, steps, out = np.random.default_rng(0), 0, tmp_path / "run"
    for _ in range(KILLS):
        with subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", CHILD], cwd=tmp_path, stdout=subprocess.PIPE
        ) as child:
            try:
                seen = int(child.stdout.readline())
                while not out.exists() or pdec.load(out).result.steps < seen:
                    assert child.poll() is None
                time.sleep(rng.uniform(0, 0.3))
            finally:
                child.kill()
        stored = pdec.load(out)
        assert child.returncode == -signal.SIGKILL and steps < seen <= stored.result.steps
        assert np.isfinite(stored(t=span / 2)["y"])
        steps = stored.result.steps
    end = pdec.train(problem, out=out, resume=True, tol=1e-4)
    assert end.history[: len(stored.history)] == stored.history
    assert end.result.errors["y"] <= 1e-4 and end.result.status == "converged"
