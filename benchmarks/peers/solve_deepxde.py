"""DeepXDE on PyTorch: Adam, then L-BFGS, on fixed points."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import partial

import deepxde as dde
import numpy as np
import torch
import torch._dynamo  # Adam would import it on the clock.
from problems import Array, Problem
from trail import Trail, main

STEPS_A_MARK = 25
ENDLESS = 10**7


@dataclass(frozen=True)
class Settings:
    layers: tuple[int, ...]
    interior: int
    border: int
    border_weight: float
    adam_steps: int
    rate: float = 3e-3
    reach: float = 1.0
    # PyTorch's L-BFGS ignores curvature below 1e-10, and so stalls on a small loss.
    loss_scale: float = 1e6


SETTINGS = {
    "burgers": Settings((20,) * 3, 2000, 300, 10.0, 1000, rate=1e-2),
    "diffusion": Settings((32, 32), 256, 128, 10.0, 200),
    "poisson": Settings((20,) * 3, 700, 400, 1000.0, 500, rate=1e-2, reach=2.0),
    "poisson_nd": Settings((40,), 300, 600, 10.0, 200, rate=1e-2, reach=0.25),
}


class Scoring(dde.callbacks.Callback):
    def __init__(self, trail: Trail) -> None:
        super().__init__()
        self.trail, self.last = trail, 0

    def on_epoch_end(self) -> None:
        if self.model.train_state.step >= self.last + STEPS_A_MARK:
            self.last = self.model.train_state.step
            self.model.stop_training = self.trail.mark(self.model.predict)


def equation(problem: Problem, at: Array, u: Array) -> Array:
    lap = sum(dde.grad.hessian(u, at, i=i, j=i) for i in range(problem.space))

    def slope(axis: int) -> Array:
        return dde.grad.jacobian(u, at, j=axis)[:, 0]

    return problem.residual(at.detach(), u[:, 0], slope, lap[:, 0], torch)[:, None]


def build(problem: Problem, own: Settings) -> dde.Model:
    rng = np.random.default_rng(0)
    border = problem.border(own.border, rng)
    data = dde.data.PDE(
        dde.geometry.Hypercube(problem.low, problem.high),
        partial(equation, problem),
        dde.icbc.PointSetBC(border, problem.given(border, np)[:, None]),
        anchors=problem.interior(own.interior, rng),
    )
    # DeepXDE reports on its test points after each L-BFGS call, so it gets few.
    data.test_x = data.train_x[: len(border) + 1]
    net = dde.nn.FNN([problem.axes, *own.layers, 1], "tanh", "Glorot normal")
    middle, factor = map(torch.from_numpy, problem.scaling(own.reach))
    net.apply_feature_transform(lambda at: (at - middle) * factor)
    return dde.Model(data, net)


def solve(problem: Problem, trail: Trail) -> None:
    own = SETTINGS[problem.name]
    trail.facts["settings"] = asdict(own)
    dde.config.set_default_float("float64")
    torch.manual_seed(0)
    model, callbacks = build(problem, own), [Scoring(trail)]
    weights = [own.loss_scale, own.loss_scale * own.border_weight]
    model.compile("adam", lr=own.rate, loss_weights=weights, verbose=0)
    model.train(iterations=own.adam_steps, callbacks=callbacks, verbose=0)
    if trail.over:
        return
    dde.optimizers.set_LBFGS_options(gtol=0, maxiter=ENDLESS)
    dde.optimizers.LBFGS_options.update(iter_per_step=STEPS_A_MARK, fun_per_step=ENDLESS)
    model.compile("L-BFGS", loss_weights=weights, verbose=0)
    model.train(callbacks=callbacks, verbose=0)


if __name__ == "__main__":
    main(solve)
