"""Spikes at a single spot that cannot change a solution, such as the core of `1/(r^2 + 1e-12)`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import sympy

from pdec.geometry import Domain, Place
from pdec.geometry.formula import Array
from pdec.symbolic.profiles import RUNGS, Bumps, Span

# Seeds within this share of each axis are one spot. Beyond it, a spot's tail is broad.
_NEAR = 0.012
# An argument that grows less than this share as fast in some direction makes a streak.
_ROUND = 0.01
# The share of a given term's integral that may lie round a spot, out to so many times its reach.
_FAINT, _AROUND = 1e-6, 4.0
_POINTS, _RAYS, _DIRECTIONS = 512, 64, 4096


def is_spot(argument: sympy.Expr, span: Span, seeds: Array) -> bool:
    if np.ptp(seeds, axis=0).max() > _NEAR:
        return False
    directions = _cloud(_DIRECTIONS, len(span.axes), -1)
    ring = seeds.mean(0) + 2 * _NEAR * directions / np.linalg.norm(directions, axis=1)[:, None]
    growth = np.abs(span.values(ring).of(argument) - span.values(seeds[:1]).of(argument))
    return bool(growth.min() > _ROUND * growth.max())


def is_away(seeds: Array, span: Span, domain: Domain, place: Place) -> bool:
    """Whether it lies in a hole, or inside the domain while the formula holds on the boundary."""
    if not {*domain.space} & {*span.axes}:
        return False
    near = seeds[0] + 2 * _NEAR * _cloud(_POINTS, len(span.axes), -1)
    given: dict[str, Array | float] = {
        **span.constants,
        **span.columns(np.concatenate([seeds, near])),
    }
    if any(axis.name not in given for axis in domain.space):
        return False
    columns = [np.asarray(given[a.name] if a.kind == "space" else a.low) for a in domain.axes]
    inside = domain.contains(np.column_stack(np.broadcast_arrays(*columns)))
    return not inside.any() or (place.boundary and not place.fixed and bool(inside.all()))


def given_part(output: sympy.Expr, node: sympy.Basic, domain: Domain, span: Span) -> sympy.Expr:
    """The terms that hold no field or unknown; zero if `node` also stands in the others."""
    known = {*span.constants, *domain.names}
    others = (symbol for symbol in output.free_symbols if symbol.name not in known)
    given, rest = output.as_independent(*others, as_Add=True)
    return sympy.S.Zero if rest.has(node) else given


def is_faint(given: sympy.Expr, span: Span, seeds: Array, seen: Sequence[Bumps]) -> bool:
    """Whether it holds next to none of the integral of the `given` terms."""
    reach = np.array([own.reach for own in seen])
    if np.isinf(reach).all():
        return False
    size, radius = (
        len(span.axes),
        _AROUND * (reach[np.isfinite(reach)].max() + np.ptp(seeds, axis=0).max()),
    )
    radii = RUNGS[radius >= RUNGS]
    rays = (seeds[0] + radii[:, None, None] * _cloud(_RAYS, size, -1)).clip(0, 1)
    near, anywhere = (span.values(at).of(given) for at in (rays, _cloud(_POINTS, size, 0)))
    if not isinstance(near, np.ndarray):
        return False
    shells = np.diff((2 * radii) ** size, prepend=0)
    return bool(np.abs(near).max(1) @ shells < _FAINT * np.abs(anywhere).mean())


def _cloud(count: int, size: int, low: float) -> Array:
    return np.random.default_rng(0).uniform(low, 1, (count, size))
