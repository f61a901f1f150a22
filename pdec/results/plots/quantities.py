"""What is drawn: named functions of the coordinates, and the cuts through them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from pdec.geometry import Axis, Domain, Place
from pdec.geometry.domain import Array
from pdec.geometry.sampling import sample
from pdec.results.solution import Solution

At = Mapping[str, float]
Source = Callable[[Array], Array]
# A misfit should be zero, and is read by its order of magnitude.
Kind = Literal["value", "angle", "misfit"]

_SHARES = (0.5, 0.375, 0.625, 0.25, 0.75, 0.125, 0.875, 0.04, 0.96)
_TRIAL_POINTS = 400


@dataclass(frozen=True)
class Quantity:
    """A function of points `[n, axes]` in the domain, which changes only along `axes`."""

    name: str
    domain: Domain
    axes: tuple[Axis, ...]
    function: Source
    kind: Kind = "value"

    def __call__(self, points: Array) -> Array:
        """NaN off the domain, and where the value is not finite."""
        values = np.full(points.shape[:-1], np.nan)
        if (inside := self.domain.contains(points)).any():
            values[inside] = self.function(points[inside])
        return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class View:
    """The coordinates that are held, the moments to show, and the points along a map's side."""

    at: At = field(default_factory=dict)
    times: tuple[float, ...] = ()
    resolution: int = 240

    def free(self, quantity: Quantity) -> list[Axis]:
        return [axis for axis in quantity.axes if axis.name not in self.at]


def columns_of(
    domain: Domain, names: Sequence[str], source: Source, kind: Kind = "value"
) -> list[Quantity]:
    """One quantity for each column of `source`. They share its values at the same points."""
    known: dict[bytes, Array] = {}

    def column(index: int) -> Source:
        def values(points: Array) -> Array:
            key = points.tobytes()
            if key not in known:
                if len(known) >= 16:
                    del known[next(iter(known))]
                known[key] = source(points)
            return known[key][:, index]

        return values

    return [Quantity(name, domain, domain.axes, column(k), kind) for k, name in enumerate(names)]


def fields_of(solution: Solution) -> dict[str, Quantity]:
    """The real fields, and the modulus and argument of each complex one."""
    domain = solution.layout.domain
    plain = columns_of(domain, solution.fields, lambda points: solution.evaluate(points)[0])
    found: dict[str, Quantity] = {}
    for quantity, own in zip(plain, solution.layout.fields, strict=True):
        found[own.name] = replace(
            quantity, axes=tuple(axis for axis in domain.axes if axis.name in own.axes)
        )
        if own.name.endswith(".im"):
            stem = own.name.removesuffix(".im")
            found |= {q.name: q for q in _polar(stem, found[f"{stem}.re"], found[own.name])}
    return found


def _polar(stem: str, real: Quantity, imaginary: Quantity) -> list[Quantity]:
    def angle(points: Array) -> Array:
        return np.arctan2(imaginary.function(points), real.function(points))

    return [
        magnitude(f"|{stem}|", real, imaginary),
        replace(real, name=f"arg {stem}", function=angle, kind="angle"),
    ]


def magnitude(name: str, first: Quantity, second: Quantity) -> Quantity:
    return replace(
        first, name=name, function=lambda p: np.hypot(first.function(p), second.function(p))
    )


def lattice(domain: Domain, lines: Mapping[str, Array], at: At) -> Array:
    """Points `[…, axes]` with a dimension for each of the `lines`. Other axes are `at`, or mid."""
    grids = dict(zip(lines, np.meshgrid(*lines.values(), indexing="ij"), strict=True))
    given = {a.name: (a.low + a.high) / 2 for a in domain.axes} | dict(at) | grids
    return np.stack(np.broadcast_arrays(*(given[name] for name in domain.names)), axis=-1)


def along(axis: Axis, count: int) -> Array:
    return np.linspace(axis.low, axis.high, count)


def held(quantity: Quantity, shown: Sequence[Axis], at: At) -> dict[str, float]:
    """A value for each axis that is not shown: as given, the end of time, or near the middle."""
    given = {name: x for name, x in at.items() if name not in (axis.name for axis in shown)}
    chosen = dict(given)
    for axis in quantity.axes:
        if axis not in shown and axis.name not in chosen:
            late = axis.kind == "time"
            chosen[axis.name] = axis.high if late else _telling(quantity, axis, given)
    return chosen


def _telling(quantity: Quantity, axis: Axis, at: At) -> float:
    """The middle, unless a cut there misses most of the region, or lies on a node."""
    domain = quantity.domain
    spread = sample(Domain(domain.axes), Place(), _TRIAL_POINTS).points
    places = axis.low + axis.extent * np.array(_SHARES)
    points = np.tile(spread, (len(places), 1, 1))
    for name, value in {**at, axis.name: places[:, None]}.items():
        points[..., domain.index(name)] = value
    values = np.ma.masked_invalid(quantity(points))
    # Variation alone would vanish on every cut if no other axis is free.
    sizes = values.std(axis=1) + 1e-9 * abs(values).max()
    scores = (sizes * values.count(axis=1)).filled(0)
    return float(places[np.argmax(scores >= 0.5 * scores.max())])


def caption(quantity: Quantity, at: At) -> str:
    places = [f"{a.name} = {at[a.name]:.4g}" for a in quantity.axes if a.name in at]
    if len(places) > 3 and len(values := {at[a.name] for a in quantity.axes if a.name in at}) == 1:
        places = [f"{values.pop():.4g} on the other axes"]
    return quantity.name + (f" at {', '.join(places)}" if places else "")
