"""Running the cells of a plan that are not yet on disk."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pdec.sweeps.grid import Cell
from pdec.sweeps.metrics import Failure, Score
from pdec.sweeps.processes import execute
from pdec.sweeps.store import load_score
from pdec.sweeps.tasks import Plan, Task, perform

# Gives each task's index and outcome as it finishes, and ends the others when it is closed.
Runner = Callable[[Sequence[Task]], Generator[tuple[int, Score | Failure], None, None]]


@dataclass(frozen=True)
class Entry:
    """`outcome` is `None` for a cell that has not run."""

    cell: Cell
    run: Path | None
    outcome: Score | Failure | None


def survey(plan: Plan) -> list[Entry]:
    """The plan's cells as they stand on disk."""
    return [
        Entry(cell, task.run, load_score(task.run))
        if isinstance(task, Task)
        else Entry(cell, None, task)
        for cell, task in zip(plan.cells, plan.tasks, strict=True)
    ]


@contextmanager
def runner(plan: Plan, jobs: int | None, address: str | None) -> Iterator[Runner]:
    """Processes on this machine, or else the Ray cluster at `address`."""
    if address is None:
        # From all the cells, so that those of a resumed sweep get the cores that the others had.
        sharers = min(jobs or 1, len(plan.cells))
        yield lambda tasks: execute(perform, [replace(t, sharers=sharers) for t in tasks], sharers)
        return

    from pdec.sweeps import cluster

    with cluster.joined(address, [task for task in plan.tasks if isinstance(task, Task)]):
        yield partial(cluster.execute, jobs=jobs)


def complete(plan: Plan, run: Runner, on_entry: Callable[[Entry], None]) -> list[Entry]:
    """After Ctrl-C, returns with the cells that did not finish left open."""
    pending = {
        task.run: (entry, task)
        for entry, task in zip(survey(plan), plan.tasks, strict=True)
        if isinstance(task, Task) and entry.outcome is None
    }
    queue = list(pending.values())
    outcomes: dict[Path | None, Score | Failure] = {}
    try:
        with closing(run([task for _, task in queue])) as finished:
            for index, outcome in finished:
                outcomes[queue[index][0].run] = outcome
                on_entry(replace(queue[index][0], outcome=outcome))
    except KeyboardInterrupt:
        pass
    return [replace(e, outcome=e.outcome or outcomes.get(e.run)) for e in survey(plan)]
