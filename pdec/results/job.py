"""One training from end to end: the checks before it, and the measuring and saving after it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdec.results import folder
from pdec.results.destination import check_destination
from pdec.results.documents import Result, finite
from pdec.results.inputs import snapshot
from pdec.results.interrupts import interrupts_ignored
from pdec.results.known import Known, exact_unknowns, field_errors, read_known
from pdec.results.solution import Solution
from pdec.runtime import ResidualModule
from pdec.settings import Settings, parse, with_preset
from pdec.training.design import warnings
from pdec.training.outcome import Outcome, Progress
from pdec.training.trainer import choose_device, train


@dataclass(frozen=True)
class Job:
    """`inputs` are the spec and its files, as they were when the job was prepared."""

    module: ResidualModule
    settings: Settings
    known: Known
    inputs: dict[str, bytes]
    out: Path | None

    @property
    def warnings(self) -> list[str]:
        return warnings(self.module.layout, self.settings)

    def run(self, on_progress: Callable[[Progress], None] | None = None) -> Solution:
        outcome = train(self.module, self.settings, on_progress)
        with interrupts_ignored():
            layout, result = self.module.layout, self._result(outcome)
            solution = Solution(layout, outcome.model, result, self.settings, outcome.history)
            return solution if self.out is None else folder.save(solution, self.inputs, self.out)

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


def prepare(module: ResidualModule, flags: Mapping[str, object], out: Path | None) -> Job:
    """Find every fault that would otherwise show only after training. Writes nothing."""
    settings = _settings(module, flags)
    choose_device(settings.device)
    if out is not None:
        check_destination(out)
    return Job(module, settings, read_known(module), snapshot(module), out)


def _settings(module: ResidualModule, flags: Mapping[str, object]) -> Settings:
    given = {name: str(value) for name, value in flags.items() if value is not None}
    if flags.get("layers") in ((), []):
        given["layers"] = "none"
    chosen: dict[str, Any] = parse(dict(module.layout.settings) | given)
    return with_preset(chosen)
