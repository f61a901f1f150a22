"""A problem as scalar residuals, which can be linearised about trial states at any points."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from pdec.geometry import Formula, Place, Sample
from pdec.geometry.formula import Array, Mask, variables
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import sample
from pdec.layout import Form, Layout, Term
from pdec.symbolic.calculus import NORMAL_PREFIX
from pdec.symbolic.problem import Method
from pdec.symbolic.soundness.slopes import degree, linearise

# States come in pairs of opposite sign; the first is positive throughout.
STATES = range(6)
_INSIDE_POINTS = 256


@dataclass(frozen=True)
class Read:
    """One derivative of a field, perhaps at a moved point or on one side of an interface."""

    field: str
    orders: tuple[int, ...]
    moves: tuple[tuple[str, Formula], ...] = ()
    side: int = 0


@dataclass(frozen=True, eq=False)
class Row:
    """One scalar residual. It changes with `axes`; `inner` holds the integrands that it reads."""

    term: Term
    residual: sympy.Expr
    reads: Mapping[str, Read]
    inner: tuple[Row, ...]
    axes: frozenset[str]

    @cached_property
    def nested(self) -> tuple[Row, ...]:
        return (self, *(row for inner in self.inner for row in inner.nested))

    @cached_property
    def fields(self) -> frozenset[str]:
        return frozenset(read.field for row in self.nested for read in row.reads.values())

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(free.name for row in self.nested for free in row.residual.free_symbols)

    @cached_property
    def local(self) -> bool:
        return not self.inner and not any(read.moves for read in self.reads.values())


class Rows:
    """The rows of a layout, by their part in the problem."""

    def __init__(
        self, layout: Layout, methods: Sequence[Method], constants: Mapping[str, float]
    ) -> None:
        self.layout, self.domain, self.constants = layout, layout.domain, constants
        self.fields = {field.name: frozenset(field.axes) for field in layout.fields}
        self.unknowns = {unknown.name: unknown for unknown in layout.unknowns}
        self._outputs = {method.name: method.outputs for method in methods}
        self.stated = [row for term in layout.terms for row in self._rows(term, term.form)]
        self.equations = self.of_kind("equation")
        self.conditions = self.of_kind("condition")
        self.observed = [
            row
            for table in layout.observations
            for name, form in table.columns
            for row in self._rows(Term(name, "condition", Place(), form), form)
        ]
        self.inside = sample(self.domain, Place(), _INSIDE_POINTS)

    def of_kind(self, *kinds: str) -> list[Row]:
        return [row for row in self.stated if row.term.kind in kinds]

    def covers(self, place: Place, points: Array) -> Mask:
        """Which points are in the place, given that they are on the boundary if it is."""
        found = np.ones(len(points), bool)
        for name, value in place.fixed:
            column = self.domain.index(name)
            found &= np.abs(points[:, column] - value) <= self.domain.axes[column].tolerance
        return found if place.where is None else found & holds(place.where, self.domain, points)

    def linearised(
        self, row: Row, at: Sample, state: int | Mapping[str, Any] = 0
    ) -> tuple[Array, dict[str, Array]]:
        """Values, and slopes along the row's reads and unknowns, in a numbered or given state."""
        count = len(at.points)
        varied = {*row.reads, *(row.symbols & self.unknowns.keys())}
        if isinstance(state, int):
            state = {name: self._trial(name, state, count) for name in varied}
        values = {**self.constants, **self.domain.columns(at.points), **state}
        if at.normals is not None:
            names = (NORMAL_PREFIX + axis.name for axis in self.domain.space)
            values |= dict(zip(names, at.normals.T, strict=True))
        value, slopes = linearise(row.residual, values, varied)
        zero = np.zeros(count)
        return value + zero, {name: slopes[name] + zero for name in sorted(slopes)}

    def offset(self, row: Row, at: Sample) -> Array:
        """The residual when all fields are zero."""
        return self.linearised(row, at, dict.fromkeys(row.reads, 0.0))[0]

    def is_linear(self, row: Row) -> bool:
        """Whether the row is linear in the fields, with known coefficients."""
        varied, unknown = frozenset(row.reads), frozenset(self.unknowns)
        return not row.inner and degree(row.residual, varied, unknown) <= 1

    def _trial(self, name: str, state: int, count: int) -> Array:
        """Fields differ from point to point, and unknowns do not."""
        rng = np.random.default_rng([zlib.crc32(name.encode()), state // 2])
        unknown = self.unknowns.get(name)
        size = rng.uniform(0.2, 0.9, 1 if unknown else count)
        if unknown and unknown.low is not None and unknown.high is not None:
            return unknown.low + size * (unknown.high - unknown.low)
        return size * (rng.choice([-1, 1]) if state > 1 else 1) * (-1) ** state

    def _rows(self, term: Term, form: Form) -> Iterator[Row]:
        needs = {
            need.name: Read(need.field, need.orders, probe.moves, probe.side)
            for probe in form.probes
            for need in probe.needs
        }
        for residual in self._outputs[form.method]:
            free = {symbol.name for symbol in residual.free_symbols}
            reads = {name: read for name, read in needs.items() if name in free}
            integrals = [integral for integral in form.integrals if integral.name in free]
            inner = tuple(row for each in integrals for row in self._rows(term, each.integrand))
            axes = free.union(*(each.depends for each in integrals))
            for read in reads.values():
                axes |= self.fields[read.field] - {axis for axis, _ in read.moves}
                axes = axes.union(*(variables(moved) for _, moved in read.moves))
            if reads or inner or free & self.unknowns.keys():
                yield Row(term, residual, reads, inner, frozenset(axes & set(self.domain.names)))


def at_points(points: Array, normals: Array | None = None) -> Sample:
    return Sample(points, np.ones(len(points)), normals)


def moved(points: Array, column: int, value: float | Array) -> Array:
    found = points.copy()
    found[:, column] = value
    return found
