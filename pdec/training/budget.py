"""How many rows a Levenberg-Marquardt step takes, and in which form it is solved."""

from __future__ import annotations

import math
from collections.abc import Callable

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


def usual_rows(weights: Tensor) -> int:
    """Of the equations."""
    return _ROWS_PER_WEIGHT * len(weights)


def more_rows(rows: float, weights: Tensor, total: Callable[[float], int]) -> float | None:
    """`total` adds the rows of conditions and data. Past a full Gram matrix, J is held whole."""
    more, streamed = _GROWTH * rows, len(weights) <= _MOST_SIDE[weights.device.type]
    fits = streamed or total(more) <= _most_rows(weights) / 2
    return more if rows < usual_rows(weights) and fits else None


def interior_points(rows: float, weights: Tensor, equations: int) -> int:
    return max(math.ceil(min(rows, usual_rows(weights)) / max(equations, 1)), _LEAST_POINTS)


def _most_rows(weights: Tensor) -> int:
    device = weights.device.type
    return min(_MOST_ENTRIES[device] // len(weights), _MOST_SIDE[device])


def gpu_bytes(weights: int) -> int:
    """About the most that a step holds on a GPU."""
    return 8 * (_MOST_ENTRIES["cuda"] + 4 * min(weights, _MOST_SIDE["cuda"]) ** 2)


def linearised(system: System, weights: Tensor, processes: int) -> tuple[Residual, Linearisation]:
    """Through the smaller of J'J and JJ' that fits in memory. Only J'J can be shared."""
    count, side, most = len(weights), _MOST_SIDE[weights.device.type], _most_rows(weights)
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
