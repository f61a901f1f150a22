"""What all stages of one training share: the clock, the history and the best model so far."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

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


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that a later run needs to go on. `bookmarks` hold each method's state, by name."""

    best: Candidate
    steps: int
    seconds: float
    history: tuple[Progress, ...]
    bookmarks: Mapping[str, Any]


_STORED = "stored"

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
    on_checkpoint: Callable[[Checkpoint], None] | None = None
    bookmarks: dict[str, Any] = field(default_factory=dict)
    origin: Checkpoint | None = None
    processes: int = 1

    def resume(self, origin: Checkpoint) -> None:
        """The stored best stands until its own method takes it up again, or another beats it."""
        self.origin, self.steps, self.history = origin, origin.steps, list(origin.history)
        self.bookmarks, self.offers = dict(origin.bookmarks), {_STORED: origin.best}

    @property
    def replaying(self) -> bool:
        return self.origin is not None and self.steps == self.origin.steps

    @property
    def age(self) -> float:
        """The seconds spent, with those before a resume."""
        return self.seconds + (self.origin.seconds if self.origin else 0.0)

    def checkpoint(self) -> Checkpoint:
        assert self.best is not None
        return Checkpoint(
            self.best, self.steps, self.age, tuple(self.history), dict(self.bookmarks)
        )

    def mark(self, name: str, state: Any) -> None:
        """Note where a method stands. `state` must never be changed afterwards."""
        self.bookmarks[name] = state
        if self.on_checkpoint and self.offers:
            self.on_checkpoint(self.checkpoint())

    def recall(self, name: str) -> Any:
        """What was last marked under this name before the resume, or `None`."""
        return self.origin.bookmarks.get(name) if self.origin else None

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
        last = now - self._begun if self.steps and not self.replaying else 0.0
        ends, self._begun = now + last, now
        if (
            now >= self.settings.time
            or ends > self.settings.time
            or (limit is not None and self.steps >= limit)
        ):
            raise Spent
        self.steps += 1

    def offer(self, method: object, candidate: Candidate) -> None:
        """Replaces what this method offered before."""
        if (stored := self.offers.get(_STORED)) and self._supersedes(candidate, stored):
            del self.offers[_STORED]
        self.offers[method] = candidate
        if self.on_candidate and self.best is candidate:
            self.on_candidate(candidate)

    def _supersedes(self, candidate: Candidate, stored: Candidate) -> bool:
        same = torch.equal(candidate.model.weights.cpu(), stored.model.weights)
        return same or not (self.replaying or math.isfinite(stored.estimate))

    def tell(self, stage: str, loss: float, weights: int, rows: int) -> None:
        if self.replaying:
            return
        estimate = self.best.estimate if self.best and math.isfinite(self.best.estimate) else None
        self.history.append(Progress(self.steps, self.age, stage, loss, estimate, weights, rows))
        if self.on_progress:
            self.on_progress(self.history[-1])
