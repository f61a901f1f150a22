"""What to tell a user whose tolerance was missed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pdec.geometry import Domain
from pdec.training.goals import Pool
from pdec.training.outcome import Status
from pdec.training.run import Candidate

_REMEDIES = {
    "limit": "Allow more --time or --steps, or ask for a looser --tol.",
    "stalled": (
        "More time will not help. Look there for a singularity or for conditions that contradict "
        "each other; check that a solution exists over the whole domain; or ask for a looser --tol."
    ),
    "diverged": (
        "The residual is not a number. Look for a division by zero, or a root or logarithm of a "
        "negative value, and give a `guess` that avoids it."
    ),
}


def trouble(domain: Domain, pools: Sequence[Pool]) -> str:
    """The statement with the largest residual, and the point where that is."""
    squares = {pool: np.nan_to_num(pool.squares, nan=np.inf, posinf=np.inf) for pool in pools}
    pools = [pool for pool in pools if len(pool.squares)]
    worst = max(pools, key=lambda pool: squares[pool].sum())
    point = worst.sample.points[np.argmax(squares[worst])]
    place = ", ".join(f"{name} = {x:.4g}" for name, x in zip(domain.names, point, strict=True))
    line = f" (line {worst.goal.line})" if worst.goal.line else ""
    return f"The residual is largest in `{worst.goal.label}`{line}, near {place}."


def advise(status: Status, best: Candidate, tol: float) -> str:
    if status not in _REMEDIES or (status != "diverged" and not tol):
        return ""
    known = math.isfinite(best.estimate)
    shortfall = (
        f"The estimated error {best.estimate:.2g} is above the tolerance {tol:g}."
        if known
        else "The error could not be estimated, so do not trust this result."
    )
    pinned = [f"`{constant.name}`" for constant in best.model.constants if constant.on_bound]
    if pinned:
        return f"{shortfall} {' and '.join(pinned)} ended on a bound: widen the bounds."
    return " ".join(filter(None, (shortfall, best.trouble, best.remedy or _REMEDIES[status])))
