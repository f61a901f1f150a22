"""A prior of smoothness for the fields that only data determine, which would amplify any noise."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdec.geometry import Place
from pdec.layout import Form, Layout, Need, Probe
from pdec.training.goals import Block, Goal
from pdec.training.splines.newton import Fit

_PROBES = 8
_SETTLED = 1.3
_MOST_CHANGE = 100.0


@dataclass(frozen=True)
class Smoothing:
    """`strength` weighs a field's curvature against the data.

    `spare` is how many observations the last fit left over, beyond those that it could follow.
    """

    strength: float = 1e-4
    spare: float = math.inf

    def after(self, blocks: Sequence[Block], fit: Fit) -> Smoothing:
        """The strength under which the data are most probable, by MacKay's (1992) iteration."""
        kinds = np.repeat([block.goal.kind for block in blocks], [block.rows for block in blocks])
        data, prior = kinds == "data", kinds == "prior"
        if fit.solver is None or not prior.any() or not fit.residual[prior].any():
            return self
        rng, followed = np.random.default_rng(0), 0.0
        for _ in range(_PROBES):
            noise = data * rng.choice([-1.0, 1.0], len(data))
            followed += noise @ fit.solver.linear.jvp(fit.solver(noise, 0.0)) / _PROBES
        spare = max(data.sum() - followed, 1e-3)
        variance = np.sum(fit.residual[data] ** 2) / spare
        change = math.sqrt(variance * max(followed - 2, 1) / np.sum(fit.residual[prior] ** 2))
        if 1 / _SETTLED < change < _SETTLED:
            change = 1.0
        return Smoothing(self.strength * min(max(change, 1 / _MOST_CHANGE), _MOST_CHANGE), spare)


def priors(layout: Layout, goals: Sequence[Goal]) -> list[Goal]:
    """One for each field beyond the number of equations, taking those least tied down first."""

    def ties(name: str) -> tuple[bool, int]:
        read = [
            (goal.kind, sum(need.orders))
            for goal in goals
            for probe in goal.form.probes
            for need in probe.needs
            if need.field == name
        ]
        return any(kind == "data" for kind, _ in read), max((n for _, n in read), default=0)

    missing = len(layout.fields) - sum(g.form.size for g in goals if g.kind == "equation")
    loose = sorted(layout.fields, key=lambda field: ties(field.name))[: max(missing, 0)]
    names = layout.domain.names
    needs = [
        Need("curvature", field.name, tuple(2 * (name == axis) for name in names))
        for field in (loose if layout.observations else ())
        for axis in field.axes
    ]
    return [Goal(need.field, "prior", Form("", (Probe((need,)),)), Place()) for need in needs]


def unseen(goals: Sequence[Goal]) -> float:
    """The error that the prior leaves between observations, however exact they are.

    It straightens a field within a spacing h of each end: an error of h^2 over a share h.
    """
    axes = max(Counter(goal.label for goal in goals if goal.kind == "prior").values(), default=0)
    count = sum(len(goal.observed) for goal in goals if goal.kind == "data")
    return float(0.2 * count ** (-2.5 / axes)) if axes else 0.0
