"""What a generated file was made from. Reading that runs no code and needs no heavy library."""

from __future__ import annotations

import ast
import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

from pdec.errors import InputError
from pdec.tables import read_table, read_text

# Raise this when a spec compiles to different code, so that users' generated files go stale.
FORMAT = 4
HEADER = "# Written by `pdec compile`. Change the spec, not this file."
# Marks the digest of a table whose header is compiled in, and whose values are not.
COLUMNS = "columns:"

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Stamp:
    """Each field is a literal in the generated file: a global, or an attribute of its class.

    `spec` is the path from the generated file's folder, `source` the spec's text, `overrides` the
    `--set` values, and `digests` the checksums of the files whose contents are compiled in.
    """

    format: int
    spec: str
    source: str
    overrides: Pairs = ()
    digests: Pairs = ()

    def spec_path(self, module: Path | str) -> Path:
        return Path(os.path.normpath(Path(module).resolve().parent / self.spec))


def module_path(spec: Path | str, folder: Path | str) -> Path:
    """The file in `folder` that a spec compiles to."""
    return Path(folder) / f"{Path(spec).stem}.py"


def stamp_for(
    spec: Path,
    source: str,
    overrides: Pairs,
    files: Iterable[str],
    target: Path | None,
    tables: Iterable[str] = (),
) -> Stamp:
    path = _located(spec)
    if target is not None:
        with suppress(ValueError):  # No relative path leads to another drive.
            path = Path(os.path.relpath(path, _located(target).parent))
    return Stamp(FORMAT, path.as_posix(), source, overrides, _digests(spec.parent, files, tables))


def is_generated(module: Path) -> bool:
    with module.open("rb") as stream:
        return stream.read(len(HEADER)) == HEADER.encode()


def read_stamp(module: Path | str) -> Stamp | None:
    """The file's stamp, or `None` if it is missing, damaged or no generated module."""
    names = {field.name for field in fields(Stamp)}
    try:
        tree = ast.parse(Path(module).read_bytes())
        scopes = [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]
        values = {
            target.id.lower(): ast.literal_eval(statement.value)
            for scope in scopes
            for statement in scope
            if isinstance(statement, ast.Assign)
            for target in statement.targets
            if isinstance(target, ast.Name) and target.id.lower() in names
        }
        return Stamp(**values)
    except (OSError, SyntaxError, ValueError, TypeError):
        return None


def is_stale(
    module: Path | str, spec: Path | str | None = None, overrides: Mapping[str, str] | None = None
) -> bool:
    """Whether the module must be compiled again, or for the first time.

    `spec` and `overrides` are what the caller wants it to be made from; without them, what it
    was made from. A module whose own spec is gone stands alone, and is not stale for that.
    """
    stamp = read_stamp(module)
    if stamp is None or stamp.format != FORMAT:
        return True
    if overrides is not None and dict(overrides) != dict(stamp.overrides):
        return True
    path = stamp.spec_path(module)
    if spec is not None and _located(Path(spec)) != path:
        return True
    if not path.is_file():
        return spec is not None
    files = [name for name, digest in stamp.digests if not digest.startswith(COLUMNS)]
    tables = [name for name, digest in stamp.digests if digest.startswith(COLUMNS)]
    digests = _digests(path.parent, files, tables)
    return read_text(path) != stamp.source or digests != stamp.digests


def _located(path: Path) -> Path:
    # A linked spec keeps its own name, and finds its files beside the link.
    return path.parent.resolve() / path.name


def _digests(folder: Path, files: Iterable[str], tables: Iterable[str]) -> Pairs:
    return (
        *((name, _digest(folder / name)) for name in files),
        *((name, COLUMNS + _header_digest(folder / name)) for name in tables),
    )


def _header_digest(path: Path) -> str:
    try:
        return hashlib.sha256(repr(read_table(path).names).encode()).hexdigest()[:16]
    except InputError:
        return "unreadable"


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return "unreadable"
