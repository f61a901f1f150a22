"""What training aims at: the residuals that must vanish, and blocks of their rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.layout import Form
from pdec.runtime import ResidualModule
from pdec.runtime.forms import Placed, place_form


@dataclass(frozen=True, eq=False)
class Goal:
    """A term of the layout, or a column of data.

    Data have their own `points` `[n, axes]`, `targets` `[size, n]` and, if stated, `noise` `[n]`.
    """

    label: str
    kind: str
    form: Form
    place: Place
    line: int = 0
    points: Array | None = None
    targets: Array | None = None
    noise: Array | None = None

    def sample(self, domain: Domain, count: int, rng: np.random.Generator | None) -> Sample:
        """Data come whole, whatever the count."""
        if self.points is None:
            return sample(domain, self.place, count, rng)
        return Sample(self.points, np.ones(len(self.points)))

    def block(
        self,
        domain: Domain,
        points: Sample,
        rng: np.random.Generator,
        device: torch.device | str = "cpu",
        rows: NDArray[np.intp] | slice = slice(None),
    ) -> Block:
        """On the chosen `rows` of `points`."""
        points = points.select(rows)
        placed = place_form(self.form, domain, points, rng, device)
        one = torch.ones((), dtype=torch.float64, device=device)
        targets = 0 * one if self.targets is None else torch.tensor(self.targets[:, rows]).to(one)
        return Block(self, points, placed, one, targets)


@dataclass(frozen=True, eq=False)
class Block:
    """A goal's rows `[size, n]` on some points."""

    goal: Goal
    sample: Sample
    placed: Placed
    weights: Tensor
    targets: Tensor

    @property
    def rows(self) -> int:
        return self.placed.count * self.goal.form.size

    def residual(self, values: Tensor) -> Tensor:
        """From the form's outputs."""
        return (values - self.targets) * self.weights


def goals_of(module: ResidualModule) -> tuple[Goal, ...]:
    """Our models are periodic by construction, so they need no periodic terms."""
    return tuple(
        Goal(term.label, term.kind, term.form, term.place, term.line)
        for term in module.layout.terms
        if term.kind != "periodic"
    )
