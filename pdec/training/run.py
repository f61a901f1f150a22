"""What all stages of one training share: the clock, the history and the best model so far."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import torch

from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.settings import Settings
from pdec.training.outcome import Progress
from pdec.training.workers import Workers


class Spent(Exception):
    """The run's time or steps are used up."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """`trouble` names the statement with the largest residual, and where that is."""

    model: Model
    estimate: float = math.inf
    trouble: str = ""
    deviations: Mapping[str, float] = field(default_factory=dict)
    remedy: str = ""


# Gives an independent fit of the same problem, if there is one.
Witness = Callable[[], Candidate | None]


@dataclass(eq=False)
class Run:
    module: ResidualModule
    settings: Settings
    workers: Workers
    device: torch.device
    rng: np.random.Generator
    on_progress: Callable[[Progress], None] | None = None
    on_candidate: Callable[[Candidate], None] | None = None
    started: float = field(default_factory=time.monotonic)
    steps: int = 0
    witness: Witness | None = None
    _begun: float = 0.0
    history: list[Progress] = field(default_factory=list)
    offers: dict[object, Candidate] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def best(self) -> Candidate | None:
        return min(self.offers.values(), key=lambda candidate: candidate.estimate, default=None)

    @property
    def converged(self) -> bool:
        return self.best is not None and self.best.estimate <= self.settings.tol

    def begin_step(self) -> None:
        """Raises `Spent` if there is no room for another step as long as the last."""
        limit, now = self.settings.steps, self.seconds
        ends, self._begun = now + (now - self._begun if self.steps else 0.0), now
        if ends >= self.settings.time or (limit is not None and self.steps >= limit):
            raise Spent
        self.steps += 1

    def offer(self, method: object, candidate: Candidate) -> None:
        """Replaces what this method offered before."""
        self.offers[method] = candidate
        if self.on_candidate and self.best is candidate:
            self.on_candidate(candidate)

    def tell(self, stage: str, loss: float, weights: int, rows: int) -> None:
        estimate = self.best.estimate if self.best and math.isfinite(self.best.estimate) else None
        self.history.append(
            Progress(self.steps, self.seconds, stage, loss, estimate, weights, rows)
        )
        if self.on_progress:
            self.on_progress(self.history[-1])
