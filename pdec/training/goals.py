"""What training aims at: the residuals that must vanish, and blocks of their rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.lattice import lattice
from pdec.geometry.sampling import dimension, patches, sample
from pdec.layout import Form
from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.runtime.forms import Placed, place_form
from pdec.runtime.observations import read_observations

_MOST_WITH_NODES = 256
_TIMES = 48


@dataclass(frozen=True, eq=False)
class Goal:
    """A term of the layout, a column of data, or the state that a window takes from `source`.

    Data have their own `points` `[n, axes]`, `targets` `[n]` and, if stated, `noise` `[n]`.
    `inputs` are further numbers that the form reads.
    """

    label: str
    kind: str
    form: Form
    place: Place
    line: int = 0
    points: Array | None = None
    targets: Array | None = None
    noise: Array | None = None
    source: Model | None = None
    inputs: tuple[tuple[str, float], ...] = ()

    @property
    def observed(self) -> Array:
        assert self.targets is not None
        return self.targets

    @property
    def spaceless(self) -> bool:
        """Whether integrals leave it a function of time and parameters alone."""
        return self.kind in ("constraint", "gauge")

    def most_points(self, usual: int) -> int:
        """Fewer than usual, if each point has the nodes of an integral to itself."""
        costly = any(own.variable or len(own.depends) > 1 for own in self.form.integrals)
        return min(usual, _MOST_WITH_NODES) if costly else usual

    def _home(self, domain: Domain) -> Domain:
        return Domain(domain.axes) if self.spaceless else domain

    def share(self, domain: Domain, interior: int) -> int:
        """As many points as leave the place about as finely covered as the interior."""
        free, whole = dimension(self._home(domain), self.place), len(domain.axes)
        if self.points is not None:
            return len(self.points)
        if free == whole:
            return self.most_points(interior)
        sides = len(patches(self._home(domain), self.place))
        return math.ceil(min(3 * math.sqrt(sides) * interior ** (free / whole), interior / 2))

    def on_lattice(self, domain: Domain, lines: Sequence[Array]) -> Sample:
        return (
            self.sample(domain, 0)
            if self.kind == "data"
            else lattice(self._home(domain), self.place, lines)
        )

    def sample(self, domain: Domain, count: int, rng: np.random.Generator | None = None) -> Sample:
        """Data come whole, whatever the count."""
        if self.points is not None:
            return Sample(self.points, np.ones(len(self.points)))
        found = sample(self._home(domain), self.place, count, rng)
        # Points that share their time share the nodes of an integral.
        shared = {name for integral in self.form.integrals for name in integral.depends}
        axes = [k for k, a in enumerate(domain.axes) if a.name in shared and a.kind != "space"]
        if axes and domain.space and self.place.where is None and len(found.points) > _TIMES:
            found.points[:, axes] = found.points[np.arange(len(found.points)) // 7 % _TIMES][
                :, axes
            ]
        return found

    def block(
        self,
        domain: Domain,
        points: Sample,
        rng: np.random.Generator | None,
        device: torch.device | str = "cpu",
        rows: NDArray[np.intp] | slice = slice(None),
        breaks: Sequence[Array] | None = None,
    ) -> Block:
        """On the chosen `rows` of `points`."""
        points = points.select(rows)
        placed = place_form(self.form, domain, points, rng, device, breaks)
        one = torch.ones((), dtype=torch.float64, device=device)
        placed.inputs.update({name: one * value for name, value in self.inputs})
        targets = 0 * one if self.targets is None else torch.tensor(self.targets[rows]).to(one)
        if self.source is not None:
            targets = self.source.derivatives(placed.sites[0].needs, placed.sites[0].points)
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


def by_block(blocks: Sequence[Block], rows: np.ndarray) -> list[tuple[Block, np.ndarray]]:
    """Each block with its own part of a vector over all of their rows."""
    ends = np.cumsum([block.rows for block in blocks])
    return list(zip(blocks, np.split(rows, ends[:-1]), strict=True))


@dataclass(frozen=True, eq=False)
class Pool:
    """Fresh points of one goal, with a model's squared residual `[n]` on them."""

    goal: Goal
    sample: Sample
    squares: Array


def goals_of(module: ResidualModule) -> tuple[Goal, ...]:
    """Our models are periodic by construction, so they need no periodic terms."""
    terms = [
        Goal(term.label, term.kind, term.form, term.place, term.line)
        for term in module.layout.terms
        if term.kind != "periodic"
    ]
    data = [
        Goal(seen.label, "data", seen.form, Place(), 0, seen.points, seen.values, seen.noise)
        for seen in read_observations(module)
    ]
    middle = tuple((axis.name, (axis.low + axis.high) / 2) for axis in module.layout.domain.space)
    terms = [
        replace(goal, place=Place(fixed=middle + goal.place.fixed)) if goal.spaceless else goal
        for goal in terms
    ]
    return (*terms, *data)
