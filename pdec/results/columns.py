"""A problem's coordinates and fields, found among a table's columns."""

from __future__ import annotations

from collections.abc import Sequence

from pdec.errors import InputError
from pdec.geometry.domain import Array
from pdec.layout import Layout
from pdec.tables import Table


def coordinate_columns(table: Table, layout: Layout) -> dict[str, Array]:
    axes = layout.domain.names
    columns = named_columns(table, layout, axes)
    if missing := [name for name in axes if name not in columns]:
        raise InputError(
            f"{table.path} has no column for {', '.join(missing)}; "
            f"its columns are {', '.join(table.names)}"
        )
    return columns


def named_columns(table: Table, layout: Layout, names: Sequence[str]) -> dict[str, Array]:
    """Letter case is free, except where it tells two names apart, as with `t` and `T`."""
    every = (*layout.domain.names, *(field.name for field in layout.fields))
    folded = [name.casefold() for name in every]
    clear = [name for name in names if name in table.names or folded.count(name.casefold()) == 1]
    return {name: column for name in clear if (column := table.column(name)) is not None}
