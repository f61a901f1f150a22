"""As many equations as fields, in every part of the domain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pdec.symbolic.soundness.blocks import Part, widest
from pdec.symbolic.soundness.findings import Finding, counted, listed, position
from pdec.symbolic.soundness.rows import Row, Rows


def check_counts(rows: Rows, parts: Sequence[Part]) -> Iterator[Finding]:
    used = {name for row in (*rows.stated, *rows.observed) for name in row.fields}
    if unused := [name for name in rows.fields if name not in used]:
        message = f"nothing determines {listed(unused)}: it is in no equation or condition"
        yield Finding(message, "give it an equation, or remove it", unused[0])
        return
    for part in parts:
        where = ""
        if len(parts) > 1:
            where = f" near {position(rows.domain, part.inside.points[0], rows.domain.names)}"
        yield from _too_few(rows, part, parts, where)
        yield from _too_many(rows, part, where)


def _too_few(rows: Rows, part: Part, parts: Sequence[Part], where: str) -> Iterator[Finding]:
    missing = [name for name in widest(rows) if name not in part.owners]
    if not missing or rows.observed:
        return
    tally = f"{counted(len(part.rows), 'equation')} for {counted(len(rows.fields), 'field')}"
    message = f"no equation is left to determine {listed(missing)}{where} ({tally})"
    hint = "add an equation or 'data'; a line with 'on' or 'at' is a condition, and does not count"
    # A field that lives in one material only is of no concern in the others.
    absent = all(row.fields.isdisjoint(missing) for row in part.rows)
    elsewhere = all(any(name in other.owners for other in parts) for name in missing)
    yield Finding(message, hint, missing[0], not (part.rows and absent and elsewhere))


def _too_many(rows: Rows, part: Part, where: str) -> Iterator[Finding]:
    wide = rows.fields[widest(rows)[0]]
    taken = set(part.owners.values())
    extra = [row for row in part.rows if row not in taken and (row.local or row.axes >= wide)]
    if not extra:
        return
    tally = f"{counted(len(part.rows), 'equation')} for {counted(len(rows.fields), 'field')}"
    names = listed(sorted(extra[0].fields) or rows.fields)
    message = f"there are {tally}{where}: this is one too many for {names}"
    if rows.unknowns or sum(_may_follow(row, part) for row in part.rows) >= len(extra):
        hint = "the problem has an answer only if this follows from the others"
        yield Finding(message, hint, extra[0].term.line, certain=False)
    else:
        hint = "if it is a condition, give its place, as in 'on boundary' or 'at t = 0'"
        yield Finding(message, hint, extra[0].term.line)


def _may_follow(row: Row, part: Part) -> bool:
    """A divergence, curl or gradient of first order, such as Maxwell's equations keep."""
    together = [other for other in part.rows if other.term is row.term]
    slopes = {read for other in together for read in other.reads.values() if any(read.orders)}
    if any(sum(read.orders) > 1 for read in slopes) or len({r.orders for r in slopes}) < 2:
        return False
    return len(together) > 1 or len({read.field for read in slopes}) > 1
