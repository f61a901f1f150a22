"""How many conditions a block needs at a point of the boundary.

One for each solution that dies away into the domain, under data that varies fast in time or
along the boundary (Hersh, Kreiss; Agmon, Douglis and Nirenberg).
"""

from __future__ import annotations

import numpy as np

from pdec.geometry import Sample
from pdec.geometry.formula import Array
from pdec.symbolic.soundness.blocks import Block, Part
from pdec.symbolic.soundness.rows import STATES, Rows, at_points, moved
from pdec.symbolic.soundness.starts import arrows, stated_values
from pdec.symbolic.soundness.symbols import cleaned, coefficients, pencil, right_roots, wave

OPEN = (0, 10**6)
_FAST = 1e9
_MOST_COUPLED_FIELDS = 16


class Demand:
    """The fewest and the most conditions that a block may need, at each of some points."""

    def __init__(self, rows: Rows, part: Part, block: Block, at: Sample) -> None:
        self.rows, self.block, self.at = rows, block, at
        domain = rows.domain
        self.clock = domain.index(domain.time.name) if domain.time else None
        self.transient = self.clock in block.columns
        self.arrows = arrows(rows, block.fields) if self.transient else (1, -1)
        self.inside = coefficients(rows, block, part.inside)
        self.states = [cleaned(found, self.inside) for found in self._states(part)]
        self._known: dict[tuple[bytes, bytes, int], tuple[int, int]] = {}

    def at_point(self, index: int, arrow: int) -> tuple[int, int]:
        """`arrow` is the way that time, or a steady flow, is taken to run if that is open."""
        assert self.at.normals is not None
        normal = self.at.normals[index]
        arrow = arrow if arrow in self.arrows else self.arrows[0]
        arrow = arrow if self.transient or self._is_steady_flow else 1
        found = []
        for values in (state[index] for state in self.states):
            key = (values.tobytes(), normal.tobytes(), arrow)
            if key not in self._known:
                self._known[key] = self._count(values, normal, arrow)
            found.append(self._known[key])
        return min(low for low, _ in found), max(high for _, high in found)

    @property
    def _is_steady_flow(self) -> bool:
        return not self.transient and self.block.order == len(self.block.rows) == 1

    def _states(self, part: Part) -> list[Array]:
        """Only the terms with derivatives matter, unless the system is of mixed form."""
        rows, block = self.rows, self.block
        leading = [len(block.rows) > 1 or any(read.orders) for *_, read in block.entries]
        first, other = (coefficients(rows, block, part.inside, state) for state in STATES[:2])
        varies = np.asarray(~np.isclose(first, other, rtol=1e-9, atol=0).all(axis=0))
        derived = np.array([any(read.orders) for *_, read in block.entries], bool)
        if block.order == 1 and varies[derived].any():
            return [self._at_start(derived)]
        found = [coefficients(rows, block, self.at, state) for state in STATES]
        found = found if varies[leading].any() else found[:1]
        # A term that is undefined for a negative state says nothing, but one that is infinite does.
        return [np.where(np.isnan(each) & ~np.array(leading), 0.0, each) for each in found]

    def _at_start(self, derived: Array) -> Array:
        """Nonlinear waves may run either way, so only the state at the start can tell."""
        rows, time = self.rows, self.rows.domain.time
        if time is None or self.clock is None or len(self.arrows) > 1:
            return np.full((len(self.at.points), len(derived)), np.nan)
        start = time.low if self.arrows[0] > 0 else time.high
        at = at_points(moved(self.at.points, self.clock, start))
        found = coefficients(rows, self.block, at, stated_values(rows, at))
        return np.where(derived, found, 0.0)

    def _count(self, values: Array, normal: Array, arrow: int) -> tuple[int, int]:
        domain, block = self.rows.domain, self.block
        if block.columns <= {self.clock}:
            return 0, 0
        if len(block.rows) > _MOST_COUPLED_FIELDS:
            return OPEN
        direction = np.zeros(len(domain.axes))
        direction[: len(normal)] = normal
        along = wave(domain) - direction * (wave(domain) @ direction)
        size = max(axis.extent for axis in domain.space)
        base, smallest = 1j * _FAST * along, 1e3 / size
        if self.transient and domain.time:
            base, smallest = 1e2j * along, 1e-6 / size
            base[self.clock] = arrow * _FAST * np.exp(0.6j) / domain.time.extent
        found = pencil(block, values, base, direction)
        usual = pencil(block, np.nan_to_num(self.inside[0], nan=1.0), base, direction)
        if found is None or usual is None or found.degree < usual.degree:
            return OPEN
        if self._is_steady_flow and len(block.columns) > 1:
            entering = found.degree and arrow * found.leading.real.item() < 0
            return int(entering), int(entering)
        if len(block.columns) == 1:
            return 0, found.degree
        return right_roots(found, smallest) or (0, found.degree)
