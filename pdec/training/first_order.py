"""Training a network of fixed size with Adam, L-BFGS, or one and then the other."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from torch import Tensor

from pdec.models.model import Model
from pdec.settings import PAPER_STEPS
from pdec.training.gradient import loss_and_gradient
from pdec.training.networks import Judge
from pdec.training.optimisers import Adam, Lbfgs, Objective
from pdec.training.points import Collocation
from pdec.training.run import Run
from pdec.training.team import shared_among

_ROUND = 100
_POINTS = 2048
_RATE, _LEAST_RATE = 1e-3, 1e-6
_ADAM_SHARE = PAPER_STEPS["adam"] / PAPER_STEPS["adam+lbfgs"]
# Adam's steps before L-BFGS, without a preset.
_WARM_UP = 2000
# Progress has ended if this many rounds have not divided the residual by `_HEADWAY`.
_PATIENCE = 20
_HEADWAY = 1.02
_GAP = 2.0
_MARK_SECONDS = 1.0


def train_first_order(run: Run, collocation: Collocation, model: Model) -> None:
    """Returns when the tolerance is met or progress has ended."""
    rounds = _Rounds(run, collocation, model)
    if not math.isfinite(rounds.judge.residuals[-1]):
        return
    if run.settings.optimizer == "adam":
        _adam(rounds, lambda: run.converged)
        return
    if run.settings.optimizer == "adam+lbfgs" and rounds.stored.get("stage") != "lbfgs":
        _adam(rounds, lambda: run.converged or _warmed_up(run))
    if not run.converged:
        _lbfgs(rounds)


def _warmed_up(run: Run) -> bool:
    """Adam has had its share of the steps or of the time."""
    settings = run.settings
    steps = round(_ADAM_SHARE * (settings.steps or PAPER_STEPS["adam+lbfgs"]))
    if not settings.preset:
        steps = min(steps, _WARM_UP)
    return run.steps >= steps or run.seconds >= _ADAM_SHARE * settings.time


def _adam(rounds: _Rounds, done: Callable[[], bool]) -> None:
    """After a plateau or a NaN, it goes on from the best fit at a lower rate."""
    rate = rounds.stored.get("rate", _RATE)
    moments = rounds.stored.get("moments")
    while rate >= _LEAST_RATE and not done():
        adam, since = Adam(rounds.objective(), rounds.weights, rate), len(rounds.judge.residuals)
        if moments:
            adam.restore(moments)
            moments = None
        while not done() and not rounds.stuck(since):
            rounds.take("adam", adam, done)
            adam.objective = rounds.objective()
        if rounds.stuck(since):
            rounds.back_to_best()
        rate /= 3


def _lbfgs(rounds: _Rounds) -> None:
    """Its curvature needs fixed points, so it starts anew whenever they have to change."""
    lbfgs, since = Lbfgs(rounds.objective(), rounds.weights), len(rounds.judge.residuals)
    while not rounds.run.converged and not rounds.stuck(since):
        moving = rounds.take("lbfgs", lbfgs)
        if rounds.overfitted(float(lbfgs.loss)):
            lbfgs = Lbfgs(rounds.objective(), rounds.weights)
        elif not moving:
            return


class _Rounds:
    """Steps in rounds, each of which ends with a score on fresh points."""

    def __init__(self, run: Run, collocation: Collocation, model: Model) -> None:
        self.run = run
        self.collocation = collocation
        self.judge = Judge(run, collocation)
        self.model, self.stored = self.judge.resumed(model)
        self._marked = 0.0
        self._interior = run.settings.points or _POINTS
        self._rows = 0
        self._score(self.model.weights)

    def objective(self) -> Objective:
        samples = self.collocation.adapted(self._pools, self._interior)
        system = self.collocation.system(self.model, samples, jacobian=False)
        self._rows = system.rows
        shared = shared_among(self.run.processes, system)
        return shared.loss_and_gradient if shared else partial(loss_and_gradient, system)

    def take(
        self, stage: str, optimiser: Adam | Lbfgs, done: Callable[[], bool] = lambda: False
    ) -> bool:
        """One round, which is scored even if it is cut short. Whether more steps could help."""
        before = self.run.steps
        try:
            while self.run.steps < before + _ROUND and not done():
                self.run.begin_step()
                if not optimiser.step():
                    return False
                if self.run.seconds > self._marked + _MARK_SECONDS:
                    self._mark(stage, optimiser)
            return True
        finally:
            if self.run.steps > before:
                self._score(optimiser.weights)
                self._mark(stage, optimiser)
                self.run.tell(stage, float(optimiser.loss), len(self.weights), self._rows)

    def _mark(self, stage: str, optimiser: Adam | Lbfgs) -> None:
        self._marked = self.run.seconds
        if optimiser.weights.isfinite().all():
            state = optimiser.state if isinstance(optimiser, Adam) else {}
            model = self.model.with_weights(optimiser.weights.clone())
            self.judge.mark(model, stage=stage, **state)

    def stuck(self, since: int) -> bool:
        """A preset takes all of its steps, however little they gain."""
        residuals = self.judge.residuals[since:]
        if residuals and not math.isfinite(residuals[-1]):
            return True
        if self.run.settings.preset or len(residuals) <= _PATIENCE:
            return False
        return min(residuals[:-_PATIENCE]) <= _HEADWAY * min(residuals[-_PATIENCE:])

    def overfitted(self, loss: float) -> bool:
        """The fit is far worse between its points than on them. A preset keeps its points."""
        return not self.run.settings.preset and self.judge.residuals[-1] > _GAP * math.sqrt(loss)

    def back_to_best(self) -> None:
        assert self.run.best is not None
        self.weights = self.run.best.model.weights.to(self.run.device)

    def _score(self, weights: Tensor) -> None:
        # A copy, because Adam changes its weights in place.
        self.weights = weights.to(self.run.device, copy=True)
        self._pools = self.judge(self.model.with_weights(self.weights), self._interior)
