"""Compiling, training and loading from Python. Each imports only what it needs."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

if TYPE_CHECKING:
    from pdec.results.solution import Solution
    from pdec.runtime import ResidualModule
    from pdec.training.outcome import Progress


class Options(TypedDict, total=False):
    """The flags of `pdec train`. `None` keeps the spec's `train` line, or else the default."""

    tol: float | None
    time: float | None
    steps: int | None
    seed: int | None
    embedding: str | None
    kernel: str | None
    features: int | None
    polynomials: int | None
    layers: Sequence[int] | None
    activation: str | None
    optimizer: str | None
    points: int | None
    sampling: str | None
    preset: str | None
    device: str | None
    threads: int | None


@dataclass(frozen=True)
class Problem:
    """A compiled spec. `folder` holds the files that it names, and `notes` what was assumed."""

    name: str
    code: str = field(repr=False)
    folder: Path
    notes: tuple[str, ...] = ()

    @cached_property
    def module(self) -> ResidualModule:
        """The generated `torch.nn.Module`."""
        from pdec.runtime.loading import load_text

        return load_text(self.code, self.folder)


def compile(path: Path | str, constants: Mapping[str, float | str] | None = None) -> Problem:
    """Compile a spec in memory. `constants` overrides its `const`s, as `--set` does."""
    from pdec.compiler import compile_spec

    overrides = {name: str(value) for name, value in (constants or {}).items()}
    compiled = compile_spec(Path(path), overrides)
    for warning in compiled.problem.warnings:
        warnings.warn(warning, stacklevel=2)
    folder = Path(path).parent.resolve()
    return Problem(compiled.name, compiled.code, folder, compiled.problem.layout.notes)


def train(
    problem: Problem | ResidualModule | Path | str,
    *,
    out: Path | str | None = None,
    resume: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Unpack[Options],
) -> Solution:
    """Solve a problem, a generated module or a spec's path, and save the run if `out` is given.

    `settings` are named like the flags of `pdec train`, and override the spec's `train` line.
    With `resume`, the run in `out` goes on, and `settings` override its own.
    A run that ends short of its tolerance is returned too, with a warning.
    """
    from pdec.results.job import prepare

    if isinstance(problem, Path | str):
        problem = compile(problem)
    module = problem.module if isinstance(problem, Problem) else problem
    job = prepare(module, settings, None if out is None else Path(out), resume)
    if resume and job.origin is None:
        warnings.warn(job.notes[0], stacklevel=2)
    for note in (*job.known.notes, *job.warnings):
        warnings.warn(note, stacklevel=2)
    solution = job.run(on_progress)
    if not solution.succeeded:
        warnings.warn(solution.describe_shortfall(), stacklevel=2)
    elif solution.result.advice:
        warnings.warn(solution.result.advice, stacklevel=2)
    return solution


def load(run: Path | str) -> Solution:
    """Open a run folder. It is data: no code in it is run."""
    from pdec.results.folder import load as load_folder

    return load_folder(Path(run))
