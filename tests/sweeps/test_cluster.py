import csv
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import pdec
from pdec.cli.app import app
from pdec.sweeps.grid import Grid
from pdec.sweeps.tasks import plan

SPEC = """time t in [0, 1]
field y
unknown k in [0, 5]
data "{}"
y' = -k*y
y(0) = 1
exact y = exp(-2*t)
exact k = 2
"""
QUICK = ("--tol", "0", "--steps", "2", "--layers", "4")
SWEEP = ("sweep", "specs/decay.pde", "--seeds", "2", *QUICK)


@pytest.fixture(scope="module")
def head():
    """One node with one CPU, which listens on the loopback address and calls no other."""
    # Ray's sockets need a shorter path than pytest's folders have.
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Loopback only, on Linux too.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_TMPDIR", scratch)
        patch.setenv("TMPDIR", scratch)
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        patch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", False)  # If Ray was imported earlier.
        # Even with the dashboard and statistics off, this process asks for cloud metadata.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster()
        try:
            yield cluster.add_node(include_dashboard=False, include_log_monitor=False)
        finally:
            cluster.shutdown()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("specs").mkdir()
    Path("specs/decay.pde").write_text(SPEC.format("../measured.csv"))
    Path("measured.csv").write_text("t,y\n0.25,0.6065\n0.5,0.3679\n1,0.1353\n")


def invoke(*arguments):
    return CliRunner().invoke(app, arguments)


def cells(out):
    with open(f"{out}/cells.csv", encoding="utf-8") as stream:
        return [{k: v for k, v in r.items() if "seconds" not in k} for r in csv.DictReader(stream)]


def processes(head, fact):
    """The cluster's processes with a fact of each, but for those that have just ended."""
    import psutil  # Ray brings it.

    roots = [psutil.Process(p.process.pid) for kind in head.all_processes.values() for p in kind]
    for process in {*roots, *(child for root in roots for child in root.children(recursive=True))}:
        with suppress(psutil.NoSuchProcess):
            yield process, getattr(process, fact)()


def start_sweep(head, *more):
    """The command, and the worker that has begun its first cell."""
    scratch = Path(os.environ["TMPDIR"])
    before = set(scratch.glob("pdec-cell-*"))
    main = [sys.executable, "-c", "from pdec.cli.app import app; app()"]
    words = [*main, *SWEEP, "--ray", head.address, "--out", "far", *more]
    with open("table.txt", "wb") as table:
        command = subprocess.Popen(words, stdout=table)
    deadline = time.monotonic() + 120
    while set(scratch.glob("pdec-cell-*")) == before:
        if command.poll() is not None or time.monotonic() > deadline:
            command.kill()
            pytest.fail("no cell began")
        time.sleep(0.01)
    (worker,) = (p for p, title in processes(head, "cmdline") if "pdec_cell" in str(title))
    return command, worker


def test_a_sweep_outlives_a_worker_and_equals_a_local_one(head):
    command, worker = start_sweep(head)
    os.kill(worker.pid, signal.SIGKILL)
    assert command.wait(120) == 0
    assert list(Path(os.environ["TMPDIR"]).glob("pdec-cell-*")), "the cell ended before its worker"
    local = invoke(*SWEEP, "--out", "near")
    assert local.exit_code == 0 and Path("table.txt").read_text(encoding="utf-8") == local.stdout
    assert [row["status"] for row in cells("far")] == ["limit"] * 2
    for far, near in zip(cells("far"), cells("near"), strict=True):
        for figure in ("error", "l2", "estimate", "unknowns"):
            assert float(far.pop(figure)) == pytest.approx(float(near.pop(figure)), rel=1e-6)
        assert far == near
        runs = [Path(out, far["run"]) for out in ("far", "near")]
        assert len({frozenset(p.relative_to(run) for p in run.rglob("*")) for run in runs}) == 1
        assert pdec.load(runs[0]).settings.threads == 1
    assert "2 finished earlier" in invoke(*SWEEP, "--out", "far").output


def test_ctrl_c_ends_the_cell_in_progress(head):
    command, worker = start_sweep(head, "--steps", "1000000", "--time", "100")
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 130
    worker.wait(60)
    assert [row["status"] for row in cells("far")] == ["not run"] * 2


def test_a_cell_that_always_kills_its_worker_fails_alone(head, tmp_path, monkeypatch):
    from pdec.sweeps import cluster

    class Fatal:
        """Unpickling this counts an attempt and ends the process."""

        def __reduce__(self):
            count = f"open({str(tmp_path / 'attempts')!r}, 'ab', 0).write(b'.')"
            return exec, (f"{count}; import os; os._exit(1)",)

    (good,) = plan(Grid((Path("specs/decay.pde"),), flags={"steps": 1}), Path("far")).tasks
    parcel = cluster.pack(good)
    fatal = replace(good, code="")
    monkeypatch.setattr(cluster, "pack", lambda task: parcel if task is good else Fatal())
    # The node must do with what it is sent.
    shutil.rmtree("specs")
    os.remove("measured.csv")
    with cluster.joined(head.address, [good]):
        found = dict(cluster.execute([fatal, good], 1))
    assert "lost 3 times" in found[0].reason and Path("attempts").read_text() == "..."
    assert found[1].figures["unknowns"] is not None and (good.run / "score.json").exists()


def test_what_cannot_run_is_refused_before_anything_is_written(head, monkeypatch):
    from pdec.sweeps import cluster

    def refusal(address, *more):
        result = invoke(*SWEEP, "--ray", address, *more)
        assert result.exit_code == 2 and not Path("runs").exists()
        return result.output

    assert "HOST:PORT" in refusal("local")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "cannot join" in refusal(f"127.0.0.1:{deaf.getsockname()[1]}")
    assert "needs 2 CPUs" in refusal(head.address, "--threads", "2")
    monkeypatch.setattr(cluster, "VERSION", "0.0.1")
    assert "install pdec 0.0.1 there" in refusal(head.address)
    Path("specs/decay.pde").write_text(SPEC.format(Path("measured.csv").resolve()))
    assert "relative to the spec" in refusal(head.address)
    monkeypatch.delattr("pdec.sweeps.cluster")
    monkeypatch.delitem(sys.modules, "pdec.sweeps.cluster")
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "pip install '.[ray]'" in refusal(head.address)


def test_the_cluster_listens_on_this_machine_only(head):
    sockets = [s for _, held in processes(head, "net_connections") for s in held]
    hosts = {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}
    assert hosts and hosts <= {"127.0.0.1", "::1"}
