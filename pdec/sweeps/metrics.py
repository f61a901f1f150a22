"""The figures of one finished cell."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.results.solution import Solution

METRICS = {
    "error": "error of the worst field",
    "l2": "L2 error, mean of the fields",
    "estimate": "error estimate",
    "unknowns": "relative error of the worst unknown",
    "seconds": "seconds",
    "steps": "steps",
    "step-seconds": "seconds a step",
    "weights": "weights",
}


@dataclass(frozen=True)
class Score:
    """`figures` has each metric, or `None` where there is no truth or no finite value."""

    status: str
    succeeded: bool
    threads: int | None
    figures: dict[str, float | None]


@dataclass(frozen=True)
class Failure:
    reason: str


def read_metrics(items: Iterable[str]) -> tuple[str, ...]:
    names = [name for item in items for name in item.lower().replace(",", " ").split()]
    for name in names:
        if name not in METRICS:
            raise InputError(f"there is no metric '{name}'; use one of {', '.join(METRICS)}")
    return tuple(dict.fromkeys(names))


def score(solution: Solution) -> Score:
    result = solution.result
    known = [found for found in result.unknowns.values() if "exact" in found]
    figures = {
        "error": _over(max, list(result.errors.values())),
        "l2": _over(fmean, list(result.l2_errors.values())),
        "estimate": result.error_estimate,
        "unknowns": _over(max, [_relative(found["value"], found["exact"]) for found in known]),
        "seconds": result.seconds,
        "steps": result.steps,
        "step-seconds": _step_seconds(solution),
        "weights": len(solution.model.weights),
    }
    return Score(result.status, solution.succeeded, solution.settings.threads, figures)


def _step_seconds(solution: Solution) -> float | None:
    """From the history's first line on, which leaves out set-up and a new process's warming up."""
    history, result = solution.history, solution.result
    if history and (steps := history[-1].step - history[0].step) > 0:
        return (history[-1].seconds - history[0].seconds) / steps
    return result.seconds / result.steps if result.steps else None


def _over(combine: Callable[[list[float]], float], parts: Sequence[float | None]) -> float | None:
    """A part that is not finite leaves no figure, since the others alone would flatter the run."""
    finite = [part for part in parts if part is not None and math.isfinite(part)]
    return combine(finite) if parts and len(finite) == len(parts) else None


def _relative(value: float | None, exact: float | None) -> float | None:
    """Absolute where the truth is 0."""
    return None if value is None or exact is None else abs(value - exact) / (abs(exact) or 1.0)
