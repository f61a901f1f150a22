"""The compiler's stages: spec text, symbolic problem, module text, file."""

from __future__ import annotations

import os
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from pdec.codegen.module import print_module
from pdec.codegen.stamp import is_generated, module_path, stamp_for
from pdec.errors import InputError
from pdec.symbolic.analysis import analyse
from pdec.symbolic.problem import Problem


@dataclass(frozen=True)
class Compiled:
    name: str
    code: str
    problem: Problem


def compile_spec(
    path: Path | str,
    overrides: Mapping[str, str] = MappingProxyType({}),
    text: str | None = None,
    target: Path | None = None,
) -> Compiled:
    """Compile the spec at `path`, or `text` as if it stood there. Nothing is written.

    `target` is the file that the code is meant for. With it, the code names its spec by a
    relative path, so that the two can be moved together.
    """
    path = Path(path)
    problem = analyse(path, overrides, text, vetted=True)
    tables = [table.path for table in problem.layout.observations]
    stamp = stamp_for(path, problem.text, problem.overrides, _compiled_in(problem), target, tables)
    return Compiled(path.stem, print_module(problem, stamp), problem)


def write(compiled: Compiled, folder: Path | str) -> Path:
    """Write `folder/NAME.py` whole or not at all, and never over a file that is not ours."""
    target = module_path(f"{compiled.name}.pde", folder)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    check_target(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(compiled.code.encode())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return target


def check_target(target: Path) -> None:
    """Refuse a place that holds anything but a generated module."""
    try:
        if target.exists() and not is_generated(target):
            raise InputError(
                f"{target} was not written by pdec; move it, or compile to another folder with -o"
            )
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error


def _compiled_in(problem: Problem) -> list[str]:
    """The files whose contents shape the code, as opposed to those that training reads."""
    layout = problem.layout
    read_later = {layout.reference, *(table.path for table in layout.observations)}
    return [name for name in layout.files if name not in read_later]
