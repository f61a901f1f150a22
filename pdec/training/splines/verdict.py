"""What one fit on the whole domain shows of its own error, before it is compared with others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.training.advice import trouble
from pdec.training.estimate import Gauge
from pdec.training.goals import Goal
from pdec.training.run import Candidate
from pdec.training.splines.doubts import Doubt, undetermined
from pdec.training.splines.fronts import leakage
from pdec.training.splines.inspection import Inspection, smooth_residual
from pdec.training.splines.newton import Fit
from pdec.training.splines.rows import Rows
from pdec.training.splines.smoothing import unseen
from pdec.training.system import System
from pdec.training.uncertainty import deviations

_PLAUSIBLE, _SURE, _RESOLVED = 0.1, 0.01, 1e-4
_MOST_DOUBTS, _MOST_IMBALANCES = 3, 8
# The sides of an interface are read a little off it, which no mesh can make up for.
_AT_INTERFACES = 1e-10
_MORE_FACTS = "Add conditions or data that tell those values apart, or fix one of them."
_NO_SOLUTION = (
    "The residual stays however fine the mesh. The problem may have no solution, or its data may "
    "contradict its equations. If it has a solution, give a `guess` close to it."
)
# A free field that is this many times its expected size has been driven along a null vector.
_RUNAWAY = 1e4
_RESONANCE = (
    "The problem may have no solution: the fit grows huge along a shape that the equations and "
    "conditions leave free, as at a resonance. Add damping, or move the frequency."
)


class Jury:
    """`imbalance` is the last fit's smooth residual."""

    def __init__(self, gauge: Gauge, goals: Sequence[Goal]) -> None:
        self.gauge = gauge
        self.imbalance = 0.0
        self._smoothed = tuple(dict.fromkeys(g.label for g in goals if g.kind == "prior"))
        self._observed = any(goal.kind == "data" for goal in goals)
        self._unseen = unseen(goals)
        self._determined = False
        self._doubts = self._imbalances = 0

    @property
    def hopeless(self) -> bool:
        return self._doubts >= _MOST_DOUBTS or self._imbalances >= _MOST_IMBALANCES

    @property
    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "gauge"}

    def restore(self, state: Mapping[str, Any]) -> None:
        vars(self).update({name: state[name] for name in vars(self) if name in state})

    def verdict(
        self, system: System, rows: Rows, fit: Fit, found: Inspection, spare: float
    ) -> Candidate:
        """Its estimate is a floor. `spare` counts the observations that were not just followed."""
        before, self.imbalance = self.imbalance, smooth_residual(rows, system.blocks, fit.residual)
        stays = self.imbalance > max(10 * found.local, 0.8 * before, 1e-6)
        self._imbalances = self._imbalances + 1 if stays else 0
        floor = max(
            found.local,
            self._slack(fit, found.local),
            self.imbalance,
            leakage(system, fit.model, rows),
        )
        floor = max(floor, self._unseen, _AT_INTERFACES if fit.model.layout.jumps else 0.0)
        doubt = Doubt(self._smoothed) if spare < 1 else self._doubt(fit, floor)
        self._doubts = self._doubts + (found.local < _RESOLVED) if doubt.names else 0
        # A smooth residual counts for little in small cells, so a condition would get the blame.
        equations = [pool for pool in found.pools if pool.goal.kind == "equation"] or found.pools
        if doubt.names:
            words, remedy = doubt.words, _MORE_FACTS
            if self._ran_away(fit):
                words, remedy = trouble(rows.mesh.domain, equations), _RESONANCE
            return Candidate(fit.model, max(floor, doubt.size, 1.0), words, {}, remedy)
        remedy = _NO_SOLUTION if self._imbalances > 1 else ""
        words = trouble(rows.mesh.domain, equations if remedy else found.pools)
        return Candidate(fit.model, floor, words, _deviations(system, fit), remedy)

    def _ran_away(self, fit: Fit) -> bool:
        spread = self.gauge.snapshot(fit.model).values.std(axis=0)
        return not self._observed and bool((spread > _RUNAWAY * np.array(fit.model.sizes)).any())

    def _slack(self, fit: Fit, local: float) -> float:
        """How far one step more would move the answer itself, where the solver's figure matters.

        That figure is of a step already taken, and counts weights that lie outside the domain.
        """
        if fit.solver is None or not local < fit.slack < _SURE:
            return fit.slack
        step = torch.from_numpy(fit.solver(-fit.residual, 0.1 * local))
        moved = self.gauge.snapshot(fit.model.with_weights(fit.model.weights + step))
        return min(fit.slack, 3 * self.gauge.snapshot(fit.model).distance(moved))

    def _doubt(self, fit: Fit, floor: float) -> Doubt:
        """The test is dear, and only data can leave open on a fine mesh what a coarse one fixed."""
        if fit.solver is None or floor > _PLAUSIBLE or (self._determined and not self._observed):
            return Doubt()
        doubt = undetermined(fit.solver, self.gauge)
        self._determined = floor < _SURE and not doubt.names
        return doubt


def _deviations(system: System, fit: Fit) -> dict[str, float]:
    if (solver := fit.solver) is None:
        return {}

    def respond(load: Array) -> Array:
        return solver.linear.jvp(solver(np.zeros(system.rows), 0.0, load))

    return deviations(fit.model, system.blocks, fit.residual, respond)
