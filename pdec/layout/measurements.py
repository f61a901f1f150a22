"""A data file's values, checked against a layout: once on compiling, and again before training."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pdec.errors import InputError
from pdec.geometry.domain import Array, Domain
from pdec.geometry.predicates import Mask
from pdec.layout.records import Form
from pdec.tables import Table

NOISE_SUFFIX = ".std"
# Saved coordinates are rounded: 3.1416 is the end of [0, pi]. As a share of an axis' extent.
ROUNDING = 1e-4


@dataclass(frozen=True, eq=False)
class Observed:
    """One column's `values` `[n]` at `points` `[n, axes]`, which `form` predicts.

    `noise` `[n]` holds their standard deviations, if the file gives them.
    """

    label: str
    form: Form
    points: Array
    values: Array
    noise: Array | None = None


def titles(table: Table, names: Iterable[str]) -> dict[str, str]:
    """The title of each name's column, and of its noise column, where the table has one."""
    return table.find(name + suffix for name in names for suffix in ("", NOISE_SUFFIX))


def measure(
    table: Table, domain: Domain, fields: Iterable[str], depends: Mapping[str, Collection[str]]
) -> dict[str, tuple[Array, Array, Array | None]]:
    """Points, values and noise of each column that has values. `depends` gives each one's axes."""
    found = titles(table, (*domain.names, *fields, *depends))

    def column(name: str) -> Array | None:
        return table.column(found[name]) if name in found else None

    coordinates = {name: column(name) for name in domain.names}
    measured = {}
    for name, axes in depends.items():
        if (values := column(name)) is None:
            raise _no_column(table, f"'{name}'")
        if missing := [axis for axis in axes if coordinates[axis] is None]:
            raise _no_column(table, f"the coordinate '{missing[0]}', which '{name}' depends on")
        if (given := ~np.isnan(values)).any():
            points = _points(table, domain, [coordinates[a] for a in domain.names], given, axes)
            noise = _noise(table, name, column(name + NOISE_SUFFIX), given)
            measured[name] = points, values[given], noise
    if not measured:
        raise InputError(f"{table.path} has no value for {' or '.join(depends)}")
    return measured


def _points(
    table: Table, domain: Domain, columns: list[Array | None], given: Mask, needed: Collection[str]
) -> Array:
    empty = np.full(len(table), np.nan)
    points = np.column_stack([empty if column is None else column for column in columns])
    for index, axis in enumerate(domain.axes):
        values, slack = points[:, index], max(ROUNDING * axis.extent, axis.tolerance)
        if axis.name in needed and (bad := given & np.isnan(values)).any():
            raise _at_row(table, bad, f"there is a value, but no coordinate '{axis.name}'")
        if (bad := given & ((values < axis.low - slack) | (values > axis.high + slack))).any():
            where = f"{axis.name} = {values[bad][0]:g} is not in [{axis.low:g}, {axis.high:g}]"
            raise _outside(table, bad, where)
    low, high = np.array([(axis.low, axis.high) for axis in domain.axes]).T
    located = given & ~np.isnan(points[:, : len(domain.space)]).any(axis=1)
    points = np.where(np.isnan(points), (low + high) / 2, points.clip(low, high))
    if (bad := _beyond(domain, points, located)).any():
        place = zip(domain.space, points[bad][0], strict=False)
        where = ", ".join(f"{axis.name} = {value:g}" for axis, value in place)
        raise _outside(table, bad, f"{where} is not in the region")
    return points[given]


def _beyond(domain: Domain, points: Array, among: Mask) -> Mask:
    """The rows that no rounding of a coordinate brings into the domain."""
    steps = ROUNDING * np.diag([axis.extent for axis in domain.axes])
    beyond = among & ~domain.contains(points)
    for step in (*steps, *-steps):
        if beyond.any():
            beyond[beyond] = ~domain.contains(points[beyond] + step)
    return beyond


def _noise(table: Table, name: str, noise: Array | None, given: Mask) -> Array | None:
    if noise is None or np.isnan(noise[given]).all():
        return None
    if (bad := given & ~(noise > 0)).any():
        cell = "empty" if np.isnan(noise[bad][0]) else f"{noise[bad][0]:g}"
        problem = f"'{name}{NOISE_SUFFIX}' is {cell}, but a standard deviation must be positive"
        raise _at_row(table, bad, problem)
    return noise[given]


def _no_column(table: Table, what: str) -> InputError:
    listed = ", ".join(table.names)
    return InputError(f"{table.path} has no column for {what}; its columns are {listed}")


def _outside(table: Table, bad: Mask, where: str) -> InputError:
    return _at_row(table, bad, f"the data is outside the domain: {where}")


def _at_row(table: Table, bad: Mask, problem: str) -> InputError:
    more = f" ({bad.sum()} rows are like this)" if bad.sum() > 1 else ""
    return InputError(f"{table.path}, row {table.row_numbers[bad][0]}: {problem}{more}")
