"""A field of fewer coordinates than the rest, such as a tank's temperature, needs a start too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pdec.symbolic.soundness.blocks import Part, widest
from pdec.symbolic.soundness.findings import Finding, counted, listed, stem
from pdec.symbolic.soundness.rows import Row, Rows
from pdec.symbolic.soundness.sides import Sides
from pdec.symbolic.soundness.starts import moments


def check_lumped(rows: Rows, parts: Sequence[Part], sides: Sequence[Sides]) -> Iterator[Finding]:
    time = rows.domain.time
    if time is None or time.periodic or not parts:
        return
    clock, wide = rows.domain.index(time.name), widest(rows)
    lasting = [row for row in rows.stated if time.name in _varying(row)]
    for name in (name for name in rows.fields if name not in wide):
        laws = [r for r in lasting if r.term.place.boundary or _varying(r) <= rows.fields[name]]
        if any(_defines(row, name, wide, clock) for row in laws):
            continue
        needed = max((_order(row, name, clock) for row in laws), default=0)
        given = sum(name in row.fields and row not in lasting for row in rows.stated)
        if given < needed:
            message = (
                f"too few conditions for {listed([name])}: the order in {time.name} calls for "
                f"{counted(needed, 'condition')}, and the spec gives {given or 'none'}"
            )
            wanted = stem(name) + f"_{time.name * given}" * (given > 0)
            hint = f"add one such as '{wanted} = ... at {time.name} = {time.low:g}'"
            alone = len(rows.fields) == len(wide) + 1 and not rows.unknowns
            certain = alone and _has_one_law(rows, parts, sides) and not _may_follow(rows, name)
            yield Finding(message, hint, name, certain)


def _varying(row: Row) -> frozenset[str]:
    return row.axes.difference(dict(row.term.place.fixed))


def _defines(row: Row, name: str, wide: Sequence[str], clock: int) -> bool:
    """Whether an equation gives the field outright, as `m = integral(u)` does."""
    own = row.fields.difference(wide) == {name}
    return own and row.term.kind != "condition" and not _order(row, name, clock)


def _order(row: Row, name: str, clock: int) -> int:
    return max((read.orders[clock] for read in row.reads.values() if read.field == name), default=0)


def _has_one_law(rows: Rows, parts: Sequence[Part], sides: Sequence[Sides]) -> bool:
    """Whether the wide fields leave one equation or side condition over. More may give a start."""
    spare = {
        (each.name(spot), spot.given - spot.fewest)
        for each in sides
        for spot in each.spots(each.part.groups[-1], 1)
    }
    equations = max(len(part.rows) for part in parts) - len(widest(rows))
    return equations + sum(max(count, 0) for _, count in spare) <= 1


def _may_follow(rows: Rows, name: str) -> bool:
    """Whether a tie to another field's value, or a further condition, may give the start."""
    space = {axis.name for axis in rows.domain.space}
    for row in rows.conditions:
        place = row.term.place
        tied = name in row.fields and not any(any(read.orders) for read in row.reads.values())
        inner = not place.boundary and not space.isdisjoint(dict(place.fixed))
        if inner or (tied and len(row.fields) > 1):
            return True
    return bool(rows.of_kind("constraint")) or len(moments(rows, rows.fields)) > 1
