"""Enough conditions on every piece of the boundary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pdec.geometry import Sample
from pdec.geometry.formula import Mask
from pdec.geometry.sampling import dimension, joined, sample
from pdec.symbolic.places import BOUNDARY
from pdec.symbolic.soundness.blocks import Group, Part
from pdec.symbolic.soundness.demands import Demand
from pdec.symbolic.soundness.findings import Finding, counted, listed, side
from pdec.symbolic.soundness.rows import Row, Rows, at_points
from pdec.symbolic.soundness.symbols import coefficients

_DRAWN, _ALIKE, _MOST_POINTS = 512, 4, 64


@dataclass(frozen=True)
class Spot:
    """A group's conditions at one point. `ties` are shared with the opposite side."""

    index: int
    fewest: int
    most: int
    given: int
    conditions: tuple[Row, ...]
    ties: int


class Sides:
    """The conditions that one part of the domain has and needs, at a few telling points."""

    def __init__(self, rows: Rows, part: Part) -> None:
        self.rows, self.part = rows, part
        whole = dimension(rows.domain, BOUNDARY)
        wide = [row for row in rows.conditions if dimension(rows.domain, row.term.place) == whole]
        self.stated = [row for row in wide if row.term.place.boundary]
        self.ties = {row: axis for row in self.stated if (axis := _tied(rows, row)) is not None}
        self.at = self._points()
        self.cover = {row: self._covers(row, self.at) for row in self.stated}
        self.slopes = {row: rows.linearised(row, self.at)[1] for row in self.stated}
        self.demands = {block: Demand(rows, part, block, self.at) for block in part.blocks}

    def findings(self) -> Iterator[Finding]:
        blamed: set[str] = set()
        for group in self.part.groups:
            if blamed.isdisjoint(group.fields) and all(
                lacking := [self._lacking(self.spots(group, arrow)) for arrow in (1, -1)]
            ):
                blamed.update(group.fields)
                yield self._too_few(group, lacking[0][0])

    def spare(self, group: Group) -> list[Spot]:
        """The points that surely have more conditions than they need."""
        found = [[s for s in self.spots(group, arrow) if s.given > s.most] for arrow in (1, -1)]
        return min(found, key=len)

    def may_spare(self, group: Group) -> bool:
        spots = (spot for arrow in (1, -1) for spot in self.spots(group, arrow))
        return any(spot.given + spot.ties / 2 > spot.fewest for spot in spots)

    def name(self, spot: Spot) -> str:
        assert self.at.normals is not None
        return side(self.rows.domain, self.at.points[spot.index], self.at.normals[spot.index])

    def spots(self, group: Group, arrow: int) -> list[Spot]:
        found, stated = [], group.among(self.stated)
        for index in range(len(self.at.points)):
            needs = [self.demands[block].at_point(index, arrow) for block in group.blocks]
            there = tuple(row for row in stated if self.cover[row][index])
            own = [row for row in there if row not in self.ties]
            fewest, most = map(sum, zip(*needs, strict=True))
            found.append(
                Spot(index, fewest, most, self._rank(own, index), there, len(there) - len(own))
            )
        return found

    def _lacking(self, spots: Sequence[Spot]) -> list[Spot]:
        """A tie serves one of its two sides."""
        normals = self.at.normals
        assert normals is not None

        def short(spot: Spot) -> int:
            return max(spot.fewest - spot.given, 0)

        def shared(spot: Spot) -> int:
            facing = (s for s in spots if s.ties and normals[s.index] @ normals[spot.index] < -0.99)
            return min(map(short, facing), default=0) if spot.ties else 0

        return [spot for spot in spots if short(spot) and short(spot) + shared(spot) > spot.ties]

    def _too_few(self, group: Group, spot: Spot) -> Finding:
        names, where = listed(group.unnamed(spot.conditions)), self.name(spot)
        message = f"too few conditions for {names} on {where}: "
        needs = f"the equation needs {counted(spot.fewest, 'condition')} there"
        hint = "add a value or a flux there; 'on rest' names the sides that have no condition"
        spare = self.spare(group)
        flows = all(block.order <= 1 for block in group.blocks) and len(group.fields) == 1
        if spot.ties:
            axis = next(
                self.rows.domain.names[self.ties[r]] for r in spot.conditions if r in self.ties
            )
            message += f"{needs} and on the opposite side, and a tie counts for only one of them"
            hint = f"to tie the derivatives as well as the values, write 'periodic {axis}'"
        elif flows and not spot.given:
            message += "the flow enters there, so it needs a value"
            if spare:
                hint = f"the flow leaves through {self.name(spare[0])}; move that condition here"
        else:
            message += f"{needs}, and the spec gives {spot.given or 'none'}"
        # Extra data elsewhere can fix the answer, though it then hangs on every digit of that data.
        shifted = self._one_sided(group) or self._may_change_type(group)
        replaced = self._has_others(group) or (bool(spare) and not flows and shifted)
        return Finding(message, hint, group.line, not replaced)

    def _may_change_type(self, group: Group) -> bool:
        """Whether the highest terms of a steady equation hang on the answer, as in gas flow."""
        steady = (block for block in group.blocks if not self.demands[block].transient)
        for block in steady:
            top = [sum(read.orders) == block.order for *_, read in block.entries]
            if np.isnan(coefficients(self.rows, block, self.at, {})[:, top]).any():
                return True
        return False

    def _one_sided(self, group: Group) -> bool:
        """Whether a line in space has all its conditions, though not at the usual ends."""
        spots = self.spots(group, 1)
        enough = sum(spot.given - spot.fewest for spot in spots) >= 0
        return len(self.rows.domain.space) == 1 and len(group.fields) == 1 and enough

    def _has_others(self, group: Group) -> bool:
        """Whether something other than a plain boundary condition may stand in for one."""
        rows, domain = self.rows, self.rows.domain
        whole, space = dimension(domain, BOUNDARY), {axis.name for axis in domain.space}
        taken = set(self.part.owners.values())
        others = [row for row in self.part.rows if row not in taken]
        others += rows.of_kind("constraint") if len(space) == 1 else []
        for row in rows.conditions:
            place = row.term.place
            inner = not place.boundary and not space.isdisjoint(dict(place.fixed))
            far = row not in self.ties and any(
                space & dict(r.moves).keys() for r in row.reads.values()
            )
            others += [row] * ((inner or far) and dimension(domain, place) == whole)
        return bool(group.among(others))

    def _rank(self, conditions: Sequence[Row], index: int) -> int:
        """A condition that repeats another does not count."""
        plain = [row for row in conditions if row.local and self.rows.is_linear(row)]
        directions = set()
        for row in plain:
            slopes = {row.reads[n]: s[index] for n, s in self.slopes[row].items() if n in row.reads}
            lead = max(slopes.values(), key=abs, default=0.0)
            scaled = ((read, round(s / lead, 12)) for read, s in slopes.items() if s)
            directions.add(frozenset(scaled) if np.isfinite(lead) else row)
        return len(directions - {frozenset()}) + len(conditions) - len(plain)

    def _covers(self, row: Row, at: Sample) -> Mask:
        points = at.points
        found = self.rows.covers(row.term.place, points)
        if row in self.ties:
            axis, mirrored = self.rows.domain.axes[self.ties[row]], points.copy()
            mirrored[:, self.ties[row]] = axis.low + axis.high - points[:, self.ties[row]]
            found |= self.rows.covers(row.term.place, mirrored)
        return found

    def _points(self) -> Sample:
        """A few points for each set of conditions and each way of facing, the barest first."""
        rows = self.rows
        places = dict.fromkeys(row.term.place for row in self.stated)
        drawn = joined(
            [sample(rows.domain, p, _DRAWN if p == BOUNDARY else 16) for p in (BOUNDARY, *places)]
        )
        for place in dict.fromkeys(row.term.place for row in rows.equations):
            active = any(row.term.place == place for row in self.part.rows)
            drawn = drawn.select(rows.covers(place, drawn.points) == active)
        assert drawn.normals is not None
        distinct = {(row.term.place, self.ties.get(row)): row for row in self.stated}.values()
        cover = np.array([self._covers(row, drawn) for row in distinct], int)
        cover = cover.reshape(len(distinct), len(drawn.points))
        alike: dict[bytes, list[int]] = {}
        for index, key in enumerate(np.column_stack([cover.T, np.rint(drawn.normals).astype(int)])):
            alike.setdefault(key.tobytes(), []).append(index)
        # A lone point may lie where two pieces meet.
        kinds = sorted(
            (
                k
                for k in alike.values()
                if len(k) > 1 or len(alike) > _MOST_POINTS or len(rows.domain.axes) == 1
            ),
            key=lambda k: cover[:, k[0]].sum(),
        )
        chosen = [k[(2 * n + 1) * len(k) // (2 * _ALIKE)] for n in range(_ALIKE) for k in kinds]
        kept = np.array(chosen[:_MOST_POINTS], int)
        return at_points(drawn.points[kept], drawn.normals[kept])


def check_surplus(sides: Sides) -> Iterator[Finding]:
    """Waves of first order are left alone: their conditions are often given on every side."""
    group = sides.part.groups[-1]
    plain = all(row.local for block in group.blocks for row in block.rows)
    if plain and all(block.order > 1 for block in group.blocks):
        for spot in sides.spare(group)[:1]:
            message = (
                f"{listed(group.fields)} has {counted(spot.given, 'condition')} on "
                f"{sides.name(spot)}, where the equation takes {spot.most or 'none'}"
            )
            hint = "there is an answer only if they agree; 'on rest' leaves out the named sides"
            yield Finding(message, hint, max(row.term.line for row in spot.conditions), False)


def _tied(rows: Rows, row: Row) -> int | None:
    """The axis whose two ends the condition joins."""
    fixed = dict(row.term.place.fixed)
    for column, axis in enumerate(rows.domain.space):
        ends = {
            dict(read.moves).get(axis.name, fixed.get(axis.name)) for read in row.reads.values()
        }
        if ends == {axis.low, axis.high}:
            return column
    return None
