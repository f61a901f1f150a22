"""Turning generated code into a residual module."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pdec.errors import InputError
from pdec.geometry.meshes import look_in
from pdec.runtime.module import ResidualModule


def load_file(path: Path | str) -> ResidualModule:
    """Run a generated file. The module finds its spec's files from where that file is."""
    path = Path(path)
    try:
        code = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return _instantiate(code, str(path))


def load_text(code: str, folder: Path | str = ".") -> ResidualModule:
    """Run generated code that is in no file. `folder` holds the files that its spec names."""
    module = _instantiate(code, "<generated>")
    module.folder = Path(folder).resolve()
    look_in(module.folder)
    return module


def _instantiate(code: str | bytes, origin: str) -> ResidualModule:
    # Not through `import`: its bytecode cache misses a rewrite of equal size within one second.
    namespace: dict[str, Any] = {"__name__": "pdec_generated"}
    advice = "write it again with `pdec compile`"
    try:
        exec(compile(code, origin, "exec", dont_inherit=True), namespace)
    except Exception as error:
        raise InputError(f"cannot load {origin}: {error}; {advice}") from error
    classes = [
        value
        for value in namespace.values()
        if isinstance(value, type) and issubclass(value, ResidualModule) and "layout" in vars(value)
    ]
    if len(classes) != 1:
        raise InputError(f"{origin} does not define one residual module; {advice}")
    return classes[0]()
