"""A run's residual module, compiled again from the spec that the run holds."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdec.compiler import compile_spec
from pdec.results.stored import stored_spec
from pdec.runtime import ResidualModule
from pdec.runtime.loading import load_text


@contextmanager
def stored_module(run: Path) -> Iterator[ResidualModule]:
    """The files that the spec names can be read until the context ends."""
    with tempfile.TemporaryDirectory(prefix="pdec-") as scratch:
        spec = stored_spec(run, Path(scratch))
        yield load_text(compile_spec(spec.path, spec.overrides, spec.text).code, spec.path.parent)
