"""What agreement between meshes cannot show: an answer that the problem leaves open."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models.model import Model
from pdec.training.estimate import Gauge
from pdec.training.splines.fitting import spline_of
from pdec.training.splines.newton import Solver

_WAVES = 4
# A change that the rows win back all but this share of is one that they see.
_UNSEEN = 0.01


@dataclass(frozen=True)
class Doubt:
    """`names` may be changed by about `size` without changing any residual."""

    names: tuple[str, ...] = ()
    size: float = 0.0

    @property
    def words(self) -> str:
        listed = " and ".join(f"`{name}`" for name in self.names)
        return f"The problem does not determine {listed}: other values fit it just as well."


def undetermined(solver: Solver, gauge: Gauge) -> Doubt:
    """Changes every field and unknown smoothly, and sees how much of that a step undoes."""
    model = solver.linear.model
    change = _smooth_change(model, np.random.default_rng(0))
    left = change
    for _ in range(3):
        before, left = left, left - solver(solver.linear.jvp(left), 1e-2 * _UNSEEN)
        if not _UNSEEN / 10 < solver.length(left) < 0.5 * solver.length(before):
            break
    if solver.length(left) <= _UNSEEN / 10:
        return Doubt()
    moved = model.with_weights(model.weights + torch.from_numpy(left))
    gaps = gauge.snapshot(moved).values - gauge.snapshot(model).values
    sizes = {n: s for piece in model.pieces for n, s in zip(piece.fields, piece.sizes, strict=True)}
    shares = {
        field.name: float(np.sqrt(np.mean(gap**2))) / sizes[field.name]
        for field, gap in zip(model.layout.fields, gaps.T, strict=True)
    }
    shares |= dict(zip(model.unknowns, np.abs(left[model.starts[-1] :]).tolist(), strict=True))
    names = tuple(name for name, share in shares.items() if share > _UNSEEN)
    return Doubt(names, max(shares.values()) if names else 0.0)


def _smooth_change(model: Model, rng: np.random.Generator) -> Array:
    parts = []
    for piece in model.pieces:
        spline = spline_of(piece)
        for _ in piece.fields:
            values = np.ones(())
            for axis, knots in zip(spline.axes, spline.knots, strict=True):
                turns = np.arange(_WAVES) * (1 + axis.periodic)
                angles = np.pi * turns[:, None] * (knots.centres - axis.low) / axis.extent
                phases = rng.uniform(-1, 1, (_WAVES, 1))
                values = values[..., None] * (rng.uniform(0.5, 1, _WAVES) @ np.cos(angles + phases))
            parts.append(values.ravel())
    signs = (-1.0) ** np.arange(len(model.constants))
    return np.concatenate([*parts, signs * rng.uniform(0.5, 1.5, len(signs))])
