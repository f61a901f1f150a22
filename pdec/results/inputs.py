"""The copies of a spec, and of the files that it names, that let a run stand alone."""

from __future__ import annotations

from pathlib import Path, PurePath

from pdec.errors import InputError
from pdec.results.documents import to_json
from pdec.runtime import ResidualModule


def snapshot(module: ResidualModule) -> dict[str, bytes]:
    """Contents by path in the run. `inputs.json` gives each copy by the spec's name for it."""
    layout = module.layout
    spec = f"spec/{layout.name}.pde"
    named = [*layout.files, *(data.path for data in layout.observations), layout.reference]
    copies = {
        name: _place(name, number) for number, name in enumerate(dict.fromkeys(named)) if name
    }
    index = {"spec": spec, "files": copies, "overrides": module.changed_constants()}
    return {
        **{copy: _read(module.folder / name) for name, copy in copies.items()},
        spec: module.source.encode(),
        "inputs.json": to_json(index),
    }


def _place(name: str, number: int) -> str:
    path = PurePath(name)
    if path.anchor or ".." in path.parts:
        return f"outside/{number}/{path.name}"
    return f"spec/{path.as_posix()}"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}, which the spec names: {error.strerror}") from error
