"""Where in time a problem starts, and from what values."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from pdec.geometry import Sample
from pdec.geometry.formula import Array
from pdec.symbolic.soundness.rows import Row, Rows


def moments(rows: Rows, fields: Collection[str]) -> dict[float, Row]:
    """The times at which conditions fix any of the fields, with one such condition for each."""
    time = rows.domain.time
    found: dict[float, Row] = {}
    for row in rows.conditions:
        fixed = dict(row.term.place.fixed)
        if time and time.name in fixed and not row.fields.isdisjoint(fields):
            found.setdefault(fixed[time.name], row)
            for read in row.reads.values():
                if isinstance(moment := dict(read.moves).get(time.name), float):
                    found.setdefault(moment, row)
    return found


def arrows(rows: Rows, fields: Collection[str]) -> tuple[int, ...]:
    """+1 if the fields are run forward in time, -1 if backward, and both if that is open."""
    time, given = rows.domain.time, list(moments(rows, fields))
    if time and not time.periodic and given in ([time.low], [time.high]):
        return (1 if given == [time.low] else -1,)
    return 1, -1


def stated_values(rows: Rows, at: Sample) -> dict[str, Array]:
    """The fields that conditions away from the boundary give outright at the points, by symbol."""
    found: dict[str, Array] = {}
    for row in rows.conditions:
        place = row.term.place
        if not place.boundary and row.local and len(row.reads) == 1 and rows.is_linear(row):
            (name,) = row.reads
            value = -rows.offset(row, at) / rows.linearised(row, at)[1][name]
            found[name] = np.where(rows.covers(place, at.points), value, found.get(name, np.nan))
    return found
