"""Breaks that an integral's rule needs, so that no spike of its integrand lies between nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import sympy

from pdec.geometry import Axis, Domain, Place
from pdec.geometry.formula import Formula, evaluate
from pdec.layout import Integral
from pdec.symbolic.profiles import Span
from pdec.symbolic.spikes import spikes

# Along each axis, by the number of axes that are integrated over.
_MOST = {1: 1500, 2: 48}
_MOST_IN_SOLIDS, _POINTS = 12, 256


def dummy_axis(name: str, limits: Iterable[Formula], outer: Sequence[Axis]) -> Axis:
    """All the values that a variable takes between limits that read the `outer` axes."""
    shares = np.random.default_rng(0).uniform(-0.5, 1.5, (len(outer), _POINTS)).clip(0, 1)
    columns = Span(tuple(outer), {}).columns(shares.T)
    ends = np.nan_to_num([evaluate(limit, columns) for limit in limits], posinf=0.0, neginf=0.0)
    return Axis(name, "param", float(ends.min()), float(ends.max()))


def with_walls(
    integral: Integral,
    body: sympy.Expr,
    axes: Sequence[Axis],
    bound: Sequence[str],
    constants: Mapping[str, float],
) -> tuple[Integral, float]:
    """Also the share of the integral that lies in spikes which no walls can fence in."""
    domain, most = Domain(tuple(axes)), _MOST.get(len(bound), _MOST_IN_SOLIDS)
    walls: dict[str, set[float]] = {axis.name: set() for axis in axes if axis.name in bound}
    lost = 0.0
    for spike in spikes(body, domain, Place(), constants, few_points=True):
        if spike.axis in walls:
            more = walls[spike.axis].union(spike.flanks, spike.kinks)
            if spike.flanks and len(more) <= most:
                walls[spike.axis] = more
            else:
                lost += spike.share
    found = tuple((name, tuple(sorted(own))) for name, own in walls.items() if own)
    return replace(integral, walls=found), lost
