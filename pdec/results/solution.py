"""A trained model, as a function of the problem's coordinates."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from pdec.errors import InputError
from pdec.geometry.domain import Array
from pdec.layout import Layout
from pdec.models.model import Model
from pdec.results.documents import Result
from pdec.settings import Settings
from pdec.training.outcome import Progress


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
        return ended or self.result.status == "converged"

    def __call__(self, /, **coordinates: ArrayLike) -> dict[str, NDArray[Any]]:
        """Each field, in the coordinates' broadcast shape. NaN, and a warning, off the domain."""
        points = self.points(coordinates)
        values, inside = self.evaluate(points.reshape(-1, len(self.axes)))
        if not inside.all():
            warnings.warn(self.describe_outside(inside), stacklevel=2)
        shape = points.shape[:-1]
        real = {name: values[:, k].reshape(shape) for k, name in enumerate(self.fields)}
        stems = [name.removesuffix(".re") for name in real if name.endswith(".re")]
        return real | {stem: real[f"{stem}.re"] + 1j * real[f"{stem}.im"] for stem in stems}

    def points(self, coordinates: Mapping[str, ArrayLike]) -> Array:
        """Coordinates by name, broadcast together and stacked on a last axis."""
        given = {_folded(name): value for name, value in coordinates.items()}
        if given.keys() != set(map(_folded, self.axes)):
            raise InputError(
                f"{self.layout.name} needs a value for each of {', '.join(self.axes)}, "
                f"but got {', '.join(coordinates) or 'none'}"
            )
        try:
            columns = [np.asarray(given[_folded(name)], dtype=np.float64) for name in self.axes]
            return np.stack(np.broadcast_arrays(*columns), axis=-1)
        except (TypeError, ValueError) as error:
            raise InputError(f"coordinates must be numbers of matching shapes: {error}") from error

    def evaluate(self, points: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Values `[n, fields]` at `points` `[n, axes]`, and which points are in the domain."""
        inside = np.asarray(np.isfinite(points).all(axis=1))
        inside[inside] = self.layout.domain.contains(points[inside])
        values = np.full((len(points), len(self.fields)), np.nan)
        if inside.any():
            with torch.no_grad():
                values[inside] = self.model.values(torch.from_numpy(points[inside])).numpy()
        return values, inside

    def describe_outside(self, inside: NDArray[np.bool_]) -> str:
        axes = self.layout.domain.axes
        bounds = ", ".join(f"{axis.name} in [{axis.low:g}, {axis.high:g}]" for axis in axes)
        count = f"{np.sum(~inside)} of {len(inside)} points"
        return f"no value at {count}: outside the domain ({bounds})"

    def describe_shortfall(self) -> str:
        status, advice = self.result.status, self.result.advice
        return f"training ended short of the tolerance ({status})" + (advice and f": {advice}")


def _folded(name: str) -> str:
    # Python does this to the names of keyword arguments, so that ϕ arrives as φ.
    return unicodedata.normalize("NFKC", name)
