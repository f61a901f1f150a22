"""The spec that a run holds, set out again among the files that it names."""

from __future__ import annotations

import json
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
        return StoredSpec(
            laid_out(_copies(run, index["files"]), scratch) / spec.name, text, overrides
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the spec stored in {run}: {error}") from error


def laid_out(contents: Mapping[str, bytes], scratch: Path) -> Path:
    """A folder from which each relative name, even one that climbs, leads to its content.

    It is so deep that no name climbs out of `scratch`, and has a name that no spec uses.
    """
    climbs = max((PurePath(name).parts.count("..") for name in contents), default=0)
    folder = scratch.joinpath(*[scratch.name] * (climbs + 1))
    folder.mkdir(parents=True)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _copies(run: Path, places: Mapping[str, str]) -> dict[str, bytes]:
    """Of the files with relative names."""
    return {
        name: (run / at).read_bytes() for name, at in places.items() if not PurePath(name).anchor
    }
