"""Seconds a step on the CPU and on a GPU, for networks of three sizes."""

from __future__ import annotations

from pathlib import Path

import pdec
from pdec.sweeps.metrics import score

SPECS = Path(__file__).resolve().parents[2] / "specs"
LAYERS = ((10,) * 4, (23,) * 4, (49,) * 4)
# Two rounds at least, because the first is not counted. `--time` cuts slow ones short.
STEPS = {"lm": 15, "adam": 300, "lbfgs": 200}
SECONDS = 5


def main() -> None:
    print("| Problem | Optimiser | Weights | CPU | GPU |\n" + "| --- " * 5 + "|")
    for name, sizes in (("burgers", LAYERS), ("inverse_burgers", LAYERS[:1])):
        problem = pdec.compile(SPECS / f"{name}.pde")
        for optimizer, steps in STEPS.items():
            for layers in sizes:
                chosen = {"embedding": "rbf-p", "optimizer": optimizer, "layers": layers}
                cpu, gpu = (
                    score(
                        pdec.train(problem, tol=0, time=SECONDS, steps=steps, device=on, **chosen)
                    ).figures
                    for on in ("cpu", "cuda")
                )
                times = f"{cpu['step-seconds']:.4f} | {gpu['step-seconds']:.4f}"
                print(f"| {name} | {optimizer} | {gpu['weights']:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
