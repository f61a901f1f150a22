"""The set on which a problem is posed, and the parts of it that terms hold on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.predicates import Predicate

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Axis:
    name: str
    kind: Literal["space", "time", "param"]
    low: float
    high: float
    periodic: bool = False


@dataclass(frozen=True)
class Domain:
    """Space axes as declared, then time, then parameters: the order of a point's columns."""

    axes: tuple[Axis, ...]


@dataclass(frozen=True)
class Place:
    """The whole domain, or its boundary in space, cut down by `where` and by `fixed` coordinates.

    Periodic sides are not boundary.
    """

    boundary: bool = False
    where: Predicate | None = None
    fixed: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Sample:
    """Points `[n, axes]`, the measure `[n]` that each stands for, and normals `[n, space axes]`."""

    points: Array
    weights: Array
    normals: Array | None = None
