"""The fields and derived quantities that are written, as real columns and as named arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from pdec.geometry.domain import Array
from pdec.results.solution import Solution


class Named(Protocol):
    """`names` has one entry for each component, or two for one that is complex."""

    @property
    def title(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def names(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Group:
    title: str
    shape: tuple[int, ...]
    names: tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    """`derived` gives the components of `quantities`. `vectors` are lists of fields."""

    solution: Solution
    quantities: Sequence[Named] = ()
    derived: Callable[[Array], Array] | None = None
    vectors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """An expression that only names a field or an axis adds no column."""
        every = (*self.solution.fields, *self._derived_names)
        return tuple(name for name in dict.fromkeys(every) if name not in self.solution.axes)

    @property
    def _derived_names(self) -> list[str]:
        return [name for quantity in self.quantities for name in quantity.names]

    def at(self, points: Array) -> dict[str, Array]:
        """Each column `[n]`, NaN outside the domain."""
        values = self.solution.evaluate(points)[0]
        columns = dict(zip(self.solution.fields, values.T, strict=True))
        if self.derived:
            columns = dict(zip(self._derived_names, self.derived(points).T, strict=True)) | columns
        return {name: columns[name] for name in self.names}

    def arrays(self, points: Array) -> dict[str, np.ndarray]:
        """Each field, vector and quantity as `[n, *shape]`, complex where it is."""
        columns = self.at(points)
        return {
            group.title: np.stack(list(_entries(group, columns)), 1).reshape(-1, *group.shape)
            for group in self._groups()
            if group.title not in self.solution.axes
        }

    def _groups(self) -> list[Named]:
        parts: dict[str, tuple[str, ...]] = {}
        for name in self.solution.fields:
            stem = name.partition(".")[0]
            parts[stem] = (*parts.get(stem, ()), name)
        fields = [Group(stem, (), names) for stem, names in parts.items()]
        vectors = [Group(title, (len(names),), names) for title, names in self.vectors.items()]
        return [*fields, *vectors, *self.quantities]


def _entries(group: Named, columns: Mapping[str, Array]) -> Iterator[np.ndarray]:
    names = iter(group.names)
    for name in names:
        paired = name.endswith(".re") and len(group.names) > 1
        yield columns[name] + 1j * columns[next(names)] if paired else columns[name]
