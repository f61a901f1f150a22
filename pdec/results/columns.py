"""A problem's coordinates and fields, found among a table's columns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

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
    for name, column in columns.items():
        if (empty := np.isnan(column)).any():
            row = table.row_numbers[empty.argmax()]
            raise InputError(f"{table.path}, row {row}: the coordinate '{name}' is empty")
    return columns


def named_columns(table: Table, layout: Layout, names: Sequence[str]) -> dict[str, Array]:
    found = table.find((*layout.domain.names, *(field.name for field in layout.fields), *names))
    columns = {name: table.column(found[name]) for name in names if name in found}
    return {name: column for name, column in columns.items() if column is not None}
