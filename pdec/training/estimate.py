"""A network's error, estimated from how its solution moved while its residual fell."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pdec.geometry import Domain, Place
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.models.model import Model
from pdec.training.norms import variations

_POINTS = 8192
_SAFETY = 1.5
# Earlier fits count if their residual was between these multiples of today's.
_NEAR, _FAR = 2.0, 30.0
_MOST_SNAPSHOTS = 200


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A model's fields `[n, fields]` on the gauge points, and its unknowns."""

    values: Array
    unknowns: Array
    units: Array
    sizes: Sequence[float]

    def distance(self, other: Snapshot) -> float:
        """The worst relative difference in any field or unknown, with this one as the truth."""
        with np.errstate(all="ignore"):
            gaps = np.sqrt(np.mean((other.values - self.values) ** 2, axis=0))
            moves = np.abs(other.unknowns - self.unknowns) / self.units
            worst = float(np.max([*(gaps / variations(self.values, self.sizes, gaps)), *moves]))
        return worst if math.isfinite(worst) else math.inf

    def resolved(self, other: Snapshot) -> np.ndarray:
        """Which fields vary, by far more than the two fits differ."""
        gaps, spread = (other.values - self.values).std(axis=0), self.values.std(axis=0)
        return np.asarray((gaps < 0.1 * spread) & (spread == variations(self.values, self.sizes)))


class Gauge:
    """Fixed points, spread evenly over the domain, on which models are compared."""

    def __init__(self, domain: Domain, count: int = _POINTS) -> None:
        self.points = torch.from_numpy(sample(domain, Place(), count).points)

    def snapshot(self, model: Model) -> Snapshot:
        values = model.values(self.points.to(model.device)).cpu().numpy()
        unknowns = np.array([[c.value, c.unit] for c in model.constants]).reshape(-1, 2)
        return Snapshot(values, unknowns[:, 0], unknowns[:, 1], model.sizes)


class Trail:
    """The fits along one descent, with their residuals on fresh points."""

    def __init__(self) -> None:
        self.fits: list[tuple[float, Snapshot]] = []

    def estimate(self, residual: float, now: Snapshot) -> float:
        """The largest error that a unit of residual has lately stood for, times today's residual.

        An earlier fit's error is about its distance from today's. Until the residual has fallen
        well below an earlier one, nothing is known.
        """
        earlier = [(old, fit) for old, fit in self.fits if old >= _NEAR * residual]
        lately = [(old, fit) for old, fit in earlier if old <= _FAR * residual] or earlier[-1:]
        gains = [now.distance(fit) / (old - residual) for old, fit in lately]
        if not self.fits or residual < 0.8 * self.fits[-1][0]:
            self.fits = [*self.fits[-_MOST_SNAPSHOTS:], (residual, now)]
        return _SAFETY * residual * max(gains) if gains else math.inf
