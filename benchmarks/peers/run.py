"""Race pdec against other solvers, and write table.md and plot.png.

    python benchmarks/peers/run.py --out runs/peers --time 90

Each run has a fresh process and every core. One whose JSON file is in --out is not repeated.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

import report
from problems import PROBLEMS

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "requirements.txt"
GRACE_SECONDS = 300
ENVIRONMENT = {
    "DDE_BACKEND": "pytorch",
    "CUDA_VISIBLE_DEVICES": "",
    "JAX_PLATFORMS": "cpu",
    # XLA's older code generator compiles these small networks sooner.
    "XLA_FLAGS": "--xla_cpu_use_fusion_emitters=false",
}


def peers_python(folder: Path) -> Path:
    """The peers' interpreter. Its packages are installed once for each list of requirements."""
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    wanted = REQUIREMENTS.read_text()
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        # torch goes first, so that no peer chooses another build of it.
        torch = next(line for line in wanted.splitlines() if line.startswith("torch=="))
        for packages in ([torch], ["-r", REQUIREMENTS]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        stamp.write_text(wanted)
    return python


def race(python: Path, solver: str, problem: str, seconds: float, record: Path) -> bool:
    """A run that fails leaves its log but no record, so it is tried again next time."""
    draft = record.with_suffix(".part")
    command = [python, HERE / f"solve_{solver}.py", problem, str(seconds), draft]
    environment = os.environ | ENVIRONMENT
    started = time.perf_counter()
    with record.with_suffix(".log").open("w") as log:
        try:
            limit = 2 * seconds + GRACE_SECONDS
            subprocess.run(
                command, env=environment, stdout=log, stderr=log, timeout=limit, check=True
            )
        except subprocess.SubprocessError as error:
            print(f"{error} See {log.name}.", file=sys.stderr)
            return False
    facts = {"solver": solver, "problem": problem, "budget": seconds}
    facts["process"] = time.perf_counter() - started
    draft.write_text(json.dumps(facts | json.loads(draft.read_text())) + "\n")
    draft.replace(record)
    return True


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    solvers, problems = list(report.NAMES), list(PROBLEMS)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=solvers, default=solvers)
    parser.add_argument("--problems", nargs="+", choices=problems, default=problems)
    parser.add_argument("--time", type=float, default=90.0, metavar="SECONDS", help="for each run")
    parser.add_argument(
        "--env", type=Path, default=HERE / ".venv", metavar="DIR", help="the peers' environment"
    )
    asked = parser.parse_args()
    if not 0 < asked.time < float("inf"):
        parser.error("--time must be a number of seconds above 0")
    for run in report.read(asked.out):
        if run.budget != asked.time:
            parser.error(f"{asked.out} holds runs of --time {run.budget:g}; use another --out")
    return asked


def main() -> int:
    asked, failed = _arguments(), False
    asked.out.mkdir(parents=True, exist_ok=True)
    for problem in asked.problems:
        for solver in asked.only:
            record = asked.out / f"{problem}-{solver}.json"
            if not record.exists():
                print(f"{problem}: {report.NAMES[solver]}", flush=True)
                python = Path(sys.executable) if solver == "pdec" else peers_python(asked.env)
                failed |= not race(python, solver, problem, asked.time, record)
    if runs := report.read(asked.out):
        (asked.out / "table.md").write_text(table := report.table(runs))
        report.plot(runs, asked.out / "plot.png")
        print(f"\n{table}", end="")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
