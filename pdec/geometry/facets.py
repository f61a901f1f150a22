"""Triangles of a mesh as one face, swept by fibres from a corner of each to the opposite edge."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdec.geometry.formula import Array, Mask
from pdec.geometry.polygons import Indices
from pdec.geometry.shell import Shell


@dataclass(frozen=True, eq=False)
class Facets:
    shell: Shell
    triangles: Indices
    dimension = 2
    power = 2

    @cached_property
    def totals(self) -> Array:
        return np.append(0.0, np.cumsum(self.shell.areas[self.triangles]))

    @property
    def measure(self) -> float:
        return float(self.totals[-1])

    def fibres(self, unit: Array) -> tuple[Array, Array]:
        areas = unit[:, 0] * self.measure
        ranks = np.searchsorted(self.totals[1:-1], areas)
        chosen = self.triangles[ranks]
        # A fibre on an edge would have the normals of two triangles.
        share = ((areas - self.totals[ranks]) / self.shell.areas[chosen]).clip(1e-5, 1 - 1e-5)
        apex, start, end = self.shell.corners[chosen].swapaxes(0, 1)
        return apex, start + share[:, None] * (end - start) - apex

    def normals(self, points: Array) -> Array:
        """Of the mesh, at points on it."""
        return self.shell.normals[self._under(points)]

    def holds(self, points: Array) -> Mask:
        """Which points of the mesh are on these triangles."""
        return np.isin(self._under(points), self.triangles)

    def _under(self, points: Array) -> Indices:
        return self.shell.nearest(points, 100 * self.shell.rounding)
