"""A run's residual module, compiled again from the spec that the run holds."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath

from pdec.compiler import compile_spec
from pdec.errors import InputError
from pdec.runtime import ResidualModule
from pdec.runtime.loading import load_text


@contextmanager
def stored_module(run: Path) -> Iterator[ResidualModule]:
    """The files that the spec names can be read until the context ends."""
    with tempfile.TemporaryDirectory(prefix="pdec-") as scratch:
        try:
            index = json.loads((run / "inputs.json").read_bytes())
            spec, overrides = run / index["spec"], dict(index["overrides"])
            text = spec.read_bytes().decode()
            folder = _laid_out(run, index["files"], Path(scratch))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"cannot read the spec stored in {run}: {error}") from error
        yield load_text(compile_spec(folder / spec.name, overrides, text).code, folder)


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
