"""One training from end to end: the checks before it, and the measuring and saving after it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from warnings import warn

from pdec.errors import InputError
from pdec.results import bookmarks, folder
from pdec.results.checkpoints import checkpoints
from pdec.results.destination import check_destination, is_run, locked
from pdec.results.documents import Result, finite
from pdec.results.inputs import snapshot
from pdec.results.interrupts import interrupts_ignored
from pdec.results.known import Known, exact_unknowns, field_errors, read_known
from pdec.results.resuming import stored_training
from pdec.results.solution import Solution
from pdec.runtime import ResidualModule
from pdec.settings import Settings, parse, with_preset
from pdec.training.design import warnings
from pdec.training.devices import choose_device
from pdec.training.outcome import Outcome, Progress
from pdec.training.run import Checkpoint
from pdec.training.trainer import train

_UNFINISHED = "This is a checkpoint of a training that has not ended. --resume goes on from it."


@dataclass(frozen=True)
class Job:
    """`inputs` are the spec and its files, as they were when the job was prepared.

    `origin` is where a resumed training goes on from. `lock` keeps other jobs out of `out`.
    `processes` are those of `torch.distributed` that share a network's rows.
    """

    module: ResidualModule
    settings: Settings
    known: Known
    inputs: dict[str, bytes]
    out: Path | None
    origin: Checkpoint | None = None
    notes: tuple[str, ...] = ()
    lock: ExitStack = field(default_factory=ExitStack)
    processes: int = 1

    @property
    def warnings(self) -> list[str]:
        return warnings(self.module.layout, self.settings)

    def run(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        on_warning: Callable[[str], None] = warn,
    ) -> Solution:
        trained = partial(train, self.module, self.settings, on_progress, processes=self.processes)
        if self.out is None:
            outcome = trained()
            with interrupts_ignored():
                return self._solution(outcome)
        writer = folder.Writer(self.out, self.inputs, begun=self.origin is not None)
        with self.lock, ExitStack() as ending:
            with checkpoints(partial(self._keep, writer), on_warning) as keeper:
                outcome = trained(on_checkpoint=keeper.take, origin=self.origin)
                ending.enter_context(interrupts_ignored())
            assert keeper.latest is not None
            return writer.save(self._solution(outcome), _state(keeper.latest))

    def _keep(self, writer: folder.Writer, now: Checkpoint) -> None:
        model, estimate = now.best.model, finite(now.best.estimate)
        unknowns = {name: {"value": value, "std": None} for name, value in model.unknowns.items()}
        result = Result(
            "interrupted", now.seconds, now.steps, estimate, unknowns=unknowns, advice=_UNFINISHED
        )
        solution = Solution(self.module.layout, model, result, self.settings, now.history)
        writer.checkpoint(solution, _state(now))

    def _solution(self, outcome: Outcome) -> Solution:
        layout, result = self.module.layout, self._result(outcome)
        return Solution(layout, outcome.model, result, self.settings, outcome.history)

    def _result(self, outcome: Outcome) -> Result:
        errors, l2_errors = field_errors(self.module, outcome.model, self.known)
        exact = exact_unknowns(self.module)
        unknowns = {
            name: found | ({"exact": exact[name]} if name in exact else {})
            for name, found in outcome.unknowns.items()
        }
        return Result(
            status=outcome.status,
            seconds=outcome.seconds,
            steps=outcome.steps,
            error_estimate=finite(outcome.error_estimate),
            errors=finite(errors),
            l2_errors=finite(l2_errors),
            unknowns=finite(unknowns),
            reports=finite(outcome.reports),
            advice=outcome.advice,
        )


def prepare(
    module: ResidualModule, flags: Mapping[str, object], out: Path | None, resume: bool = False
) -> Job:
    """Find every fault that would otherwise show only after training, and then lock `out`."""
    given = _given(flags)
    chosen: dict[str, Any] = parse(dict(module.layout.settings) | given)
    settings, known, inputs = with_preset(chosen), read_known(module), snapshot(module)
    if not (resume and out and is_run(out)):
        choose_device(settings.device)
    if out is None:
        if resume:
            raise InputError("resume needs `out`, the folder of the run")
        return Job(module, settings, known, inputs, None)
    check_destination(out, resume and is_run(out))
    with ExitStack() as lock:
        lock.callback(locked(out).release)
        origin = None
        if resume and is_run(out):
            settings, origin = stored_training(out, module.layout, inputs, parse(given))
            choose_device(settings.device)
        notes = (_beginning(out, settings, origin),) if resume else ()
        return Job(module, settings, known, inputs, out, origin, notes, lock.pop_all())


def _beginning(out: Path, settings: Settings, origin: Checkpoint | None) -> str:
    if origin is None:
        return f"there is nothing to resume in {out}, so training starts afresh"
    words = f"resuming {out} after {origin.steps} steps and {origin.seconds:.1f} s"
    spent = settings.steps is not None and origin.steps >= settings.steps
    return words + spent * "; --steps counts those too, so raise it to go further"


def _state(now: Checkpoint) -> dict[str, bytes]:
    return bookmarks.to_files({**now.bookmarks, "best": now.best})


def _given(flags: Mapping[str, object]) -> dict[str, str]:
    given = {name: str(value) for name, value in flags.items() if value is not None}
    if flags.get("layers") in ((), []):
        given["layers"] = "none"
    return given
