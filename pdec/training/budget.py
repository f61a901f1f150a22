"""How many rows a Levenberg-Marquardt step takes, and in which form it is solved."""

from __future__ import annotations

import math

from torch import Tensor

from pdec.errors import InputError
from pdec.training.dense import DenseLinearisation
from pdec.training.dual import DualLinearisation
from pdec.training.levenberg import Residual
from pdec.training.system import Linearisation, System
from pdec.training.team import SharedLinearisation, shared_among

_ROWS_PER_WEIGHT = 4
# While the error is large, many cheap steps gain more than a few dear ones.
FIRST_ROWS, _GROWTH = 768, 1.4
_LEAST_POINTS = 256
# The side of a square matrix, of which a step holds four; and the entries of a whole Jacobian.
_MOST_SIDE = {"cpu": 12_000, "cuda": 24_000}
_MOST_ENTRIES = {"cpu": 250_000_000, "cuda": 1_000_000_000}
# The conditions' rows come on top of the interior's.
_INTERIOR_SHARE = 0.5


def usual_rows(weights: Tensor) -> int:
    """Of the equations, unless memory allows no more."""
    count, device = len(weights), weights.device.type
    if count <= _MOST_SIDE[device] / 2:
        return _ROWS_PER_WEIGHT * count
    return int(_INTERIOR_SHARE * min(_MOST_ENTRIES[device] / count, _MOST_SIDE[device]))


def more_rows(rows: float, weights: Tensor) -> float | None:
    return _GROWTH * rows if rows < usual_rows(weights) else None


def interior_points(rows: float, weights: Tensor, equations: int) -> int:
    return max(math.ceil(min(rows, usual_rows(weights)) / max(equations, 1)), _LEAST_POINTS)


def linearised(system: System, weights: Tensor, processes: int) -> tuple[Residual, Linearisation]:
    """Through the smaller of J'J and JJ' that fits in memory. Only J'J can be shared."""
    count, side = len(weights), _MOST_SIDE[weights.device.type]
    most = min(_MOST_ENTRIES[weights.device.type] // count, side)
    if system.rows < count and system.rows <= most:
        return system.residual, DualLinearisation(system, weights)
    if count <= side and (shared := shared_among(processes, system)):
        return shared.residual, SharedLinearisation(shared, weights)
    if count <= side:
        return system.residual, DenseLinearisation(system, weights)
    raise InputError(
        f"with {count:,} weights, Levenberg-Marquardt has room for {most:,} rows, and this "
        f"problem has {system.rows:,}. Use --optimizer adam+lbfgs, fewer --points, or fewer "
        "--features or --layers"
    )
