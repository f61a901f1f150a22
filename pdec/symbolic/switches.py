"""The coordinates at which formulas switch or spike, so that no pulse is too short to be seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import sympy

from pdec.geometry import Domain, Place
from pdec.layout import Layout
from pdec.symbolic.problem import Constant, Method
from pdec.symbolic.spikes import Spike, spikes

_MOST, _MOST_OPERATIONS = 200, 60
# A Gaussian is narrow below this share of its axis, and ends this many deviations from its peak.
_NARROW, _FLANK = 0.004, 4.0
# The cells in a spike below this share of its axis could never be refined to show their error.
_FINEST, _FINEST_ON_A_LINE = 8e-5, 1.5e-6

Walls = set[tuple[str, float]]


def with_switches(
    layout: Layout, methods: Sequence[Method], constants: Sequence[Constant]
) -> Layout:
    """With walls round the spikes that stand still, and the other spikes' statements named."""
    stated = _stated(methods, constants, layout.domain)
    walls, elusive = stated if len(stated) <= _MOST else set(), list(layout.elusive)
    values = {constant.name: constant.value for constant in constants}
    places = {term.form.method: term.place for term in layout.terms}
    for method in methods:
        place = places.get(method.name, Place())
        found = [own for out in method.outputs for own in spikes(out, layout.domain, place, values)]
        found = [spike for spike in found if not (spike.flanks and _is_fenced(spike, walls))]
        followed = [spike for spike in found if _can_be_followed(spike, layout.domain)]
        if len(more := _fenced(followed, walls)) <= _MOST:
            walls, found = more, [spike for spike in found if spike not in followed]
        if found:
            elusive.append((method.source, sum(spike.share for spike in found)))
    # Rounded, so that a module is the same on every machine.
    elusive = [(source, float(f"{min(share, 1.0):.0e}")) for source, share in elusive]
    axes = {axis.name: axis for axis in layout.domain.axes}
    inside = sorted((name, at) for name, at in walls if axes[name].low < at < axes[name].high)
    return replace(layout, switches=tuple(inside), elusive=tuple(dict.fromkeys(elusive)))


def _can_be_followed(spike: Spike, domain: Domain) -> bool:
    axis = domain.axes[domain.index(spike.axis)]
    least = 0.0 if axis.kind == "time" else _FINEST if len(domain.axes) > 1 else _FINEST_ON_A_LINE
    return bool(spike.flanks) and spike.width > least * axis.extent


def _fenced(found: Sequence[Spike], walls: Walls) -> Walls:
    """With a wall at each kink, then at each flank, that has none near it yet."""
    found = sorted(found, key=lambda own: own.width)
    wanted = [(own.axis, at, own.width / 100) for own in found for at in own.kinks]
    for own in found:
        middle = (own.flanks[0] + own.flanks[1]) / 2
        wanted += [(own.axis, at, 0.55 * abs(at - middle)) for at in own.flanks]
    walls = set(walls)
    for axis, at, room in wanted:
        if len(walls) <= _MOST and all(name != axis or abs(at - old) > room for name, old in walls):
            walls.add((axis, at))
    return walls


def _is_fenced(spike: Spike, walls: Walls) -> bool:
    """Whether two walls stand on its flanks already, and it has no long tail or kink besides."""
    low, high = spike.flanks[0] - spike.width, spike.flanks[1] + spike.width
    near = [at for name, at in walls if name == spike.axis and low < at < high]
    met = all(any(abs(at - kink) < spike.width / 100 for at in near) for kink in spike.kinks)
    return (
        len(near) > 1
        and max(near) - min(near) > spike.width / 8
        and met
        and max(spike.flanks) < high
    )


def _stated(methods: Iterable[Method], constants: Sequence[Constant], domain: Domain) -> Walls:
    """Where a comparison in one coordinate turns, and the flanks of narrow Gaussians."""
    values = {constant.name: sympy.S.One * constant.value for constant in constants}
    axes = {axis.name: axis for axis in domain.axes}
    outputs = [output for method in methods for output in method.outputs]
    found = set()
    for part in set().union(*(output.atoms(sympy.Rel, sympy.exp) for output in outputs)):
        bump = isinstance(part, sympy.exp)
        inner = part.args[0] if bump else part.lhs - part.rhs
        inner = inner.xreplace({s: values[s.name] for s in inner.free_symbols if s.name in values})
        for x in inner.free_symbols if bump or len(inner.free_symbols) == 1 else ():
            if axis := axes.get(x.name):
                places = _flanks(inner, x, axis.extent) if bump else _roots(inner, x)
                found |= {(axis.name, at) for at in places if axis.low < at < axis.high}
    return found


def _flanks(exponent: sympy.Expr, x: sympy.Symbol, extent: float) -> Iterator[float]:
    if exponent.count_ops() > _MOST_OPERATIONS or not exponent.is_polynomial(x):
        return
    slope = exponent.diff(x)
    curvature, start = slope.diff(x), slope.xreplace({x: sympy.S.Zero})
    if all(own.is_number and own.is_finite for own in (curvature, start)) and curvature.is_negative:
        width = float(1 / sympy.sqrt(-curvature))
        if width < _NARROW * extent:
            yield from (float(-start / curvature) + side * _FLANK * width for side in (-1, 1))


def _roots(gap: sympy.Expr, x: sympy.Symbol) -> Iterator[float]:
    for sign in (1, -1):
        line = gap.replace(sympy.Abs, lambda inner, sign=sign: sign * inner)
        slope, start = line.diff(x), line.xreplace({x: sympy.S.Zero})
        if slope.is_number and slope.is_nonzero and start.is_finite and start.is_real:
            yield float(-start / slope)
