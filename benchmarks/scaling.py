"""How a run's time and memory respond to a busy machine, to more points and to more weights."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

SPECS = Path(__file__).resolve().parents[1] / "specs"
# Each does a fixed amount of work, whatever the clock says.
CONTENDED = (
    "burgers",
    "navier_stokes --tol 0 --steps 20",
    "poisson_nd",
    "burgers --layers 16,16,16,16 --tol 0 --steps 30",
)
POINTS = (10_000, 100_000)
# Two rounds of steps each, because the first is not counted.
STEPPED = ("burgers --tol 0 --steps 10", "burgers --tol 0 --steps 110 --optimizer adam")
LARGE = "burgers --layers 80,80,80,80 --time 600"


@dataclass(frozen=True)
class Measured:
    result: dict
    history: list[dict]
    megabytes: float

    @property
    def seconds(self) -> float:
        return self.result["seconds"]

    @property
    def step_seconds(self) -> float:
        first, last = self.history[0], self.history[-1]
        return (last["seconds"] - first["seconds"]) / (last["step"] - first["step"])


def trained(*cases: str) -> list[Measured]:
    """All at once, each by the command line in a process of its own."""
    with TemporaryDirectory() as scratch:
        children = []
        for k, (name, *flags) in enumerate(map(str.split, cases)):
            (folder := Path(scratch, str(k))).mkdir()
            words = [sys.executable, "-m", "pdec", "train", SPECS / f"{name}.pde", *flags]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            child = subprocess.Popen([*words, "--out", "run"], cwd=folder, **quiet)
            children.append((child, folder / "run"))
        return [_measured(child, run) for child, run in children]


def _measured(child: subprocess.Popen, run: Path) -> Measured:
    peak = os.wait4(child.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    result, history = (json.loads((run / f"{n}.json").read_text()) for n in ("result", "history"))
    return Measured(result, history, peak)


@contextmanager
def one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def contention() -> Iterator[tuple[str, ...]]:
    yield "Run", "Seconds alone", "With a core busy", "Two at once"
    for case in CONTENDED:
        alone = trained(case)[0].seconds
        with one_core_busy():
            busy = trained(case)[0].seconds
        both = max(run.seconds for run in trained(case, case))
        yield f"`{case}`", f"{alone:.1f}", f"{busy / alone:.1f} ×", f"{both / alone:.1f} ×"


def points() -> Iterator[tuple[str, ...]]:
    yield "Run", *(f"{count:,} points" for count in POINTS), "Time", "Memory"
    for case in STEPPED:
        few, many = (trained(f"{case} --points {count}")[0] for count in POINTS)
        cells = (f"{run.step_seconds:.3f} s a step, {run.megabytes:.0f} MB" for run in (few, many))
        ratios = many.step_seconds / few.step_seconds, many.megabytes / few.megabytes
        yield f"`{case}`", *cells, *(f"{ratio:.1f} ×" for ratio in ratios)


def weights() -> Iterator[tuple[str, ...]]:
    yield "Run", "Weights", "Status", "Seconds", "L2 error", "Peak MB"
    (run,) = trained(LARGE)
    figures = f"{run.seconds:.0f}", f"{run.result['l2_errors']['u']:.1e}", f"{run.megabytes:.0f}"
    yield f"`{LARGE}`", f"{run.history[-1]['weights']:,}", run.result["status"], *figures


def main() -> None:
    tables = {table.__name__: table for table in (contention, points, weights)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    for name in parser.parse_args().only:
        for number, row in enumerate(tables[name]()):
            rule = "\n" + "| --- " * len(row) + "|" if number == 0 else ""
            print(f"| {' | '.join(row)} |{rule}", flush=True)
        print()


if __name__ == "__main__":
    main()
