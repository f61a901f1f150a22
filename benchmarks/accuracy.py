"""Train specs with known answers, and hold the error estimate against the true error.

    python benchmarks/accuracy.py specs/*.pde --time 120 --floor 1e-9 --floor dam_break=1e-3

The true error is the worst of any field or unknown, as the estimate is. A tolerance is falsely met
if some model along the run had an estimate below it and a true error above three times it.
"""

from __future__ import annotations

import argparse
import json
import math
import pickle
import resource
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from pdec.models.model import Model
    from pdec.results.job import Job
    from pdec.training.run import Candidate

TOLERANCES = (1e-2, 1e-4, 1e-6)
LENIENCE = 3.0
SHARP = 10.0
ROUGH = 2e-2
HEADS = (
    "Spec", "Status", "Seconds", "Peak MB", "Estimate", "Error", "L2 error", "Worst unknown",
    "Falsely met",
)  # fmt: skip


@dataclass(frozen=True)
class Score:
    """One model's errors: its worst field's, its fields' mean L2, and its worst unknown's."""

    seconds: float
    estimate: float
    error: float | None = None
    l2: float | None = None
    unknown: float | None = None

    @property
    def truth(self) -> float | None:
        return max((e for e in (self.error, self.unknown) if e is not None), default=None)


@dataclass(frozen=True)
class Trial:
    """One run. Errors below `floor` cannot be told from those of the known answer."""

    spec: str
    seed: int
    floor: float
    status: str
    final: Score
    megabytes: float = math.nan
    steps: int = 0
    advice: str = ""
    trail: list[Score] = field(default_factory=list)

    @property
    def falsely_met(self) -> set[float]:
        return {
            tol
            for tol in TOLERANCES
            for score in (*self.trail, self.final)
            if score.estimate <= tol and (score.truth or 0.0) > max(LENIENCE * tol, self.floor)
        }

    @property
    def sharp(self) -> bool | None:
        """Whether the last estimate is near the truth; `None` if both are below the floor."""
        if self.final.truth is None:
            return None
        low, high = sorted((self.final.estimate, self.final.truth))
        return None if high <= self.floor else high <= SHARP * max(low, self.floor) < math.inf


def measure(spec: Path, floor: float, flags: Mapping[str, object]) -> Trial:
    """Models wait on disk and are scored after training, to spare its clock and its memory."""
    import pdec
    from pdec.results.job import prepare
    from pdec.training.trainer import train

    job = prepare(pdec.compile(spec).module, flags, None)
    with TemporaryFile() as log:
        started = time.monotonic()

        def keep(candidate: Candidate) -> None:
            if math.isfinite(candidate.estimate):
                seconds = time.monotonic() - started
                pickle.dump((seconds, candidate.estimate, candidate.model.state()), log)

        outcome = train(job.module, job.settings, on_candidate=keep)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        trail = list(_replayed(job, log))
    final = _score(job, outcome.model, outcome.seconds, outcome.error_estimate)
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    facts = (outcome.status, final, megabytes, outcome.steps, outcome.advice, trail)
    return Trial(spec.stem, job.settings.seed, floor, *facts)


def _replayed(job: Job, log: IO[bytes]) -> Iterator[Score]:
    from pdec.models.model import Model

    end = log.tell()
    log.seek(0)
    while log.tell() < end:
        seconds, estimate, state = pickle.load(log)
        yield _score(job, Model.restore(job.module.layout, *state), seconds, estimate)


def _score(job: Job, model: Model, seconds: float, estimate: float) -> Score:
    from pdec.results.known import exact_unknowns, field_errors

    errors, l2 = field_errors(job.module, model, job.known)
    exact = exact_unknowns(job.module).items()
    misses = [abs(model.unknowns[name] - true) / (abs(true) or 1.0) for name, true in exact]
    # A field that is zero throughout has no plain relative error.
    plain = [own for name, own in l2.items() if math.isfinite(own) or math.isnan(errors[name])]
    mean = fmean(plain) if plain else None
    return Score(seconds, estimate, _worst(list(errors.values())), mean, _worst(misses))


def _worst(errors: Sequence[float]) -> float | None:
    return max((math.inf if math.isnan(error) else error for error in errors), default=None)


def isolated(spec: Path, floor: float, seed: int, flags: Mapping[str, object]) -> Trial:
    """In a fresh process, so that the peak memory is its own and a crash costs one row."""
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(measure, spec, floor, {**flags, "seed": seed}).result()
    except Exception as error:
        print(f"{spec}: {error!r}", file=sys.stderr)
        final = Score(math.nan, math.inf, math.inf, math.inf)
        return Trial(spec.stem, seed, floor, "crashed", final, advice=repr(error))


def row(trials: Sequence[Trial]) -> str:
    """Medians over the seeds; but the most memory, and a tolerance that any falsely met."""

    def middle(name: str, style: str = ".1e") -> str:
        values = [v for trial in trials if (v := getattr(trial.final, name)) is not None]
        return format(median(values), style) if values else "–"

    false = sorted({tol for trial in trials for tol in trial.falsely_met}, reverse=True)
    judged = trials[0].final.truth is not None and trials[0].floor < math.inf
    return _line(
        trials[0].spec,
        ", ".join(sorted({trial.status for trial in trials})),
        middle("seconds", ".1f"),
        f"{max(trial.megabytes for trial in trials):.0f}",
        *map(middle, ("estimate", "error", "l2", "unknown")),
        ", ".join(f"{tol:.0e}" for tol in false) or ("no" if judged else "–"),
    )


def totals(trials: Sequence[Trial]) -> Iterator[str]:
    known = [trial for trial in trials if trial.final.truth is not None]
    judged = [trial for trial in known if trial.floor < math.inf]
    rated = [trial for trial in judged if trial.sharp is not None]
    for claim, among, holds in (
        ("Converged", trials, lambda trial: trial.status == "converged"),
        (f"True error within {ROUGH:g}", known, lambda trial: trial.final.truth <= ROUGH),
        ("No tolerance falsely met", judged, lambda trial: not trial.falsely_met),
        (f"Last estimate within a factor of {SHARP:g}", rated, lambda trial: trial.sharp),
    ):
        misses = [trial.spec for trial in among if not holds(trial)]
        names = f" (not {', '.join(sorted(set(misses)))})" if misses else ""
        yield f"- {claim}: {len(among) - len(misses)} of {len(among)} runs{names}."


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _floor(text: str) -> tuple[str, float]:
    pattern, _, value = text.rpartition("=")
    return pattern or "*", float(value)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("specs", nargs="+", type=Path, metavar="SPEC")
    parser.add_argument("--tol", type=float)
    parser.add_argument("--time", type=float, help="seconds for each run")
    parser.add_argument("--seeds", type=int, default=1, help="runs of each spec")
    parser.add_argument("--threads", type=int, help="for each run")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    parser.add_argument(
        "--floor", type=_floor, action="append", default=[], metavar="[GLOB=]ERROR",
        help="the known answer's own error; the last match counts, and inf leaves a spec unjudged",
    )  # fmt: skip
    parser.add_argument("--out", type=Path, metavar="FILE.json", help="every run, with its trail")
    return parser.parse_args()


def main() -> None:
    asked = _arguments()
    flags = {"tol": asked.tol, "time": asked.time, "threads": asked.threads}
    floors = {spec: 0.0 for spec in asked.specs}
    for pattern, floor in asked.floor:
        floors |= {spec: floor for spec in floors if Path(spec.stem).match(pattern)}
    print(_line(*HEADS), _line(*["---"] * len(HEADS)), sep="\n", flush=True)
    trials: dict[Path, list[Trial]] = {spec: [] for spec in floors}
    pool = ThreadPoolExecutor(asked.jobs)
    runs = {
        pool.submit(isolated, spec, floor, seed, flags): spec
        for spec, floor in floors.items()
        for seed in range(asked.seeds)
    }
    try:
        for run in as_completed(runs):
            (own := trials[runs[run]]).append(run.result())
            if len(own) == asked.seeds:
                print(row(own), flush=True)
            if asked.out:
                ended = [asdict(trial) for group in trials.values() for trial in group]
                asked.out.write_text(json.dumps(ended, indent=1) + "\n")
    finally:
        pool.shutdown(cancel_futures=True)
    print("", *totals([trial for group in trials.values() for trial in group]), sep="\n")


if __name__ == "__main__":
    main()
