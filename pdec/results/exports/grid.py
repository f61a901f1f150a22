"""The coordinates at which a solution is written."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pdec.errors import InputError
from pdec.geometry import Axis, Domain
from pdec.geometry.domain import Array

MOST_VALUES = 50_000_000

# Points along each axis by default, by the number of axes, and along time beside space.
_COUNTS = {1: 1001, 2: 201, 3: 51}
_TIMES = 21
_MANY_AXES_POINTS = 200_000

Grid = dict[str, Array]


def grid_for(
    domain: Domain,
    resolution: int | Mapping[str, int] | None,
    chosen: Mapping[str, Sequence[float]],
    columns: int,
) -> Grid:
    """Each axis' coordinates: those `chosen`, or else evenly spaced from end to end.

    One `resolution` counts for every axis but time, unless there is no space.
    """
    named = resolution if isinstance(resolution, Mapping) else {}
    for name in (*named, *chosen):
        if name not in domain.names:
            raise InputError(f"there is no axis '{name}'; the axes are {', '.join(domain.names)}")
        if name in named and name in chosen:
            raise InputError(f"{name} has both a resolution and values; give one of them")
    free = [axis for axis in domain.axes if axis.name not in chosen]
    even = [axis.name for axis in free if axis.kind != "time" or not domain.space]
    usual = _COUNTS.get(len(even)) or max(2, int(_MANY_AXES_POINTS ** (1 / max(len(even), 1))))
    count = resolution if isinstance(resolution, int) else usual
    counts = {a.name: named.get(a.name, count if a.name in even else _TIMES) for a in free}
    if min([count, *counts.values()]) < 2:
        raise InputError("--resolution must be at least 2; to fix a coordinate, use --at")
    points = math.prod([*counts.values(), *map(len, chosen.values())])
    if points * (columns + len(domain.axes)) > MOST_VALUES:
        raise InputError(
            f"{points:,} points of {columns + len(domain.axes)} columns are past the limit of "
            f"{MOST_VALUES:,} numbers; lower --resolution, or choose with --times or --at"
        )
    return {
        axis.name: _within(axis, chosen[axis.name])
        if axis.name in chosen
        else np.linspace(axis.low, axis.high, counts[axis.name])
        for axis in domain.axes
    }


def _within(axis: Axis, values: Sequence[float]) -> Array:
    for value in values:
        if not axis.low - axis.tolerance <= value <= axis.high + axis.tolerance:
            raise InputError(f"{axis.name} = {value:g} is outside [{axis.low:g}, {axis.high:g}]")
    return np.unique(np.array(values, float))


def points_of(grid: Grid) -> Array:
    """`[n, axes]`, with the last axis changing fastest."""
    return np.stack(np.meshgrid(*grid.values(), indexing="ij", copy=False), -1).reshape(
        -1, len(grid)
    )
