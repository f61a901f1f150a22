"""What training aims at: the residuals that must vanish, and blocks of their rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.sampling import sample
from pdec.layout import Form
from pdec.runtime import ResidualModule
from pdec.runtime.forms import Placed, place_form


@dataclass(frozen=True, eq=False)
class Goal:
    label: str
    kind: str
    form: Form
    place: Place
    line: int = 0

    def sample(self, domain: Domain, count: int, rng: np.random.Generator | None) -> Sample:
        return sample(domain, self.place, count, rng)

    def block(
        self,
        domain: Domain,
        points: Sample,
        rng: np.random.Generator,
        device: torch.device | str = "cpu",
    ) -> Block:
        placed = place_form(self.form, domain, points, rng, device)
        return Block(self, points, placed, torch.ones((), dtype=torch.float64, device=device))


@dataclass(frozen=True, eq=False)
class Block:
    """A goal's rows on some points: its form's outputs `[size, n]` times `weights`."""

    goal: Goal
    sample: Sample
    placed: Placed
    weights: Tensor

    @property
    def rows(self) -> int:
        return self.placed.count * self.goal.form.size


def goals_of(module: ResidualModule) -> tuple[Goal, ...]:
    """Our models are periodic by construction, so they need no periodic terms."""
    return tuple(
        Goal(term.label, term.kind, term.form, term.place, term.line)
        for term in module.layout.terms
        if term.kind != "periodic"
    )
