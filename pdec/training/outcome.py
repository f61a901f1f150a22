"""What training tells its caller, on the way and at the end."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pdec.models.model import Model

Status = Literal["converged", "limit", "stalled", "diverged", "interrupted"]


@dataclass(frozen=True)
class Progress:
    """One line of a run's history. `estimate` is the latest error estimate, if there is one yet."""

    step: int
    seconds: float
    stage: str
    loss: float
    estimate: float | None
    weights: int
    rows: int


@dataclass(frozen=True)
class Outcome:
    """The best model found. `advice` says why the tolerance was missed, and what to try."""

    model: Model
    status: Status
    seconds: float
    steps: int
    error_estimate: float
    history: tuple[Progress, ...]
    unknowns: dict[str, dict[str, float | None]] = field(default_factory=dict)
    reports: dict[str, float | dict[str, list[float]]] = field(default_factory=dict)
    advice: str = ""
