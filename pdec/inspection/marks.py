"""What a picture of the domain shows: the pieces and the data, as labelled points."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from pdec.geometry import Domain, Place, Sample
from pdec.geometry.formula import Array
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import dimension, measure, sample
from pdec.inspection.pieces import bare_boundary, pieces, printable
from pdec.layout import Layout
from pdec.layout.measurements import Observed

COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c510a",
    "#b2df22", "#e7007d", "#00555a", "#f0e442",
)  # fmt: skip
_BARE = "#9a9a9a"
_MOST_LINES = 4
_LEAST_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Mark:
    """`free` is the number of the drawn axes that its points spread along."""

    label: str
    colour: str
    sample: Sample
    free: int


def drawn_columns(domain: Domain) -> list[int]:
    space = len(domain.space)
    timed = space < 2 and domain.time is not None
    return list(range(max(min(space, 3) + timed, 1)))


def piece_marks(layout: Layout, count: int) -> Iterator[Mark]:
    """The whole boundary would get `count` points."""
    conditions = pieces(term for term in layout.terms if term.kind == "condition")
    if (bare := bare_boundary(layout)) is not None:
        yield _mark(layout.domain, bare, "no condition", _BARE, count)
    for piece, colour in zip(conditions, cycle(COLOURS)):
        yield _mark(layout.domain, piece.place, _label(piece.lines), colour, count)


def data_marks(observed: Sequence[Observed]) -> list[Mark]:
    if not observed:
        return []
    points = np.unique(np.vstack([column.points for column in observed]), axis=0)
    label = _label([printable(f"data: {column.label}") for column in observed])
    return [Mark(label, "black", Sample(points, np.ones(len(points))), 0)]


def materials(layout: Layout, points: Array) -> Array:
    """A number for each point, which is the same within a material or an equation's part."""
    parts = [term.place.where for term in layout.terms if term.kind == "equation"]
    numbers = np.zeros(len(points), int)
    for where in dict.fromkeys([*layout.jumps, *(part for part in parts if part is not None)]):
        split = 2 * numbers + ~holds(where, layout.domain, points)
        numbers = np.unique(split, return_inverse=True)[1]
    return numbers.astype(float)


def _mark(domain: Domain, place: Place, label: str, colour: str, count: int) -> Mark:
    whole = measure(domain, Place(boundary=True)) if place.boundary else 0.0
    share = min(measure(domain, place) / whole, 1.0) if whole else 0.0
    found = sample(domain, place, max(round(share * count), _LEAST_POINTS))
    hidden = found.points[:, len(drawn_columns(domain)) :]
    spread = int((hidden != hidden[:1]).any(axis=0).sum())
    return Mark(label, colour, found, max(dimension(domain, place) - spread, 0))


def _label(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
    shown = (textwrap.fill(line, 90, max_lines=2) for line in lines[:_MOST_LINES])
    return "\n".join([*shown, *more])
