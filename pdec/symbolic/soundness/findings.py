"""What the checks find, and the words that they share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pdec.geometry.domain import Array, Domain

_MOST_NAMES = 6


@dataclass(frozen=True)
class Finding:
    """A refusal if `certain`, or else a warning. It points at a line, or at a declared name."""

    message: str
    hint: str
    at: int | str
    certain: bool = True


def listed(names: Iterable[str]) -> str:
    """The two parts of a complex field go by its one name."""
    quoted = [f"'{name}'" for name in dict.fromkeys(map(stem, names))]
    if len(quoted) > _MOST_NAMES:
        quoted[_MOST_NAMES - 1 :] = [f"{len(quoted) - _MOST_NAMES + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def stem(name: str) -> str:
    return name.partition(".")[0]


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' if count > 1 else ''}"


def position(domain: Domain, point: Array, names: Iterable[str]) -> str:
    axes = [(domain.axes[domain.index(name)], point[domain.index(name)]) for name in names]
    return ", ".join(
        f"{a.name} = {value * (abs(value) > a.tolerance) + 0:.4g}" for a, value in axes
    )


def side(domain: Domain, point: Array, normal: Array) -> str:
    """A side of the bounding box by its equation, and any other by a point on it."""
    column = int(np.argmax(np.abs(normal)))
    axis = domain.axes[column]
    at_end = min(point[column] - axis.low, axis.high - point[column]) <= axis.tolerance
    if at_end and np.count_nonzero(normal) == 1:
        return f"the side {position(domain, point, [axis.name])}"
    return f"the boundary near {position(domain, point, (a.name for a in domain.space))}"
