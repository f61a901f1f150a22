"""A run's bookmarks as JSON and arrays, and back. Reading builds only the records listed here."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import safetensors.torch
import torch

from pdec.geometry import Domain
from pdec.layout import Layout
from pdec.layout.codec import decode, encode
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.training.estimate import Snapshot
from pdec.training.run import Candidate
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.smoothing import Smoothing
from pdec.training.splines.windows import Window

# Raised whenever a bookmark changes its meaning. Evaluating a run does not depend on it.
VERSION = 1
_RECORDS: dict[str, Any] = {
    kind.__name__: kind for kind in (Candidate, Knots, Mesh, Smoothing, Snapshot, Window)
}


def to_files(bookmarks: Mapping[str, Any]) -> dict[str, bytes]:
    arrays: dict[str, torch.Tensor] = {}
    document = {"version": VERSION, "bookmarks": _packed(bookmarks, arrays)}
    return {
        "resume.json": json.dumps(document).encode(),
        "resume.safetensors": safetensors.torch.save(arrays),
    }


def from_files(files: Mapping[str, bytes], layout: Layout) -> dict[str, Any]:
    document = json.loads(files["resume.json"])
    if document["version"] != VERSION:
        raise ValueError("its training state is from another version of pdec")
    reader = _Reader(layout, safetensors.torch.load(files["resume.safetensors"]))
    return dict(reader.read(document["bookmarks"]))


def _packed(value: Any, arrays: dict[str, torch.Tensor]) -> Any:
    """A plain value, or a pair of a kind and its content."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return ["float", str(value)]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return ["array", _packed(torch.from_numpy(value.copy()), arrays)]
    if isinstance(value, torch.Tensor):
        name = str(len(arrays))
        arrays[name] = value.detach().cpu().clone(memory_format=torch.contiguous_format)
        return ["tensor", name]
    if isinstance(value, tuple | list):
        return ["tuple", [_packed(item, arrays) for item in value]]
    if isinstance(value, Mapping):
        return ["dict", {key: _packed(item, arrays) for key, item in value.items()}]
    if isinstance(value, Domain):
        # A window's domain is the problem's, clipped along an axis.
        return ["Domain", encode(value.axes)]
    if isinstance(value, Model):
        structure, weights = value.state()
        return ["Model", [structure, _packed(weights, arrays)]]
    named = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    return [_RECORDS[type(value).__name__].__name__, _packed(named, arrays)]


@dataclass(frozen=True)
class _Reader:
    layout: Layout
    arrays: Mapping[str, torch.Tensor]

    def read(self, data: Any) -> Any:
        match data:
            case ["float", text]:
                return float(text)
            case ["array", tensor]:
                return self.read(tensor).numpy()
            case ["tensor", name]:
                return self.arrays[name].clone()
            case ["tuple", items]:
                return tuple(map(self.read, items))
            case ["dict", items]:
                return {key: self.read(item) for key, item in items.items()}
            case ["Domain", axes]:
                domain = self.layout.domain
                for axis in (axis for axis in decode(axes) if axis not in domain.axes):
                    domain = domain.clipped(axis.name, axis.low, axis.high)
                return domain
            case ["Model", [structure, weights]]:
                return Model.restore(self.layout, structure, self.read(weights))
            case [kind, named]:
                return _RECORDS[kind](**self.read(named))
        return data
