"""A trained model, as a function of the problem's coordinates."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, overload

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from pdec.errors import InputError
from pdec.geometry import Axis
from pdec.geometry.domain import Array
from pdec.layout import Layout
from pdec.models.model import Model
from pdec.models.pieces import partial_span
from pdec.results.documents import Result
from pdec.settings import Settings
from pdec.training.outcome import Progress

Numbers = float | np.number[Any] | NDArray[Any] | Sequence["Numbers"]


@dataclass(frozen=True)
class Solution:
    """`folder` is where the run is saved, and `earlier` where the run that was there has gone."""

    layout: Layout = field(repr=False)
    model: Model = field(repr=False)
    result: Result
    settings: Settings = field(repr=False)
    history: tuple[Progress, ...] = field(repr=False)
    folder: Path | None = None
    earlier: Path | None = field(default=None, repr=False)

    @property
    def axes(self) -> tuple[str, ...]:
        return self.layout.domain.names

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(unknown.name for unknown in self.layout.fields)

    @property
    def succeeded(self) -> bool:
        """The tolerance was reached, or there was none and training ran to its end."""
        ended = self.settings.tol == 0 and self.result.status in ("limit", "stalled")
        fitted = bool(self.history) and self.reached is None
        return (ended and fitted) or self.result.status == "converged"

    @cached_property
    def reached(self) -> Axis | None:
        """The span that has values, if an evolution stopped short of its end."""
        return partial_span(self.layout, self.model.pieces)

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, /, **coordinates: Numbers
    ) -> dict[str, NDArray[Any]]: ...

    @overload
    def __call__(self, /, **coordinates: Tensor | Numbers) -> dict[str, Tensor]: ...

    def __call__(self, /, **coordinates: Any) -> Mapping[str, NDArray[Any] | Tensor]:
        """Each field, in the coordinates' broadcast shape. NaN, and a warning, off the domain.

        If any coordinate is a tensor, the fields are tensors, and autograd differentiates them.
        """
        points = self.points(coordinates)
        flat, shape = points.reshape(-1, len(self.axes)), points.shape[:-1]
        values: Any
        if any(isinstance(value, Tensor) for value in coordinates.values()):
            values, inside = self._traced(flat, self._by_axis(coordinates), shape)
        else:
            values, inside = self.evaluate(flat)
        if not inside.all():
            warnings.warn(self.describe_outside(inside), stacklevel=2)
        real = {name: values[:, k].reshape(shape) for k, name in enumerate(self.fields)}
        stems = [name.removesuffix(".re") for name in real if name.endswith(".re")]
        return real | {stem: real[f"{stem}.re"] + 1j * real[f"{stem}.im"] for stem in stems}

    def points(self, coordinates: Mapping[str, ArrayLike]) -> Array:
        """Coordinates by name, broadcast together and stacked on a last axis."""
        pairs = zip(self._by_axis(coordinates), self.layout.domain.axes, strict=True)
        try:
            columns = [_column(value, axis) for value, axis in pairs]
            return np.stack(np.broadcast_arrays(*columns), axis=-1)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"coordinates must be numbers of matching shapes: {error}") from error

    def evaluate(self, points: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Values `[n, fields]` at `points` `[n, axes]`, and which points are in the domain."""
        inside = self.covers(points)
        values = np.full((len(points), len(self.fields)), np.nan)
        if inside.any():
            with torch.no_grad():
                values[inside] = self.model.values(torch.from_numpy(points[inside])).numpy()
        return values, inside

    def describe_outside(self, inside: NDArray[np.bool_]) -> str:
        axes = self.layout.domain.axes
        bounds = ", ".join(f"{axis.name} in [{axis.low:g}, {axis.high:g}]" for axis in axes)
        count = f"{np.sum(~inside)} of {len(inside)} points"
        unreached = f", or {self._describe_unreached(self.reached)}" if self.reached else ""
        return f"no value at {count}: outside the domain ({bounds}){unreached}"

    def describe_shortfall(self) -> str:
        status, advice = self.result.status, self.result.advice
        if self.reached and not advice:
            advice = f"There are no values {self._describe_unreached(self.reached)}."
        if not (self.history or advice):
            advice = "No fit was finished, so the values are only the first guess."
        return f"training ended short of the tolerance ({status})" + (advice and f": {advice}")

    @staticmethod
    def _describe_unreached(span: Axis) -> str:
        return (
            f"beyond the span that training reached ({span.name} in [{span.low:g}, {span.high:g}])"
        )

    def _repr_html_(self) -> str:
        from pdec.results.notebook import as_html

        return as_html(self)

    def _by_axis(self, coordinates: Mapping[str, Any]) -> list[Any]:
        given = {_folded(name): value for name, value in coordinates.items()}
        if given.keys() != set(map(_folded, self.axes)):
            raise InputError(
                f"{self.layout.name} needs a value for each of {', '.join(self.axes)}, "
                f"but got {', '.join(coordinates) or 'none'}"
            )
        return [given[_folded(name)] for name in self.axes]

    def covers(self, points: Array) -> NDArray[np.bool_]:
        """Which points are in the domain, and at a time that training reached."""
        inside = np.asarray(np.isfinite(points).all(axis=1))
        inside[inside] = self.layout.domain.contains(points[inside])
        if span := self.reached:
            column = self.layout.domain.index(span.name)
            whole = self.layout.domain.axes[column]
            along = points[:, column].clip(whole.low, whole.high)
            inside &= (span.low <= along) & (along <= span.high)
        return inside

    def _traced(
        self, points: Array, given: Sequence[Any], shape: tuple[int, ...]
    ) -> tuple[Tensor, NDArray[np.bool_]]:
        """As `evaluate`, but joined to the graphs of the tensors among the `given` coordinates."""
        axes, inside = self.layout.domain.axes, self.covers(points)
        rows = torch.from_numpy(inside)
        # A spline is flat past its end, so a point that rounding put there would have no slope.
        on_axes = points[inside].clip([axis.low for axis in axes], [axis.high for axis in axes])
        columns = list(torch.from_numpy(on_axes).unbind(1))
        for k, value in enumerate(given):
            if isinstance(value, Tensor):
                own = value.to("cpu", torch.float64).expand(shape).flatten()[rows]
                columns[k] = columns[k] + (own - own.detach())
        values = torch.full((len(points), len(self.fields)), torch.nan, dtype=torch.float64)
        if inside.any():
            values[rows] = self.model.values(torch.stack(columns, dim=1))
        tensors = [value for value in given if isinstance(value, Tensor)]
        floats = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
        dtype = reduce(torch.promote_types, floats or [torch.float64], torch.float32)
        return values.to(tensors[0].device, dtype), inside


def _column(value: Any, axis: Axis) -> Array:
    """In float64. An end of the axis that was rounded to float32 is still that end."""
    if isinstance(value, Tensor):
        value = (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    given = np.asarray(value)
    if given.dtype.kind == "c":
        raise TypeError(f"{axis.name} is complex")
    column = np.asarray(given, dtype=np.float64)
    if given.dtype == np.float32:
        for end in (axis.low, axis.high):
            column = np.where(given == np.float32(end), end, column)
    return column


def _folded(name: str) -> str:
    # Python does this to the names of keyword arguments, so that ϕ arrives as φ.
    return unicodedata.normalize("NFKC", name)
