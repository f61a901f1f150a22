"""The table and the plot of a folder of runs."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from problems import PROBLEMS
from trail import TARGET

NAMES = {
    "pdec": "pdec",
    "deepxde": "DeepXDE",
    "jinns": "jinns",
    "scimba": "ScimBa",
    "classical": "classical",
}
PINN_PEERS = ("deepxde", "jinns", "scimba")
RUN_HEADS = (
    "Problem", "Solver", "Seconds to 1e-4", "Else best error", "Process seconds", "Peak MB", "Note",
)  # fmt: skip
RATIO_HEADS = ("Problem", "Best PINN peer", "Error", "Its seconds", "pdec's seconds", "Ratio")


@dataclass(frozen=True)
class Run:
    solver: str
    problem: str
    budget: float
    process: float
    scoring: float
    megabytes: float
    trail: list[tuple[float, float]]
    settings: dict[str, object] = field(default_factory=dict)
    status: str = ""
    ended: float = 0.0
    absent: str = ""

    @property
    def level(self) -> float:
        """The target if the run reached it, or else its best error."""
        return max(TARGET, min(error for _, error in self.trail))

    def seconds_to(self, level: float) -> float | None:
        return next((seconds for seconds, error in self.trail if error <= level), None)


def read(folder: Path) -> list[Run]:
    paths = (folder / f"{problem}-{solver}.json" for problem in PROBLEMS for solver in NAMES)
    return [Run(**json.loads(path.read_text())) for path in paths if path.exists()]


def table(runs: Sequence[Run]) -> str:
    found = {(run.problem, run.solver): run for run in runs}
    rows = [
        (problem, name, *_cells(found.get((problem, solver))))
        for problem in _problems(runs)
        for solver, name in NAMES.items()
    ]
    ratios = [row for problem in _problems(runs) if (row := _ratio(problem, runs))]
    lines = (
        f"Relative L2 error, with {runs[0].budget:g} s for each run. Seconds count everything but",
        "imports and scoring. Process seconds count everything but scoring.",
        "",
        *_markdown(RUN_HEADS, rows),
        "",
        *_markdown(RATIO_HEADS, ratios),
    )
    return "\n".join(lines) + "\n"


def _cells(run: Run | None) -> tuple[str, ...]:
    if run is None or not run.trail:
        return (*"––––", "no result" if run is None else run.absent or "diverged")
    when = _figure(run.seconds_to(run.level))
    reached = (when, "–") if run.level == TARGET else ("–", f"{run.level:.1e} at {when} s")
    note = ""
    if run.status:
        note = f"{run.status} at {_figure(run.ended)} s, with error {run.trail[-1][1]:.1e}"
    elif run.solver == "classical":
        note = f"{run.settings['cells']} cells across; the process solves every resolution"
    return (*reached, _figure(run.process - run.scoring), f"{run.megabytes:.0f}", note)


def _ratio(problem: str, runs: Sequence[Run]) -> tuple[str, ...] | None:
    """The best peer is the first to the target, or else the one with the least error."""
    scored = {run.solver: run for run in runs if run.problem == problem and run.trail}
    peers = [scored[solver] for solver in PINN_PEERS if solver in scored]
    if not peers or "pdec" not in scored:
        return None
    best = min(peers, key=lambda run: (run.level, run.seconds_to(run.level)))
    theirs, ours = best.seconds_to(best.level), scored["pdec"].seconds_to(best.level)
    ending = ("not reached", "–") if ours is None else (_figure(ours), _figure(theirs / ours))
    return (problem, NAMES[best.solver], f"{best.level:.1e}", _figure(theirs), *ending)


def _figure(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _markdown(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for cells in (heads, ["---"] * len(heads), *rows):
        yield f"| {' | '.join(cells)} |"


def _problems(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(run.problem for run in runs))


def plot(runs: Sequence[Run], path: Path) -> None:
    """The best error so far; but for the classical solver, a dot for each resolution."""
    problems, handles = _problems(runs), {}
    figure = Figure(figsize=(max(3.6 * len(problems), 6), 4), layout="constrained")
    panels = figure.subplots(1, len(problems), sharex=True, sharey=True, squeeze=False)[0]
    for panel, problem in zip(panels, problems, strict=True):
        panel.set(title=problem, xscale="log", yscale="log", xlabel="seconds")
        panel.axhline(TARGET, color="gray", linestyle=":")
        for run in (run for run in runs if run.problem == problem and run.trail):
            seconds, errors = np.array(run.trail).T
            style = {"color": f"C{list(NAMES).index(run.solver)}", "marker": "o", "markersize": 4}
            if run.solver == "classical":
                style["linestyle"] = "none"
            else:
                errors = np.minimum.accumulate(errors)
                style |= {"drawstyle": "steps-post", "markevery": [-1]}
            (handles[NAMES[run.solver]],) = panel.plot(seconds, errors, **style)
    panels[0].set_ylabel("relative L2 error")
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=len(NAMES))
    figure.savefig(path, dpi=150)
