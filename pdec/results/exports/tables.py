"""A solution as rows of CSV, or as NumPy arrays."""

from __future__ import annotations

import zipfile
from pathlib import Path
from typing import TextIO

import numpy as np

from pdec.geometry.domain import Array
from pdec.results.exports.columns import Columns
from pdec.results.exports.grid import Grid, points_of
from pdec.tables import write_table


def write_rows(columns: Columns, points: Array, target: Path | TextIO) -> None:
    found = columns.at(points)
    names, values = (*columns.solution.axes, *found), [*points.T, *found.values()]
    if isinstance(target, Path):
        with target.open("w", encoding="utf-8", newline="") as stream:
            write_table(stream, names, values)
    else:
        write_table(target, names, values)


def write_csv(columns: Columns, grid: Grid, path: Path) -> None:
    """A row for each point that is in the domain."""
    points = points_of(grid)
    write_rows(columns, points[columns.solution.layout.domain.contains(points)], path)


def write_npz(columns: Columns, grid: Grid, path: Path) -> None:
    """Each axis' coordinates, and each quantity over them all; NaN outside the domain."""
    shape = tuple(map(len, grid.values()))
    found = columns.arrays(points_of(grid))
    arrays = grid | {name: own.reshape(shape + own.shape[1:]) for name, own in found.items()}
    # Not `np.savez`, whose own keywords, such as `file`, could be the names of fields.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, allow_pickle=False)
