"""Two processes on this machine must give what one gives."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import pdec

SPEC = Path(__file__).parents[2] / "specs/inverse_lorenz.pde"
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
TORCHRUN += ["--local-addr", "127.0.0.1", "--nproc-per-node", "2"]
COMPARISON = """
import sys

import numpy as np
import torch

import pdec
from pdec.cli import torchrun
from pdec.settings import Settings
from pdec.training import strategy
from pdec.training.dense import DenseLinearisation
from pdec.training.gradient import loss_and_gradient
from pdec.training.run import Run
from pdec.training.team import SharedLinearisation, shared_among
from pdec.training.workers import Workers

module = pdec.compile(sys.argv[1]).module
if torchrun.is_follower():
    sys.exit(torchrun.follow(module, 1))


def system_for(processes):
    rng = np.random.default_rng(0)
    run = Run(module, Settings(embedding="rbf-p"), Workers(), torch.device("cpu"), rng)
    run.processes = processes
    collocation, (model,) = strategy.posed(run, *strategy.surveyed(module))
    return collocation.system(model, collocation.even(301)), model.weights


(whole, weights), (split, _) = system_for(1), system_for(2)
one = DenseLinearisation(whole, weights)
with torchrun._joined(module):
    shared = shared_among(2, split)
    assert 0.4 < shared.leader.system.rows / whole.rows < 0.6
    two = SharedLinearisation(shared, weights)
    pairs = [
        (one.gram, two.gram),
        (one.gradient, two.gradient),
        (one.gram @ weights, two.vjp(two.jvp(weights))),
        (one.gradient, two.vjp(shared.residual(weights))),
        *zip(loss_and_gradient(whole, weights), shared.loss_and_gradient(weights)),
    ]
print(max(float((a - b).abs().max() / a.abs().max()) for a, b in pairs))
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback")


def launched(folder, *words):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*TORCHRUN, *words], cwd=folder, env=environment, **pipes)


def finished(folder, *words):
    with launched(folder, *words) as launcher:
        out, errors = launcher.communicate(timeout=200)
    assert launcher.returncode == 0, errors
    return out


def test_the_gram_matrix_and_gradient_are_those_of_one_process(tmp_path):
    (tmp_path / "compare.py").write_text(COMPARISON)
    assert float(finished(tmp_path, "compare.py", SPEC)) < 1e-12


def test_a_run_converges_as_one_process_does(tmp_path):
    spec = SPEC.with_name("diffusion.pde")
    out = finished(tmp_path, "-m", "pdec", "train", spec, "--layers", "8,8", "--tol", "1e-3")
    assert out.count("converged after") == 1
    two, one = pdec.load(tmp_path / "runs/diffusion"), pdec.train(spec, layers=(8, 8), tol=1e-3)
    assert two.result.steps == one.result.steps
    assert two.result.errors["u"] == pytest.approx(one.result.errors["u"], rel=1e-3)


def test_ending_the_launcher_saves_the_best_model(tmp_path):
    with launched(tmp_path, "-m", "pdec", "train", SPEC, "--layers", "8", "--tol", "0") as launcher:
        next(line for line in launcher.stderr if " step " in line)
        launcher.send_signal(signal.SIGTERM)
        out, _ = launcher.communicate(timeout=200)
    assert "saved in" in out
    assert pdec.load(tmp_path / "runs/inverse_lorenz").result.status == "interrupted"
