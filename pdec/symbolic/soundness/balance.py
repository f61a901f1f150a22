"""Where the conditions give the flux of a steady conservation law, it must match the sources."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pdec.geometry import Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.symbolic.soundness.blocks import Part
from pdec.symbolic.soundness.findings import Finding, listed, position
from pdec.symbolic.soundness.rows import Read, Row, Rows, at_points, moved

Fixed = tuple[tuple[str, float], ...]

_COUNTS = (3001, 7001, 20001)
_TRIAL_POINTS, _LEAST_SOURCE_POINTS = 48, 30
_STEP, _SAME = 1e-5, 1e-5
_SURELY, _LIKELY = 1e-2, 2e-3


@dataclass(frozen=True)
class Law:
    """A row that, times a power of one coordinate, is a divergence plus a source."""

    rows: Rows
    row: Row
    column: int
    power: int

    def weight(self, at: Sample) -> Array:
        return at.points[:, self.column] ** self.power

    def flux(self, at: Sample) -> dict[Read, Array]:
        """`[point, axis]` for each derivative in the flux, from the row's highest derivatives."""
        slopes, reads = self.rows.linearised(self.row, at)[1], self.row.reads
        top = max(sum(read.orders) for read in reads.values())
        found: dict[Read, Array] = {}
        for name, read in reads.items():
            for axis in np.flatnonzero(read.orders) if sum(read.orders) == top else ():
                lower = Read(read.field, _lowered(read.orders, int(axis)))
                each = found.setdefault(lower, np.zeros((len(at.points), len(read.orders))))
                each[:, axis] += self.weight(at) * slopes[name] * read.orders[axis] / top
        return found

    def is_conservative(self) -> bool:
        """Whether the lower terms are just those that the flux's divergence brings."""
        rows, at = self.rows, self.rows.inside.select(slice(_TRIAL_POINTS))
        slopes = rows.linearised(self.row, at)[1]
        top = max(sum(read.orders) for read in self.row.reads.values())
        left = {
            r: self.weight(at) * slopes[n] for n, r in self.row.reads.items() if sum(r.orders) < top
        }
        if not all(each.any() for each in left.values()):
            return False
        # Field by field, since their units differ.
        scales = {read.field: np.zeros(len(at.points)) for read in self.row.reads.values()}
        for column, axis in enumerate(rows.domain.space):
            step = _STEP * axis.extent
            above, below = (
                self.flux(at_points(moved(at.points, column, at.points[:, column] + shift)))
                for shift in (step, -step)
            )
            for read in above:
                left[read] = left.get(read, 0) - (above[read] - below[read])[:, column] / (2 * step)
                scales[read.field] += np.abs(above[read][:, column]) / axis.extent
        if any(sum(read.orders) < top - 1 for read in left):
            return False
        return all((np.abs(each) <= _SAME * scales[r.field]).all() for r, each in left.items())

    def outflow(self, at: Sample) -> Array:
        """The flux through the boundary that the conditions give, or NaN where they do not."""
        if at.normals is None or not len(at.points):
            return np.zeros(len(at.points))
        rows, size = self.rows, at.normals.shape[1]
        wanted = {read: (f[:, :size] * at.normals).sum(axis=1) for read, f in self.flux(at).items()}
        given = [
            r for r in rows.conditions if r.term.place.boundary and r.local and rows.is_linear(r)
        ]
        given = [row for row in given if not row.fields.isdisjoint(self.row.fields)]
        reads = list(dict.fromkeys([*wanted, *(r for row in given for r in row.reads.values())]))
        matrix = np.zeros((len(at.points), len(reads), len(given) + 1))
        offsets = np.zeros((len(at.points), len(given) + 1))
        for index, row in enumerate(given):
            there = rows.covers(row.term.place, at.points)
            slopes = rows.linearised(row, at)[1]
            lead = np.max([np.abs(slopes[name]) for name in row.reads], axis=0) + 1e-300
            offsets[:, index] = np.where(there, rows.offset(row, at) / lead, 0)
            for name, read in row.reads.items():
                matrix[:, reads.index(read), index] = np.where(there, slopes[name] / lead, 0)
        target = np.column_stack([wanted.get(read, 0 * at.weights) for read in reads])[..., None]
        if not np.isfinite(matrix).all():
            return np.full(len(at.points), np.nan)
        shares = np.linalg.pinv(matrix) @ target
        missed = np.abs(matrix @ shares - target).max(axis=(1, 2))
        known = missed <= 1e-13 * np.abs(target).max(axis=(1, 2))
        return np.where(known, -(shares[..., 0] * offsets).sum(axis=1), np.nan)

    def totals(self, fixed: Fixed, count: int) -> tuple[float, float, float, bool]:
        """Two integrals that must cancel, their scale, and whether the sources were resolved."""
        inside, edge = (
            sample(self.rows.domain, Place(b, None, fixed), count) for b in (False, True)
        )
        sources = self.weight(inside) * self.rows.offset(self.row, inside) * inside.weights
        flows = self.outflow(edge) * edge.weights
        sizes = np.abs(sources)
        varies = not self.row.symbols.isdisjoint(axis.name for axis in self.rows.domain.space)
        spread = sizes.sum() > _LEAST_SOURCE_POINTS * sizes.max()
        sourced = self.row.residual.xreplace(
            {s: 0 for s in self.row.residual.free_symbols if s.name in self.row.reads}
        )
        resolved = bool(spread or not varies or sourced == 0)
        return sources.sum(), flows.sum(), sizes.sum() + np.abs(flows).sum(), resolved


def check_balance(rows: Rows, parts: Sequence[Part]) -> Iterator[Finding]:
    interfaces = rows.of_kind("interface")
    if len(parts) != 1 or not rows.domain.space:
        return
    # A concentrated source shows only in the interface that it makes.
    facing = at_points(
        rows.inside.points, np.ones_like(rows.inside.points[:, : len(rows.domain.space)])
    )
    if any(rows.offset(row, facing).any() for row in interfaces):
        return
    others = rows.domain.axes[len(rows.domain.space) :]
    for law in filter(None, (_law(rows, row) for row in parts[0].rows)):
        for share in (0.37, 0.83)[: 1 + bool(others)]:
            fixed = tuple((axis.name, axis.low + share * axis.extent) for axis in others)
            if finding := _imbalance(law, fixed, certain=not interfaces and not rows.layout.jumps):
                yield finding
                break


def _law(rows: Rows, row: Row) -> Law | None:
    size = len(rows.domain.space)
    orders = [read.orders for read in row.reads.values()]
    if not (row.local and rows.is_linear(row)) or row.symbols & rows.unknowns.keys():
        return None
    if max(map(sum, orders), default=0) not in (1, 2) or any(any(o[size:]) for o in orders):
        return None
    # A radius weighs the cylinder's and the sphere's form of a divergence.
    radii = [(c, p) for c, a in enumerate(rows.domain.space[:3]) if a.low >= 0 for p in (1, 2)]
    edge = sample(rows.domain, Place(boundary=True), _TRIAL_POINTS)
    laws = (Law(rows, row, column, power) for column, power in [(0, 0), *radii])
    closed = (law for law in laws if np.isfinite(law.outflow(edge)).all())
    return next((law for law in closed if law.is_conservative() and _closes(law)), None)


def _closes(law: Law) -> bool:
    """Whether what leaves by one periodic side comes back by the other."""
    points = law.rows.inside.points[:_TRIAL_POINTS]
    for column, axis in enumerate(law.rows.domain.space):
        if axis.periodic:
            low, high = (
                law.flux(at_points(moved(points, column, e))) for e in (axis.low, axis.high)
            )
            if not all(np.allclose(low[r][:, column], high[r][:, column], atol=0) for r in low):
                return False
    return True


def _imbalance(law: Law, fixed: Fixed, certain: bool) -> Finding | None:
    gaps = []
    for count in _COUNTS:
        source, flow, scale, resolved = law.totals(fixed, count)
        gaps.append(source + flow)
        if not abs(gaps[-1]) > _LIKELY * scale:
            return None
    if abs(gaps[-1]) < 5 * np.ptp(gaps):
        return None
    domain = law.rows.domain
    point = np.array([dict(fixed).get(name, 0.0) for name in domain.names])
    when = f" at {position(domain, point, dict(fixed))}" * bool(fixed)
    sign = -1 if (source or -flow) < 0 else 1
    message = (
        f"no steady {listed(sorted(law.row.fields))} exists{when}: the sources add up to "
        f"{sign * source + 0:.3g}, but the conditions let {-sign * flow + 0:.3g} "
        "through the boundary"
    )
    hint = "make the two equal, or give a value in place of the flux on part of the boundary"
    sure = certain and resolved and abs(gaps[-1]) > _SURELY * scale
    return Finding(message, hint, law.row.term.line, bool(sure))


def _lowered(orders: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return tuple(order - (index == axis) for index, order in enumerate(orders))
