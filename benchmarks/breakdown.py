"""Where the time goes on one thread, beside this machine's float64 matmul rate. Needs Unix."""

from __future__ import annotations

import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

import numpy as np
import torch

import pdec
from pdec.runtime import ResidualModule
from pdec.settings import Settings
from pdec.training import dense
from pdec.training.levenberg import Descent, descend
from pdec.training.points import Collocation
from pdec.training.run import Run
from pdec.training.splines import doubts, fronts, inspection
from pdec.training.splines.banded import Band
from pdec.training.splines.newton import Solver
from pdec.training.splines.sparse import SparseLinearisation
from pdec.training.splines.verdict import Jury
from pdec.training.strategy import posed, surveyed
from pdec.training.system import System
from pdec.training.trainer import train
from pdec.training.workers import Workers, hired

SPECS = Path(__file__).resolve().parents[1] / "specs"
ROUNDS, STEPS, POINTS_PER_WEIGHT = 4, 5, 4
TICK = 1e-3

# A moment belongs to the first part that has one of its functions on the stack.
Parts = Mapping[str, Sequence[Callable[..., Any]]]
NETWORK: Parts = {
    "points": [Collocation.pools, Collocation.adapted, Collocation.system],
    "Jacobian": [dense.jacobian],
    "Gram": [dense.gram_of],
    "factor": [dense.DenseLinearisation.factor],
    "trial residuals": [System.residual],
}
SPLINE: Parts = {
    "checks": [
        *(own for own in vars(Jury).values() if hasattr(own, "__code__")),
        inspection.inspect,
        inspection.smooth_residual,
        inspection.modal_squares,
        doubts.undetermined,
        fronts.leakage,
    ],
    "factor": [Band.factor],
    "assembly": [SparseLinearisation.__init__, SparseLinearisation.factor],
    "solves": [Solver.__call__],
    "residuals": [System.residual],
}


@contextmanager
def sampled(parts: Parts) -> Iterator[Counter[str]]:
    """Seconds by part. A signal waits for a library call to end, so each counts all its wait."""
    codes = {name: {function.__code__ for function in own} for name, own in parts.items()}
    seconds, last = Counter(dict.fromkeys([*parts, "rest"], 0)), time.thread_time()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        stack = {own.f_code for own, _ in walk_stack(frame)}
        part = next((name for name, own in codes.items() if own & stack), "rest")
        before, last = last, time.thread_time()
        seconds.update({part: last - before})

    handler = signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, TICK, TICK)
    try:
        yield seconds
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def module_of(spec: str) -> ResidualModule:
    return pdec.compile(SPECS / f"{spec}.pde").module


def network_steps(workers: Workers) -> tuple[Counter[str], int, int]:
    """The seconds of the first steps on Burgers, the weights, and the rows of a step."""
    module = module_of("burgers")
    run = Run(module, Settings(), workers, torch.device("cpu"), np.random.default_rng(0))
    collocation, (model, *_) = posed(run, *surveyed(module))
    state, interior = Descent(model.weights, 1e-2), POINTS_PER_WEIGHT * len(model.weights)
    collocation.pools(model, interior)  # The first call imports libraries.
    with sampled(NETWORK) as seconds:
        for _ in range(ROUNDS):
            pools = collocation.pools(model.with_weights(state.weights), interior)
            for _ in range(STEPS):
                system = collocation.system(model, collocation.adapted(pools, interior))
                state = descend(
                    system.residual, dense.DenseLinearisation(system, state.weights), state
                )
    return seconds, len(model.weights), system.rows


def spline_run(spec: str) -> Counter[str]:
    module, settings = module_of(spec), Settings(threads=1, device="cpu")
    train(module, settings)  # The first run imports libraries.
    with sampled(SPLINE) as seconds:
        outcome = train(module, settings)
    assert outcome.status == "converged", spec
    return seconds


def matmul_rate(size: int = 1500) -> float:
    """In operations a second: the best of a few tries by NumPy and by PyTorch."""
    array, times = np.random.default_rng(0).normal(size=(size, size)), []
    for matrix in (array, torch.from_numpy(array)) * 3:
        start = time.process_time()
        _ = matrix @ matrix
        times.append(time.process_time() - start)
    return 2 * size**3 / min(times)


def show(rows: Mapping[str, Counter[str]], repeats: int = 1) -> None:
    parts = list(next(iter(rows.values())))
    lines = [["", "seconds", *parts], ["---"] * (2 + len(parts))]
    for title, seconds in rows.items():
        shares = [f"{seconds[part] / seconds.total():.0%}" for part in parts]
        lines.append([title, f"{seconds.total() / repeats:.3g}", *shares])
    print("".join(f"| {' | '.join(line)} |\n" for line in lines))


def main() -> None:
    with hired(1) as workers:
        peak = matmul_rate()
        seconds, weights, rows = network_steps(workers)
    show({f"A step on `burgers`: {weights:,} weights, {rows:,} rows": seconds}, ROUNDS * STEPS)
    show({f"A spline run of `{spec}`": spline_run(spec) for spec in ("burgers", "poisson")})
    # The product is symmetric, so it takes half of 2 rows weights^2 operations.
    gram = ROUNDS * STEPS * rows * weights**2 / seconds["Gram"]
    print(f"Float64 matmul: {peak / 1e9:.0f} GFLOP/s. The Gram product: {gram / 1e9:.0f} GFLOP/s.")


if __name__ == "__main__":
    main()
