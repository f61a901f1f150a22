"""Diffusion is not run against time: short waves must not grow ever faster."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pdec.geometry.formula import Array
from pdec.symbolic.soundness.blocks import Block, Part
from pdec.symbolic.soundness.findings import Finding, listed
from pdec.symbolic.soundness.rows import STATES, Rows, at_points, moved
from pdec.symbolic.soundness.starts import moments, stated_values
from pdec.symbolic.soundness.symbols import Complex, coefficients, is_singular, polynomial, wave

_POINTS = 8
_SHORT = 1e8


def check_direction(rows: Rows, part: Part) -> Iterator[Finding]:
    time = rows.domain.time
    if time is None or time.periodic:
        return
    clock = rows.domain.index(time.name)
    for block in part.blocks:
        given = moments(rows, block.fields)
        if len(given) != 1 or clock not in block.columns or len(block.columns) == 1:
            continue
        ((start, condition),) = given.items()
        for arrow in [1] * (start < time.high) + [-1] * (start > time.low):
            at = at_points(moved(part.inside.points[:_POINTS], clock, start))
            stated = _leading(block, coefficients(rows, block, at, stated_values(rows, at)))
            powers = _growth(rows, part, block, clock, arrow, stated)
            # Nonlinear waves may be sound in states other than those that were tried.
            growing = powers > (0.5 if all(map(rows.is_linear, block.rows)) else 1.5)
            if growing.any():
                names, line = listed(block.fields), condition.term.line
                cause = "is diffusion run against time" if powers.max() > 1.5 else "is not a wave"
                known = bool(np.isfinite(stated).all())
                cause += "" if known else " for small values of what it depends on"
                message = (
                    f"the equation for {names} {cause}{'' if growing.all() else ' in places'}: "
                    f"from {time.name} = {start:g} (line {line}), "
                    "the finest ripples grow without limit"
                )
                other = time.high if arrow > 0 else time.low
                hint = (
                    "check the sign of the highest derivative in space, "
                    f"or give a condition at {time.name} = {other:g} instead"
                )
                certain = bool(growing.all()) and not rows.observed and known
                yield Finding(message, hint, block.rows[0].term.line, certain)


def _leading(block: Block, values: Array) -> Array:
    """The coefficients, with zero for those that are not known and lead along no axis."""
    orders = np.array([read.orders for *_, read in block.entries])
    leads = ((orders == orders.max(axis=0)) & (orders > 0)).any(axis=1)
    leads |= orders.sum(axis=1) == block.order
    return np.where(np.isnan(values) & ~leads, 0.0, values)


def _growth(rows: Rows, part: Part, block: Block, clock: int, arrow: int, stated: Array) -> Array:
    """At each point, the power of the wave number that the growth rate has in the kindest state.

    Trial states are small, and a law such as `k = T - 250` holds only near the `stated` start.
    """
    at = part.inside.select(slice(_POINTS))
    derived = np.array([len(block.rows) > 1 or any(read.orders) for *_, read in block.entries])
    known: dict[bytes, float] = {}
    found = np.full(len(at.points), np.inf)
    trials = (coefficients(rows, block, at, state) for state in STATES)
    for state in chain(trials, [stated] if np.isfinite(stated).all() else []):
        for index, values in enumerate(np.where(derived, state, 0)):
            if found[index] > 0 and values.tobytes() not in known:
                slow, fast = (_rate(rows, block, values, clock, arrow, k) for k in (1, 10))
                known[values.tobytes()] = np.log10(fast / slow) if slow > 0 and fast > 0 else 0.0
            found[index] = min(found[index], known.get(values.tobytes(), 0.0))
        if not (found > 0).any():
            break
    return found


def _rate(rows: Rows, block: Block, values: Array, clock: int, arrow: int, factor: int) -> float:
    """The fastest growth of a short wave, or zero if there is none or it cannot be told."""
    direction = arrow * np.eye(len(rows.domain.axes))[clock]
    matrices = polynomial(block, values, 1j * _SHORT * factor * wave(rows.domain), direction)
    roots = _roots(matrices) if np.isfinite(values).all() else np.empty(0, complex)
    return float(roots.real[roots.real > 1e-4 * np.abs(roots).max(initial=0)].max(initial=0))


def _roots(matrices: Complex) -> Complex:
    """Eigenvalues of a matrix polynomial, once the fields with no time derivative are put in."""
    moving, driven = matrices[1:].any(axis=(0, 1)), matrices[1:].any(axis=(0, 2))
    if not moving.any() or moving.sum() != driven.sum() or not np.isfinite(matrices).all():
        return np.empty(0, complex)
    still = matrices[0]
    reduced = matrices[: np.flatnonzero(matrices.any(axis=(1, 2)))[-1] + 1][:, driven][..., moving]
    if is_singular(reduced[-1]) or is_singular(still[~driven][:, ~moving]):
        return np.empty(0, complex)
    solved = np.linalg.solve(still[~driven][:, ~moving], still[~driven][:, moving])
    reduced[0] -= still[driven][:, ~moving] @ solved
    size = len(reduced[0])
    companion = np.eye(size * (len(reduced) - 1), k=size, dtype=complex)
    companion[-size:] = -np.linalg.solve(reduced[-1], np.hstack(list(reduced[:-1])))
    return np.asarray(np.linalg.eigvals(companion) if np.isfinite(companion).all() else [], complex)
