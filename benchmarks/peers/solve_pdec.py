"""pdec, from the spec's text, with no settings but the tolerance and the time."""

from __future__ import annotations

import pickle
from functools import partial
from tempfile import TemporaryFile

import sympy.tensor.tensor  # noqa: F401  (SymPy imports it at the first sum)
import torch
from problems import SPECS, Array, Problem
from trail import TARGET, Trail, main, peak_megabytes

import pdec
import pdec.compiler  # Imported before the clock starts, as the peers' modules are.
import pdec.runtime.loading
from pdec.models.model import Model
from pdec.results.job import prepare
from pdec.training.run import Candidate
from pdec.training.trainer import train


def solve(problem: Problem, trail: Trail) -> None:
    """Each best-so-far model waits on disk. pdec stops by its own estimate, blind to the score."""
    module = pdec.compile(SPECS / f"{problem.name}.pde").module
    job = prepare(module, {"tol": TARGET, "time": trail.budget}, None)
    with TemporaryFile() as log:

        def keep(candidate: Candidate) -> None:
            pickle.dump((trail.seconds, candidate.model.state()), log)

        outcome = train(job.module, job.settings, on_candidate=keep)
        ended = trail.seconds
        trail.facts |= {"status": outcome.status, "ended": ended, "megabytes": peak_megabytes()}
        end = log.tell()
        log.seek(0)
        while log.tell() < end:
            seconds, state = pickle.load(log)
            trail.mark(partial(_values, Model.restore(module.layout, *state)), seconds)
    trail.mark(partial(_values, outcome.model), ended)


@torch.no_grad()
def _values(model: Model, points: Array) -> Array:
    return model.values(torch.from_numpy(points)).numpy()


if __name__ == "__main__":
    main(solve)
