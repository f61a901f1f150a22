"""The clock and the scoring that every solver shares, and the entry point of one run."""

from __future__ import annotations

import gc
import json
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
from problems import PROBLEMS, Array, Problem

TARGET = 1e-4


class Trail:
    """Relative L2 error against seconds. The clock starts here, and stops while scoring."""

    def __init__(self, problem: Problem, budget: float) -> None:
        self.points, self.values = problem.truth()
        self.budget = budget
        self.marks: list[tuple[float, float]] = []
        self.facts: dict[str, object] = {}
        self.scoring = 0.0
        self.over = False
        self.restart()

    def restart(self) -> None:
        self._origin = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._origin

    def mark(self, predict: Callable[[Array], Array], seconds: float | None = None) -> bool:
        """Score a model as of `seconds` (now, by default), and say whether the run is over."""
        paused = perf_counter()
        seconds = self.seconds if seconds is None else seconds
        miss = np.asarray(predict(self.points)).ravel() - self.values
        # Not a BLAS norm, whose idle threads would spin on into the solver's time.
        error = float(np.sqrt(np.sum(miss**2) / np.sum(self.values**2)))
        if np.isfinite(error):
            self.marks.append((seconds, error))
        spent = perf_counter() - paused
        self._origin += spent
        self.scoring += spent
        self.over = error <= TARGET or seconds >= self.budget
        return self.over


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def main(solve: Callable[[Problem, Trail], None]) -> None:
    """The arguments are a problem's name, the seconds allowed and the JSON file to write."""
    name, budget, out = sys.argv[1:]
    # The collector's first search through all that was imported is a cost of importing.
    gc.freeze()
    trail = Trail(PROBLEMS[name], float(budget))
    solve(PROBLEMS[name], trail)
    found = {"trail": trail.marks, "scoring": trail.scoring, "megabytes": peak_megabytes()}
    Path(out).write_text(json.dumps(found | trail.facts))
