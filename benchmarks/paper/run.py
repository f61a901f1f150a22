"""Run the experiments of the RBF-PINN paper, each into a folder of its own.

Any other flag of `pdec sweep`, such as `--time 60` or `--steps 2`, goes to every sweep and
overrides the experiment's own. Run it again to resume.
"""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INTERRUPTED = 130


def _specs(names: str) -> str:
    return " ".join(f"specs/{name}.pde" for name in names.split())


FORWARD = _specs("wave diffusion heat poisson burgers navier_stokes")
INVERSE = _specs("inverse_burgers inverse_lorenz inverse_burgers_noisy inverse_lorenz_noisy")

# With `--tol 0` no run stops at a tolerance, so all those of one experiment get the same time.
SWEEPS = {
    "table1": f"{FORWARD} --tol 0 --time 20 --metric l2"
    " --vary embedding=none,basic,positional,fourier,sinusoidal,triangle,gaussian,rbf,rbf-p",
    "table2": f"{INVERSE} --tol 0 --time 10 --metric unknowns,l2"
    " --vary embedding=fourier,sinusoidal,rbf,rbf-p",
    "figure1b": "specs/poisson_nd.pde --tol 0 --time 6 --metric l2"
    " --vary embedding=fourier,rbf --vary sampling=even,uneven --vary d=1,2,3,4,5,6,7,8,9,10",
    "figure2": f"{FORWARD} --tol 0 --time 10 --metric l2"
    " --embedding rbf --vary features=16,64,128,256",
    "figure3": f"{FORWARD} --tol 0 --time 10 --metric l2"
    " --embedding rbf-p --vary polynomials=5,10,20",
    "figure4": f"{FORWARD} --tol 0 --time 10 --metric l2"
    " --embedding rbf --vary kernel=cubic,tps,gaussian,mq,imq",
}
EXPERIMENTS = (*SWEEPS, "figure5", "table6")


def command(name: str, options: argparse.Namespace, extra: Sequence[str]) -> list[str]:
    """The command as one would type it at the root of the checkout."""
    out = options.out.resolve() / name
    out = out.relative_to(ROOT) if out.is_relative_to(ROOT) else out
    if name not in SWEEPS:
        device = ["--device", options.device] * (name == "figure5")
        return ["python", f"benchmarks/paper/{name}.py", "--out", str(out), *device]
    shared = ["--seeds", options.seeds, "--jobs", options.jobs]
    shared += ["--device", options.device, "--out", out]
    return ["pdec", "sweep", *SWEEPS[name].split(), *map(str, shared), *extra]


def run(words: Sequence[str]) -> int:
    program = [sys.executable, *(["-m", "pdec"] if words[0] == "pdec" else [])]
    with subprocess.Popen([*program, *words[1:]], cwd=ROOT) as child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            # Leaving the block waits for the sweep, which still has its tables to write.
            if os.name == "posix":
                child.send_signal(signal.SIGTERM)
            return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"), metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument("--seeds", type=int, default=3, metavar="N")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--list", action="store_true", help="show the commands, and run none")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options, extra = _parser().parse_known_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    incomplete = []
    for name in options.only:
        words = command(name, options, extra)
        print(f"# {name}\n{shlex.join(words)}", flush=True)
        status = 0 if options.list else run(words)
        if status == INTERRUPTED:
            return status
        incomplete += [name] if status else []
    if incomplete:
        print(f"incomplete: {', '.join(incomplete)}", file=sys.stderr)
    return 3 if incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
