"""Training a network: Levenberg-Marquardt on fresh points, growing it when progress slows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.advice import trouble
from pdec.training.budget import FIRST_ROWS, interior_points, linearised, more_rows
from pdec.training.dense import DenseLinearisation
from pdec.training.design import grown, smooth_enough
from pdec.training.estimate import Gauge, Snapshot, Trail
from pdec.training.levenberg import Descent, descend
from pdec.training.points import Collocation, Pool
from pdec.training.run import Candidate, Run, Spent
from pdec.training.uncertainty import deviations

_ROUND = 5
# An entrant has this many rounds, and more while two of them divide its residual by `_SPRINT`.
_RACE, _SPRINT = 5, 4.0
# The witness is called within this factor of the tolerance. The gauge's points may miss some error.
_NEARLY, _MARGIN = 5.0, 1.5
_FIRST_DAMPING = 1e-2
# Progress is slow if this many rounds have not divided the residual by `_HEADWAY`.
_PATIENCE, _ROW_PATIENCE = 8, 3
_HEADWAY = 1.5
_LAST_PATIENCE = 100
_MOST_FOR_DEVIATIONS = 5000


class Judge:
    """Scores fits on fresh points, and offers the best to the run."""

    def __init__(self, run: Run, collocation: Collocation, entrant: int = 0) -> None:
        self.run = run
        self.name = f"network {entrant}"
        self.collocation = collocation
        self.gauge = Gauge(collocation.domain)
        self.trail = Trail()
        self.residuals: list[float] = []
        self._trusted = smooth_enough(run.module.layout, run.settings)

    def __call__(self, model: Model, interior: int) -> list[Pool]:
        pools = self.collocation.pools(model, interior)
        residual = math.sqrt(sum(pool.squares.sum() for pool in pools))
        residual = residual if math.isfinite(residual) else math.inf
        if residual <= min(self.residuals, default=math.inf):
            now = self.gauge.snapshot(model)
            estimate = self._confirmed(self.trail.estimate(residual, now), now)
            estimate = estimate if self._trusted else math.inf
            words = trouble(self.collocation.domain, pools)
            self.run.offer(self, Candidate(model, estimate, words))
        self.residuals.append(residual)
        return pools

    def mark(self, model: Model, **optimiser: Any) -> None:
        """Bookmark the descent at `model`, with the fits that its estimate rests on."""
        state = {
            "model": model,
            "best": self.run.offers[self],
            "residuals": tuple(self.residuals),
            "trail": self.trail.fits,
            "collocation": self.collocation.state,
            "rng": self.run.rng.bit_generator.state,
            "optimiser": optimiser,
        }
        self.run.mark(self.name, state)

    def resumed(self, model: Model) -> tuple[Model, dict[str, Any]]:
        """The bookmarked model and optimiser's state, or else `model` and no state."""
        if (state := self.run.recall(self.name)) is None:
            return model, {}
        self.residuals, self.trail.fits = list(state["residuals"]), list(state["trail"])
        self.collocation.restore(*state["collocation"])
        # A preset keeps its points, so it draws them from the seed again.
        if not self.run.settings.preset:
            self.run.rng.bit_generator.state = state["rng"]
        best = replace(state["best"], model=state["best"].model.to(self.run.device))
        self.run.offer(self, best)
        # Under a looser tolerance, the stored fit may now have to face the witness.
        estimate = self._confirmed(best.estimate, self.gauge.snapshot(best.model))
        self.run.offer(self, replace(best, estimate=estimate))
        return state["model"].to(self.run.device), state["optimiser"]

    def _confirmed(self, estimate: float, now: Snapshot) -> float:
        """A fit must agree with the witness before it ends the run or displaces another."""
        rivals = [other.estimate for judge, other in self.run.offers.items() if judge is not self]
        if estimate > max([_NEARLY * self.run.settings.tol, *rivals]) or self.run.witness is None:
            return estimate
        if (witness := self.run.witness()) is None:
            return estimate
        if witness.remedy:
            return math.inf
        distance = self.gauge.snapshot(witness.model).distance(now)
        if witness.estimate <= distance:
            return _MARGIN * distance + witness.estimate
        return estimate


def train_network(run: Run, collocation: Collocation, *entrants: Model) -> None:
    """Returns when the tolerance is met or progress has ended. Several models race at first."""
    won = run.recall("race")
    descents = {
        judge: _rounds(run, judge, model)
        for k, model in enumerate(entrants)
        for judge in [Judge(run, collocation, k)]
        if won in (None, judge.name)
    }
    judges = list(descents)
    for judge in judges if judges[1:] else ():
        for rounds, _ in enumerate(descents[judge], 1):
            if rounds >= _RACE and _slow(judge.residuals, 2, _SPRINT):
                break
        if run.converged:
            return
    winner = min(judges, key=lambda judge: min(judge.residuals, default=math.inf))
    for judge in set(judges) - {winner}:
        del run.offers[judge]
        run.bookmarks.pop(judge.name, None)
    run.mark("race", winner.name)
    for _ in descents[winner]:
        pass


def _rounds(run: Run, judge: Judge, model: Model) -> Iterator[None]:
    # Without hidden layers there are no long plateaus to wait out.
    patience = 2 * _PATIENCE if run.settings.layers == () else _LAST_PATIENCE
    collocation = judge.collocation
    model, stored = judge.resumed(model)
    state = Descent(model.weights, stored.get("damping", _FIRST_DAMPING))
    since, allowed = stored.get("since", 0), stored.get("rows", math.inf) if stored else FIRST_ROWS

    def mark(reached: Model) -> None:
        judge.mark(reached, damping=state.damping, since=since, rows=allowed)

    while True:
        interior = run.settings.points or _interior(collocation, model, allowed)
        pools = judge(model, interior)
        mark(model)
        if run.converged or not math.isfinite(min(judge.residuals)):
            return
        yield
        total = partial(_total_rows, collocation, model)
        more = None if run.settings.points else more_rows(allowed, model.weights, total)
        if more and _slow(judge.residuals[since:], _ROW_PATIENCE, _HEADWAY):
            allowed, since = more, len(judge.residuals)
        elif _slow(judge.residuals[since:], _PATIENCE, _HEADWAY):
            if larger := grown(model, run.settings, run.rng):
                model, since = larger, len(judge.residuals)
                state = Descent(model.weights, state.damping)
            elif _slow(judge.residuals[since:], patience, 1.05):
                return
        rows, before = 0, state.weights
        try:
            for _ in range(_ROUND):
                run.begin_step()
                system = collocation.system(model, collocation.adapted(pools, interior))
                state = descend(*linearised(system, state.weights, run.processes), state)
                rows = system.rows
                mark(model.with_weights(state.weights))
        except (Spent, KeyboardInterrupt):
            if state.weights is not before:
                judge(model := model.with_weights(state.weights), interior)
                mark(model)
            raise
        finally:
            if rows:
                run.tell("network", state.loss, len(state.weights), rows)
        model = model.with_weights(state.weights)


def with_deviations(run: Run, collocation: Collocation, best: Candidate) -> Candidate:
    """With the unknowns' standard deviations, from one more Gram matrix."""
    model = best.model
    if not model.constants or len(model.weights) > _MOST_FOR_DEVIATIONS:
        return best
    system = collocation.system(model, collocation.even(_interior(collocation, model)))
    linear = DenseLinearisation(system, model.weights)
    least = float(linear.gram.diagonal().mean())
    solve = next(filter(None, (linear.factor(least * 10.0**k) for k in range(-14, 0))), None)
    if solve is None:
        return best

    def respond(load: Array) -> Array:
        return linear.jvp(solve(torch.from_numpy(load).to(model.device))).cpu().numpy()

    found = deviations(model, system.blocks, linear.residual.cpu().numpy(), respond)
    return replace(best, deviations=found)


def _interior(collocation: Collocation, model: Model, rows: float = math.inf) -> int:
    equations = sum(goal.form.size for goal in collocation.goals if goal.kind == "equation")
    return interior_points(rows, model.weights, equations)


def _total_rows(collocation: Collocation, model: Model, rows: float) -> int:
    interior = _interior(collocation, model, rows)
    return sum(collocation.count(goal, interior) * goal.form.size for goal in collocation.goals)


def _slow(residuals: Sequence[float], rounds: int, factor: float) -> bool:
    return len(residuals) > rounds and min(residuals[:-rounds]) <= factor * min(residuals[-rounds:])
