"""The spec that a run holds, set out again among the files that it names."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from pdec.errors import InputError


@dataclass(frozen=True)
class StoredSpec:
    """Compile `text` as if it stood at `path`."""

    path: Path
    text: str
    overrides: Mapping[str, str]


def stored_spec(run: Path, scratch: Path) -> StoredSpec:
    """Copies the files that the spec names into `scratch`."""
    try:
        index = json.loads((run / "inputs.json").read_bytes())
        spec, overrides = run / index["spec"], dict(index["overrides"])
        text = spec.read_bytes().decode()
        return StoredSpec(_laid_out(run, index["files"], scratch) / spec.name, text, overrides)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the spec stored in {run}: {error}") from error


def _laid_out(run: Path, copies: Mapping[str, str], scratch: Path) -> Path:
    """A folder from which each relative name, even one that climbs, leads to its copy."""
    relative = {name: copy for name, copy in copies.items() if not PurePath(name).anchor}
    depth = max((PurePath(name).parts.count("..") for name in relative), default=0)
    folder = scratch.joinpath(*["spec"] * depth)
    folder.mkdir(parents=True, exist_ok=True)
    for name, copy in relative.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(run / copy, folder / name)
    return folder
