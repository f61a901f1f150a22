"""The time of a loss with its gradient: pdec's jets against nested autograd, on one and two cores.

Both sides have the same tanh network, weights, points and weighted sum of squares, in float64.
Autograd is given each residual in its cheapest form, and the best of four batch sizes.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import torch
from torch import Tensor

import pdec
from pdec.models.model import Model
from pdec.settings import Settings
from pdec.training.gradient import loss_and_gradient
from pdec.training.run import Run
from pdec.training.strategy import posed, surveyed
from pdec.training.system import System
from pdec.training.workers import Workers, hired

SPECS = Path(__file__).resolve().parents[1] / "specs"
LAYERS = (50, 50, 50, 50)
BATCHES = (300, 1000, 3000, 10_000)
ROUNDS = 7

# From the network's values `[n]` and the points `[n, axes]`.
Residual = Callable[[Tensor, Tensor], Tensor]


def gradient(u: Tensor, x: Tensor) -> Tensor:
    return torch.autograd.grad(u.sum(), x, create_graph=True)[0]


def laplacian(u: Tensor, x: Tensor) -> Tensor:
    slopes = gradient(u, x).unbind(1)
    return torch.stack([gradient(slope, x)[:, k] for k, slope in enumerate(slopes)]).sum(0)


def second(axis: int, u: Tensor, x: Tensor) -> Tensor:
    return gradient(gradient(u, x)[:, axis], x)[:, axis]


def burgers(u: Tensor, x: Tensor) -> Tensor:
    u_x, u_t = gradient(u, x).unbind(1)
    return u_t + u * u_x - 0.01 / math.pi * gradient(u_x, x)[:, 0]


def waves(x: Tensor) -> Tensor:
    return torch.sin(math.pi / 2 * x.detach()).sum(1)


@dataclass(frozen=True)
class Case:
    """`residuals` are in the order of the spec's lines."""

    title: str
    spec: str
    points: int
    residuals: Sequence[Residual]


CASES = (
    Case(
        "Burgers, second order",
        "burgers",
        10_000,
        [burgers, lambda u, x: u + torch.sin(math.pi * x[:, 0].detach()), lambda u, x: u],
    ),
    Case(
        "Plate, fourth order",
        "supported_plate",
        3000,
        [
            lambda u, x: laplacian(laplacian(u, x), x) - x.detach().prod(1),
            lambda u, x: u,
            partial(second, 0),
            partial(second, 1),
        ],
    ),
    Case(
        "Poisson, 10 dimensions",
        "poisson_nd",
        3000,
        [lambda u, x: -laplacian(u, x) - math.pi**2 / 4 * waves(x), lambda u, x: u - waves(x)],
    ),
)


class Perceptron(torch.nn.Module):
    """A plain PyTorch copy of a model with no embedding."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        (piece,) = model.pieces
        self.arrays = torch.nn.ParameterDict({k: a.clone() for k, a in piece.basis.arrays.items()})
        self.low = model.weights.new_tensor([axis.low for axis in piece.basis.axes])
        self.slope = model.weights.new_tensor([2 / axis.extent for axis in piece.basis.axes])
        self.offset, self.size = piece.offsets[0], piece.sizes[0]

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.low) * self.slope - 1
        for depth in range(len(LAYERS) + 1):
            matrix, bias = self.arrays[f"matrix{depth}"], self.arrays[f"bias{depth}"]
            x = torch.nn.functional.linear(x.tanh() if depth else x, matrix, bias)
        return self.offset + self.size * x[:, 0]


Batch = tuple[Residual, Tensor, Tensor]


def batches(system: System, case: Case, size: int) -> list[Batch]:
    """Each line's residual, with at most `size` of its points and their weights."""
    goals, found = dict.fromkeys(block.goal for block in system.blocks), []
    for goal, residual in zip(goals, case.residuals, strict=True):
        blocks = [block for block in system.blocks if block.goal is goal]
        points = torch.cat([block.placed.sites[0].points for block in blocks])
        weights = torch.cat([block.weights.expand(1, block.rows)[0] for block in blocks])
        parts = zip(points.split(size), weights.split(size), strict=True)
        found += [(residual, x, w) for x, w in parts]
    return found


def by_autograd(network: Perceptron, parts: Sequence[Batch]) -> tuple[Tensor, Tensor]:
    arrays = [network.arrays[name] for name in sorted(network.arrays)]
    network.zero_grad()
    losses = []
    for residual, points, weights in parts:
        x = points.detach().requires_grad_()
        losses.append((residual(network(x), x) * weights).square().sum())
        losses[-1].backward(inputs=arrays)
    return torch.stack(losses).sum().detach(), torch.cat([a.grad.flatten() for a in arrays])


def system_of(case: Case, workers: Workers) -> System:
    module = pdec.compile(SPECS / f"{case.spec}.pde").module
    settings = Settings(embedding="none", activation="tanh", layers=LAYERS, optimizer="adam")
    run = Run(module, settings, workers, torch.device("cpu"), np.random.default_rng(0))
    collocation, (model,) = posed(run, *surveyed(module))
    return collocation.system(model, collocation.even(case.points), jacobian=False)


def milliseconds(job: Callable[[], object], threads: int) -> float:
    """`threads` are PyTorch's own. pdec has its workers instead."""
    torch.set_num_threads(threads)
    start = time.perf_counter()
    job()
    return 1e3 * (time.perf_counter() - start)


def measure(case: Case, workers: Workers) -> tuple[float, float]:
    """Autograd's time and ours. They take turns, so that a slow spell hits them alike."""
    system = system_of(case, workers)
    network = Perceptron(system.model)
    ours = partial(loss_and_gradient, system, system.model.weights)
    theirs = [partial(by_autograd, network, batches(system, case, n)) for n in BATCHES]
    for found, expected in zip(ours(), theirs[-1](), strict=True):
        assert (found - expected).norm() <= 1e-10 * expected.norm(), case.title
    rounds = [
        [milliseconds(ours, 1), *(milliseconds(job, workers.count) for job in theirs)]
        for _ in range(ROUNDS)
    ]
    jets, *nested = map(median, zip(*rounds, strict=True))
    return min(nested), jets


def main() -> None:
    print("| Problem | Interior points | Cores | Nested autograd, ms | pdec, ms | Times faster |")
    print("| --- | --- | --- | --- | --- | --- |")
    for case, cores in product(CASES, (1, 2)):
        with hired(cores) as workers:
            nested, jets = measure(case, workers)
        cells = case.title, f"{case.points:,}", str(cores), f"{nested:.0f}", f"{jets:.0f}"
        print(f"| {' | '.join(cells)} | {nested / jets:.1f} |")


if __name__ == "__main__":
    main()
