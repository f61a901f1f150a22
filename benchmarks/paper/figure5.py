"""Figure 5 of the RBF-PINN paper: the time of one Adam step against the number of points."""

from __future__ import annotations

import argparse
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from matplotlib.figure import Figure

import pdec
from pdec.runtime import ResidualModule
from pdec.settings import with_preset
from pdec.training.devices import choose_device
from pdec.training.gradient import loss_and_gradient
from pdec.training.optimisers import Adam
from pdec.training.run import Run
from pdec.training.strategy import posed, surveyed
from pdec.training.workers import Workers, hired

SPEC = Path(__file__).resolve().parents[2] / "specs/diffusion.pde"
EMBEDDINGS = ("fourier", "sinusoidal", "rbf", "rbf-p", "rbf-compact")
POINTS = (1000, 3000, 10_000, 30_000)
ROUNDS = 9


def optimiser(module: ResidualModule, workers: Workers, **chosen: object) -> Adam:
    settings = with_preset({"preset": "paper", "polynomials": 20, **chosen})
    run = Run(module, settings, workers, choose_device(settings.device), np.random.default_rng(0))
    collocation, (model,) = posed(run, *surveyed(module))
    system = collocation.system(model, collocation.even(settings.points), jacobian=False)
    return Adam(partial(loss_and_gradient, system), model.weights, 1e-3)


def milliseconds(adam: Adam) -> float:
    start = time.perf_counter()
    adam.step()
    adam.weights.cpu()  # Waits for a GPU.
    return 1e3 * (time.perf_counter() - start)


def measure(device: str) -> np.ndarray:
    """`[points, embeddings]`. The embeddings take turns, so that a slow spell hits them alike."""
    module, table = pdec.compile(SPEC).module, []
    with hired(1 if device.startswith("cuda") else None) as workers:
        for points in POINTS:
            make = partial(optimiser, module, workers, points=points, device=device)
            optimisers = [make(embedding=name) for name in EMBEDDINGS]
            rounds = [[milliseconds(adam) for adam in optimisers] for _ in range(ROUNDS)]
            table.append([median(times) for times in zip(*rounds, strict=True)])
    return np.array(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="for table.md and plot.png")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    times = measure(options.device)
    rows = [["Points", *(f"`{name}`" for name in EMBEDDINGS)], ["---"] * (1 + len(EMBEDDINGS))]
    rows += [[f"{n:,}", *(f"{t:.0f}" for t in row)] for n, row in zip(POINTS, times, strict=True)]
    print(text := "".join(f"| {' | '.join(row)} |\n" for row in rows), end="")
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        (options.out / "table.md").write_text(text, encoding="utf-8")
        axes = Figure(figsize=(6, 4), layout="constrained").add_subplot()
        axes.loglog(POINTS, times, "o-", label=EMBEDDINGS)
        axes.set(xlabel="interior points", ylabel="milliseconds a step")
        axes.legend()
        axes.figure.savefig(options.out / "plot.png", dpi=130)


if __name__ == "__main__":
    main()
