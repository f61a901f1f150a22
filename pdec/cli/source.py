"""From `pdec train`'s argument to a residual module, compiling only when that is needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pdec.cli.compile import GENERATED, compile_aloud
from pdec.cli.recent import remember
from pdec.codegen.stamp import is_stale, module_path, read_stamp
from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.compiler import Compiled
    from pdec.runtime import ResidualModule


@dataclass(frozen=True)
class Source:
    """`compiled` is code that was just made from `spec`, and `file` where a module is or goes."""

    file: Path | None
    compiled: Compiled | None = None
    spec: Path = Path()

    def load(self) -> ResidualModule:
        from pdec.runtime.loading import load_file, load_text

        if self.compiled:
            return load_text(self.compiled.code, self.spec.parent)
        assert self.file
        return load_file(self.file)

    def write(self) -> None:
        """Bring the file up to date, once nothing else is wrong with the command."""
        if self.compiled and self.file:
            from pdec.compiler import write

            named = replace(self.compiled, name=self.file.stem)
            typer.echo(f"wrote {write(named, self.file.parent)}", err=True)
            remember([self.file])


def find_source(problem: Path, overrides: Mapping[str, str]) -> Source:
    """With `overrides`, the code serves one run and goes in no file."""
    if problem.suffix == ".py":
        return _from_module(problem, overrides)
    if overrides:
        return _compiled(problem, overrides, None)
    file = module_path(problem, GENERATED)
    return _compiled(problem, {}, file) if is_stale(file, problem, {}) else Source(file)


def _from_module(file: Path, overrides: Mapping[str, str]) -> Source:
    stamp = read_stamp(file)
    if stamp is None:
        if overrides:
            raise InputError(f"--set needs a spec or a generated module, and {file} is neither")
        return Source(file)
    if not overrides and not is_stale(file):
        return Source(file)
    spec = stamp.spec_path(file)
    text = None if spec.is_file() else stamp.source
    return _compiled(
        spec, {**dict(stamp.overrides), **overrides}, None if overrides else file, text
    )


def _compiled(
    spec: Path, overrides: Mapping[str, str], file: Path | None, text: str | None = None
) -> Source:
    return Source(file, compile_aloud(spec, overrides, file, text), spec)
