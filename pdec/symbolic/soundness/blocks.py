"""The parts of the domain that share equations, and the smallest systems that those split into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdec.geometry import Sample
from pdec.geometry.sampling import joined, sample
from pdec.symbolic.soundness.matching import closure, match
from pdec.symbolic.soundness.rows import Read, Row, Rows

_PART_POINTS = 64


@dataclass(frozen=True, eq=False)
class Block:
    """As many equations as fields."""

    rows: tuple[Row, ...]
    fields: tuple[str, ...]

    @cached_property
    def entries(self) -> list[tuple[int, int, str, Read]]:
        """Row, column, name and meaning of each derivative taken at the point itself."""
        columns = {name: column for column, name in enumerate(self.fields)}
        return [
            (index, columns[read.field], name, read)
            for index, row in enumerate(self.rows)
            for name, read in row.reads.items()
            if read.field in columns and not read.moves
        ]

    @cached_property
    def columns(self) -> set[int]:
        """The axes that it has derivatives along."""
        return {axis for *_, read in self.entries for axis, n in enumerate(read.orders) if n}

    @cached_property
    def order(self) -> int:
        return max((sum(read.orders) for *_, read in self.entries), default=0)


@dataclass(frozen=True, eq=False)
class Group:
    """Blocks that no equation outside them reads, so that only their own conditions fix them."""

    blocks: tuple[Block, ...]

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.fields)

    @property
    def line(self) -> int:
        return min(row.term.line for block in self.blocks for row in block.rows)

    def among(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if not row.fields.isdisjoint(self.fields)]

    def unnamed(self, conditions: Sequence[Row]) -> list[str]:
        """The fields to blame: those in no condition, or failing that all."""
        named = {name for row in conditions for name in row.fields}
        active = [name for block in self.blocks if block.order for name in block.fields]
        return [name for name in active if name not in named] or active or list(self.fields)


@dataclass(frozen=True, eq=False)
class Part:
    """`owners` gives a field's equation. The last of `groups` is the whole; the smallest lead."""

    inside: Sample
    rows: tuple[Row, ...]
    owners: dict[str, Row]
    groups: tuple[Group, ...]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.groups[-1].blocks if self.groups else ()


def parts(rows: Rows) -> list[Part]:
    places = list(dict.fromkeys(row.term.place for row in rows.equations))
    drawn = [sample(rows.domain, place, _PART_POINTS) for place in places if place.where]
    inside = joined([rows.inside, *drawn])
    cover = np.array([rows.covers(place, inside.points) for place in places], bool)
    cover = cover.reshape(len(places), len(inside.points)).T
    found = []
    for pattern in np.unique(cover, axis=0) if places else ():
        # A lone point may lie on the line between two parts.
        if (members := (cover == pattern).all(axis=1)).sum() > 1:
            active = tuple(r for r in rows.equations if pattern[places.index(r.term.place)])
            owners = _owners(rows, active)
            found.append(Part(inside.select(members), active, owners, _groups(rows, owners)))
    return found


def widest(rows: Rows) -> list[str]:
    """The fields of the most coordinates. The others are like coefficients to them."""
    axes = max(rows.fields.values(), key=len)
    return [name for name in rows.fields if rows.fields[name] == axes]


def _owners(rows: Rows, active: Sequence[Row]) -> dict[str, Row]:
    """Wider fields are served first, and by the earlier equations."""
    names = list(rows.fields)
    weights = np.full((len(active), len(names)), -1.0)
    for index, row in enumerate(active):
        for column, name in enumerate(names):
            if name in row.fields and rows.fields[name] <= row.axes:
                weights[index, column] = len(active) * (len(rows.fields[name]) + 1) - index
    return {names[column]: active[index] for column, index in match(weights).items()}


def _groups(rows: Rows, owners: dict[str, Row]) -> tuple[Group, ...]:
    names = widest(rows)
    if not set(names) <= owners.keys():
        return ()
    reach = closure(np.array([[name in owners[other].fields for other in names] for name in names]))
    blocks: dict[int, list[Block]] = {}
    for first, members in enumerate(reach & reach.T):
        if members.argmax() == first:
            fields = tuple(names[index] for index in np.flatnonzero(members))
            blocks[first] = _uncoupled(Block(tuple(owners[name] for name in fields), fields))
    sets = [tuple(key for key in blocks if reach[first, key]) for first in blocks]
    ordered = [*sorted((keys for keys in sets if len(keys) < len(blocks)), key=len), tuple(blocks)]
    return tuple(Group(tuple(block for key in keys for block in blocks[key])) for keys in ordered)


def _uncoupled(block: Block) -> list[Block]:
    """If each equation differentiates only a field of its own, the couplings set no conditions."""
    pairs = {(row, column) for row, column, _, read in block.entries if any(read.orders)}
    if len(pairs) == len(dict(pairs)) == len({column for _, column in pairs}) == len(block.rows):
        return [Block((block.rows[row],), (block.fields[column],)) for row, column in sorted(pairs)]
    return [block]
