"""The solid that an STL file encloses.

The record names its triangles by their checksum, so that generated code stays short. They are
looked up among those already read, then in the folders of the residual modules in use.
"""

from __future__ import annotations

import base64
import hashlib
import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pdec.errors import InputError
from pdec.geometry.formula import Array, Mask
from pdec.geometry.shell import Shell
from pdec.geometry.stl import read_stl

_SHELLS: dict[str, Shell] = {}
_FOLDERS: list[Path] = []


@dataclass(frozen=True)
class Mesh:
    """`file` is relative to the spec. In a stored record, `packed` holds the triangles."""

    file: str
    digest: str
    packed: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.packed and _remember(_unpacked(self.packed)) != self.digest:
            raise ValueError(f"the triangles of {self.file} do not match their checksum")

    @cached_property
    def shell(self) -> Shell:
        for folder in reversed(_FOLDERS):
            if self.digest not in _SHELLS and (folder / self.file).is_file():
                read_mesh(folder, self.file)
        if self.digest not in _SHELLS:
            raise InputError(f"{self.file} is missing, or has changed since the spec was compiled")
        return _SHELLS[self.digest]

    @property
    def bounds(self) -> tuple[Array, Array]:
        return self.shell.bounds

    def inside(self, points: Array) -> Mask:
        return self.shell.inside(points)

    def near(self, points: Array, slack: float) -> Mask:
        return self.shell.nearest(points, slack) >= 0

    def crossings(self, origins: Array, spans: Array) -> Array:
        return self.shell.crossings(origins, spans)

    def standalone(self) -> Mesh:
        """An equal record that needs no file."""
        return replace(self, packed=base64.b64encode(_as_bytes(self.shell)).decode())


def read_mesh(folder: Path, file: str) -> Mesh:
    return Mesh(file, _remember(read_stl(folder / file)))


def look_in(folder: Path) -> None:
    """Meshes whose triangles are not yet known are sought in this folder first."""
    _FOLDERS[:] = [*(other for other in _FOLDERS if other != folder), folder]


def _remember(shell: Shell) -> str:
    content = shell.vertices.astype("<f8").tobytes() + shell.faces.astype("<i4").tobytes()
    digest = hashlib.sha256(content).hexdigest()[:16]
    _SHELLS.setdefault(digest, shell)
    return digest


def _as_bytes(shell: Shell) -> bytes:
    stream = io.BytesIO()
    np.save(stream, shell.vertices)
    np.save(stream, shell.faces.astype(np.int32))
    return stream.getvalue()


def _unpacked(text: str) -> Shell:
    stream = io.BytesIO(base64.b64decode(text))
    try:
        return Shell(np.load(stream), np.load(stream).astype(np.intp))
    except (EOFError, IndexError) as error:
        raise ValueError("a mesh's triangles cannot be read") from error
