"""Something must determine each unknown constant, and each field that has no equation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pdec.geometry.formula import Array
from pdec.geometry.sampling import dimension, sample
from pdec.symbolic.places import BOUNDARY
from pdec.symbolic.soundness.blocks import Part, widest
from pdec.symbolic.soundness.findings import Finding, counted, listed
from pdec.symbolic.soundness.orders import Tally
from pdec.symbolic.soundness.rows import Row, Rows
from pdec.symbolic.soundness.sides import Sides
from pdec.symbolic.soundness.slopes import degree

_POINTS = 32
_HINT = "add 'data', or one more condition for each, such as a value at a point or an integral"


def sought(rows: Rows, parts: Sequence[Part]) -> list[str]:
    """The unknowns, and the fields of fewer coordinates that have no equation."""
    owned = {*widest(rows), *(name for part in parts for name in part.owners)}
    return [*rows.unknowns, *(name for name in rows.fields if name not in owned)]


def check_scale(rows: Rows) -> Iterator[Finding]:
    """A linear eigenproblem needs something that sets its scale; a nonlinear one may not."""
    if not rows.unknowns or rows.observed:
        return
    if all(_vanishes(rows, each) for row in rows.stated for each in row.nested):
        names, field = listed(rows.unknowns), next(iter(rows.fields)).partition(".")[0]
        message = f"nothing determines {names}: {field} = 0 solves the problem whatever its value"
        square = field if field in rows.fields else f"abs({field})"
        hint = f"an eigenproblem needs a normalisation, such as 'integral({square}^2) = 1'"
        yield Finding(message, hint, next(iter(rows.unknowns)))


def check_combinations(rows: Rows) -> Iterator[Finding]:
    """Unknowns that appear only as `a*b` or `a + b` cannot be told apart."""
    names = list(rows.unknowns)
    every = [each for row in (*rows.stated, *rows.observed) for each in row.nested]
    blocks = [_slopes(rows, row, names) for row in every if not row.symbols.isdisjoint(names)]
    if len(names) < 2 or not blocks:
        return
    matrix = np.vstack(blocks)
    told = np.flatnonzero(np.isfinite(matrix).all(axis=0) & matrix.any(axis=0))
    if len(told) < 2:
        return
    matrix = matrix[:, told]
    for axis in (0, 1, 0):
        matrix = matrix / np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-300)
    _, sizes, vectors = np.linalg.svd(np.linalg.qr(matrix, mode="r"))
    null = vectors[np.count_nonzero(sizes > 1e-14 * sizes[0]) :]
    if tied := [names[column] for column in told[(np.abs(null) > 1e-6).any(axis=0)]]:
        message = f"nothing tells {listed(tied)} apart: only a combination of them matters"
        yield Finding(message, "make that combination one unknown, or fix one as a const", tied[0])


def check_spare(
    rows: Rows, part: Part, tallies: Sequence[Tally], sides: Sides | None, gauges: int
) -> Iterator[Finding]:
    """Each unknown takes a condition beyond those that the fields need."""
    names = sought(rows, [part])
    if not names or not part.groups or len(part.rows) > len(part.owners):
        return
    whole = [tally for tally in tallies if tally.group is part.groups[-1]]
    if any(tally.needed is None for tally in whole):
        return
    spare = sum(tally.most + tally.excused - (tally.needed or 0) for tally in whole) + gauges
    if sum(axis.kind != "param" for axis in rows.domain.axes) > 1:
        if spare > gauges or (sides and sides.may_spare(part.groups[-1])):
            return
        spare += sum(
            _count(rows, row, len(names)) for row in rows.of_kind("condition", "constraint")
        )
    elif not whole:
        spare += 2 * len(rows.of_kind("condition", "constraint"))
    if spare < len(names):
        message = (
            f"nothing determines {listed(names)}: beyond those that the fields need, the spec has "
            f"{counted(spare, 'condition')} for {counted(len(names), 'unknown')}"
        )
        yield Finding(message, _HINT, names[0])


def _count(rows: Rows, row: Row, plenty: int) -> int:
    """How many numbers a row can fix, if it is neither an initial nor a boundary condition."""
    domain, place = rows.domain, row.term.place
    size = dimension(domain, place)
    if row.term.kind == "constraint":
        return plenty if row.axes else 1
    if size == 0:
        return len(sample(domain, place, 1).points)
    inner = any(axis.name in dict(place.fixed) for axis in domain.space) and not place.boundary
    usual = size == max(dimension(domain, BOUNDARY), len(domain.axes) - 1) and not inner
    return 0 if usual and not row.fields.isdisjoint(widest(rows)) else plenty


def _vanishes(rows: Rows, row: Row) -> bool:
    """Whether it is linear in the fields and their integrals, and is zero when they are."""
    kept = {*rows.constants, *rows.unknowns, *rows.domain.names}
    symbols = [
        s for s in row.residual.free_symbols if s.name not in kept and "normal." not in s.name
    ]
    linear = degree(row.residual, frozenset(symbol.name for symbol in symbols), frozenset()) <= 1
    return linear and bool(row.residual.xreplace(dict.fromkeys(symbols, 0)) == 0)


def _slopes(rows: Rows, row: Row, names: Sequence[str]) -> Array:
    """A row at one point gives one equation, but trying it in many states can only add rank."""
    at = sample(rows.domain, row.term.place, _POINTS + len(names))
    if len(at.points):
        at = at.select(np.arange(_POINTS + len(names)) % len(at.points))
    slopes = rows.linearised(row, at)[1]
    return np.column_stack([slopes.get(name, 0 * at.weights) for name in names])
