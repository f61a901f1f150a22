"""The part of a solid's body or face that a region keeps, however thin."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdec.geometry import sweeps
from pdec.geometry.cube import kronecker
from pdec.geometry.domain import Sample
from pdec.geometry.formula import Array, Mask
from pdec.geometry.patches import Cell, swept
from pdec.geometry.polygons import Indices, within_segment
from pdec.geometry.solids import Solid
from pdec.geometry.sweeps import Sphere, Sweep

_PILOT_FIBRES = 4096
_PILOT_POINTS = 32768
# Below this share, working out chords costs less than rejecting points.
_THIN = 0.15


@dataclass(frozen=True, eq=False)
class Portion:
    """What `keeps` leaves of a sweep of `solid`, times the cell's extent in time and parameters.

    `keeps` changes only at the cutters' edges. A face has a `sign` that turns normals outward.
    """

    sweep: Sweep
    solid: Solid
    cell: Cell
    keeps: Callable[[Array], Mask]
    cutters: tuple[Solid, ...]
    sign: float | None = None

    @cached_property
    def beyond_space(self) -> Cell:
        return self.cell.flattened(len(self.solid.bounds[0]))

    @property
    def dimension(self) -> int:
        return self.sweep.dimension + self.beyond_space.dimension

    @property
    def measure(self) -> float:
        return self.share * self.sweep.measure * self.beyond_space.measure

    @property
    def coverage(self) -> float:
        return 1.0 if self._thin else self.share

    @cached_property
    def share(self) -> float:
        return float(self.pilot.mean())

    @cached_property
    def pilot(self) -> Array:
        """The share that is kept of each of many fibres."""
        count = _PILOT_POINTS if isinstance(self.sweep, Sphere) else _PILOT_FIBRES
        middles = (np.arange(count) + 0.5) / count
        unit = np.column_stack([middles, kronecker(count, self.sweep.dimension - 1)])
        return np.asarray(self._chords(*self.sweep.fibres(unit))[1].sum(axis=1))

    @property
    def _thin(self) -> bool:
        return self.share < _THIN and not isinstance(self.sweep, Sphere)

    def normals(self, points: Array) -> Array | None:
        return None if self.sign is None else self.sign * sweeps.normals(self.sweep, points) + 0.0

    def map(self, unit: Array) -> Sample:
        own, others = np.hsplit(unit, [self.sweep.dimension])
        origins, spans = self.sweep.fibres(own)
        along, share = own[:, -1], 1.0
        if self._thin:
            fibres, along, share = self._along_chords(origins, spans, along)
            origins, spans = origins[fibres], spans[fibres]
        points = origins + (along ** (1 / self.sweep.power))[:, None] * spans
        weight = share * self.sweep.measure * self.beyond_space.measure / len(unit)
        placed = swept(points, self.beyond_space, others)
        drawn = Sample(placed, np.full(len(unit), weight), self.normals(points))
        return drawn.select(self.keeps(points)) if self.cutters else drawn

    def _along_chords(
        self, origins: Array, spans: Array, jitter: Array
    ) -> tuple[Indices, Array, float]:
        """Lays the kept chords end to end, and spreads the points evenly over their length."""
        ends, lengths = self._chords(origins, spans)
        totals = np.cumsum(lengths)
        marks = (np.arange(len(jitter)) + jitter) / len(jitter) * totals[-1]
        chords = np.searchsorted(totals[:-1], marks)
        along = ends.ravel()[chords] - (totals[chords] - marks)
        return chords // ends.shape[1], along, totals[-1] / len(jitter)

    def _chords(self, origins: Array, spans: Array) -> tuple[Array, Array]:
        """The stretches of each fibre between cutters' edges: their ends and their kept shares."""
        found = [within_segment(cutter.crossings(origins, spans)) for cutter in self.cutters]
        limits = np.tile([0.0, 1.0], (len(origins), 1))
        marks = np.nan_to_num(within_segment(np.hstack([limits, *found])), nan=1.0)
        rows, columns = np.nonzero(np.diff(marks) > 1e-12)
        probes = 0.618 * marks[rows, columns] + 0.382 * marks[rows, columns + 1]
        kept = np.zeros((len(marks), marks.shape[1] - 1))
        kept[rows, columns] = self.keeps(origins[rows] + probes[:, None] * spans[rows])
        marks **= self.sweep.power
        return marks[:, 1:], kept * np.diff(marks)
