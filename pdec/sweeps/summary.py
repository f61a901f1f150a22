"""Means and standard deviations over seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from pdec.sweeps.grid import Grid
from pdec.sweeps.metrics import Failure, Score
from pdec.sweeps.sweep import Entry


@dataclass(frozen=True)
class Spread:
    """`std` is the sample's standard deviation, which one value does not have."""

    mean: float
    std: float | None
    count: int


@dataclass(frozen=True)
class Group:
    """The cells that differ in their seed alone."""

    problem: str
    levels: tuple[str, ...]
    outcomes: tuple[Score | Failure | None, ...]

    @property
    def scores(self) -> list[Score]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Score)]

    @property
    def failed(self) -> int:
        return sum(isinstance(outcome, Failure) for outcome in self.outcomes)

    @property
    def short(self) -> int:
        return sum(not score.succeeded for score in self.scores)

    def spread(self, metric: str) -> Spread | None:
        values = [value for s in self.scores if (value := s.figures[metric]) is not None]
        if not values:
            return None
        return Spread(fmean(values), stdev(values) if len(values) > 1 else None, len(values))


@dataclass(frozen=True)
class Summary:
    """`groups` run spec by spec, with the last factor changing fastest."""

    grid: Grid
    groups: tuple[Group, ...]

    @property
    def labels(self) -> list[str]:
        return [factor.label for factor in self.grid.compared]

    @property
    def series(self) -> list[tuple[Group, ...]]:
        """The groups that differ in the last factor alone: a table's row, or a plot's line."""
        size = len(self.grid.compared[-1].levels) if self.grid.compared else 1
        return [self.groups[start : start + size] for start in range(0, len(self.groups), size)]

    @property
    def default_metric(self) -> str:
        """The true error, if every problem that has a result has one."""
        done = {group.problem for group in self.groups if group.scores}
        known = {group.problem for group in self.groups if group.spread("error")}
        return "error" if done == known else "estimate"


def summarise(grid: Grid, entries: Sequence[Entry]) -> Summary:
    found: dict[tuple[str, tuple[str, ...]], list[Score | Failure | None]] = {}
    for entry in entries:
        found.setdefault((entry.cell.problem, entry.cell.levels), []).append(entry.outcome)
    return Summary(grid, tuple(Group(*key, tuple(outcomes)) for key, outcomes in found.items()))
