"""The checks in order. A later one runs only if those that it rests on refuse nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pdec.geometry.sampling import dimension
from pdec.symbolic.places import BOUNDARY
from pdec.symbolic.problem import Corner
from pdec.symbolic.soundness import unknowns
from pdec.symbolic.soundness.balance import check_balance
from pdec.symbolic.soundness.blocks import Part, parts
from pdec.symbolic.soundness.clashes import check_clashes, check_seams
from pdec.symbolic.soundness.counting import check_counts
from pdec.symbolic.soundness.direction import check_direction
from pdec.symbolic.soundness.findings import Finding
from pdec.symbolic.soundness.freedom import check_freedom, floating
from pdec.symbolic.soundness.lumped import check_lumped
from pdec.symbolic.soundness.orders import check_orders, tallies
from pdec.symbolic.soundness.rows import Rows
from pdec.symbolic.soundness.sides import Sides, check_surplus


@dataclass(frozen=True)
class Review:
    """`floating` names the fields that need a gauge."""

    findings: tuple[Finding, ...]
    corners: tuple[Corner, ...]
    floating: tuple[str, ...] = ()


def review(rows: Rows) -> Review:
    with np.errstate(all="ignore"):
        clashes = list(dict.fromkeys(check_clashes(rows)))
        corners = tuple(clash for clash in clashes if isinstance(clash, Corner))
        found = [clash for clash in clashes if isinstance(clash, Finding)]
        pieces = parts(rows)
        counts = list(check_counts(rows, pieces))
        found += [*counts, *check_seams(rows)]
        if _refuses(counts):
            return Review(_distinct(found), corners)
        gauged = floating(rows)
        found += [finding for part in pieces for finding in check_direction(rows, part)]
        found += unknowns.check_combinations(rows)
        if not rows.observed:
            found += _conditions(rows, pieces, len(gauged), quiet=_refuses(found))
        if not _refuses(found):
            found += [*check_balance(rows, pieces), *check_freedom(rows, gauged)]
        return Review(_distinct(found), corners, tuple(gauged))


def _conditions(rows: Rows, pieces: Sequence[Part], gauges: int, quiet: bool) -> Iterator[Finding]:
    """Data can stand in for any condition, so these are for problems that have none."""
    counted = [tallies(rows, part) for part in pieces]
    bounded = len(rows.domain.axes) > 1 and dimension(rows.domain, BOUNDARY) >= 0
    sides = [Sides(rows, part) for part in pieces if bounded and part.groups]
    found = [*check_orders(rows, counted), *(f for each in sides for f in each.findings())]
    found = found or list(unknowns.check_scale(rows))
    yield from found
    if found or quiet:
        return
    yield from check_lumped(rows, pieces, sides)
    if not unknowns.sought(rows, pieces):
        yield from (finding for each in sides for finding in check_surplus(each))
    elif len(pieces) == 1:
        yield from unknowns.check_spare(
            rows, pieces[0], counted[0], next(iter(sides), None), gauges
        )


def _refuses(findings: Iterable[Finding]) -> bool:
    return any(finding.certain for finding in findings)


def _distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """One of a kind for a line, though it has many components or spans many parts."""
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault((finding.at, finding.hint, finding.certain), finding)
    return tuple(first.values())
