"""From cells to tasks that hold all that a worker needs, and the training of one task."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pdec.errors import InputError
from pdec.settings import parse
from pdec.sweeps.grid import Cell, Grid
from pdec.sweeps.metrics import Failure, Score, score
from pdec.sweeps.store import save_score

if TYPE_CHECKING:
    from pdec.compiler import Compiled

VERSION = version("pdec")


@dataclass(frozen=True)
class Task:
    """`files` are checksums by path from `folder`, and `sharers` the trainings that share cores.

    `settings` are the `flags` together with the spec's own.
    """

    code: str
    folder: Path
    files: dict[str, str]
    flags: dict[str, object]
    settings: dict[str, object]
    run: Path
    sharers: int = 1


@dataclass(frozen=True)
class Plan:
    """A task for each cell, or why there is none."""

    cells: tuple[Cell, ...]
    tasks: tuple[Task | Failure, ...]
    warnings: tuple[str, ...]


def plan(grid: Grid, out: Path) -> Plan:
    """Writes nothing. A spec that compiles in none of its cells is bad input."""
    cells = grid.cells()
    variants = {_variant(cell): cell for cell in cells}
    compiled = {variant: _compile(cell) for variant, cell in variants.items()}
    for spec in grid.specs:
        _check(grid, [made for (path, _), made in compiled.items() if path == spec])
    good = {variant: made for variant, made in compiled.items() if not isinstance(made, Failure)}
    files = {variant: _files(variant[0], made) for variant, made in good.items()}
    tasks = [
        made if isinstance(made, Failure) else _task(cell, made, files[_variant(cell)], out)
        for cell in cells
        for made in [compiled[_variant(cell)]]
    ]
    warnings = dict.fromkeys(w for made in good.values() for w in made.problem.warnings)
    return Plan(tuple(cells), tuple(tasks), tuple(warnings))


def perform(task: Task) -> Score:
    """Train, and save the run and its score before anyone hears of them."""
    from pdec.results.interrupts import interrupts_ignored
    from pdec.results.job import prepare
    from pdec.runtime.loading import load_text
    from pdec.training.workers import available_cores

    job = prepare(load_text(task.code, task.folder), task.flags, task.run)
    if job.settings.threads is None and task.sharers > 1:
        share = max(available_cores() // task.sharers, 1)
        job = replace(job, settings=replace(job.settings, threads=share))
    if job.settings.device == "auto" and task.sharers > 1:
        job = replace(job, settings=replace(job.settings, device="cpu"))
    check_unchanged(task)
    solution = job.run()
    with interrupts_ignored():
        if solution.result.status == "interrupted":
            raise InputError("its training was interrupted")
        check_unchanged(task)
        result = score(solution)
        save_score(task.run, result)
    return result


def check_unchanged(task: Task) -> None:
    for name, checksum in task.files.items():
        if _checksum(task.folder / name) != checksum:
            raise InputError(f"{task.folder / name} changed during the sweep")


def _variant(cell: Cell) -> tuple[Path, tuple[tuple[str, str], ...]]:
    return cell.spec, tuple(sorted(cell.constants.items()))


def _compile(cell: Cell) -> Compiled | Failure:
    from pdec.compiler import compile_spec

    try:
        # With a target beside the spec, the code holds no absolute path and survives a move.
        return compile_spec(cell.spec, dict(_variant(cell)[1]), target=cell.spec)
    except InputError as error:
        return Failure(str(error))


def _check(grid: Grid, variants: Sequence[Compiled | Failure]) -> None:
    good = [made for made in variants if not isinstance(made, Failure)]
    if not good:
        raise InputError(next(made.reason for made in variants if isinstance(made, Failure)))
    constants = {constant.name for constant in good[0].problem.constants}
    for name in (factor.label for factor in grid.factors if factor.is_setting):
        if name in constants:
            raise InputError(
                f"{name} is both a setting and a const of {good[0].name}; "
                f"use --vary train.{name}=… or --vary const.{name}=…"
            )


def _files(spec: Path, compiled: Compiled) -> dict[str, str]:
    layout, folder = compiled.problem.layout, spec.parent.resolve()
    names = [*layout.files, *(data.path for data in layout.observations), layout.reference]
    return {name: _checksum(folder / name) for name in names if name}


def _task(cell: Cell, compiled: Compiled, files: dict[str, str], out: Path) -> Task:
    """The run's name is a checksum of all that decides its result."""
    chosen = {"seed": 0} | parse(dict(compiled.problem.layout.settings)) | cell.flags
    identity = json.dumps([VERSION, compiled.code, list(files.values()), chosen], sort_keys=True)
    name = f"{compiled.name[:40]}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    run = out.resolve() / "cells" / name
    return Task(compiled.code, cell.spec.parent.resolve(), files, cell.flags, chosen, run)


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}, which the spec names: {error.strerror}") from error
