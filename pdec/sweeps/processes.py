"""Running tasks in worker processes on this machine.

The standard library's pools do not serve: when a worker dies, one fails every pending task and
the other waits for ever.
"""

from __future__ import annotations

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from pdec.errors import InputError
from pdec.results.interrupts import handled, interrupts_ignored
from pdec.sweeps.metrics import Failure

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_SECONDS_TO_SAVE = 30


def execute(
    work: Callable[[Item], Answer], items: Sequence[Item], jobs: int
) -> Generator[tuple[int, Answer | Failure], None, None]:
    """Each item's index and answer, as they finish. Closing the generator ends the workers."""
    waiting = deque(enumerate(items))
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.index is not None for worker in workers):
            while len(workers) < min(jobs, len(items)) and waiting:
                workers.append(_Worker(work))
                workers[-1].give(*waiting.popleft())
            busy = {worker.pipe: worker for worker in workers if worker.index is not None}
            ready = wait(list(busy))
            for worker in (worker for pipe, worker in busy.items() if pipe in ready):
                finished = worker.take()
                if not worker.process.is_alive():
                    workers.remove(worker)
                    worker.pipe.close()
                elif waiting:
                    worker.give(*waiting.popleft())
                yield finished
    finally:
        with interrupts_ignored():
            _dismiss(workers)


class _Worker:
    """A process, and the index of the item that it is working on."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        # Forking is unsafe once torch has threads or a GPU.
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, far_end), daemon=True)
        self.index: int | None = None
        # The child inherits this, so Ctrl-C reaches the parent alone, even during imports.
        with handled(signal.SIG_IGN, signal.SIGINT):
            self.process.start()
        far_end.close()

    def give(self, index: int, item: object) -> None:
        self.index = index
        with suppress(OSError):  # `take` reports the death.
            self.pipe.send(item)

    def take(self) -> tuple[int, Any]:
        index, self.index = self.index, None
        assert index is not None
        try:
            return index, self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return index, Failure(_death(self.process.exitcode or 0))


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(attempt(work, pipe.recv()))


def attempt(work: Callable[[Any], Any], item: object) -> Any:
    try:
        return work(item)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _dismiss(workers: Sequence[_Worker]) -> None:
    """A worker that is saving a cell ignores SIGTERM, and ends when it finds its pipe closed."""
    for worker in workers:
        worker.pipe.close()
        worker.process.terminate()
    for worker in workers:
        worker.process.join(_SECONDS_TO_SAVE)
        worker.process.kill()
        worker.process.join()


def _death(code: int) -> str:
    if code >= 0:
        return f"its process ended with exit status {code}"
    hint = "; if memory ran out, use fewer --jobs" if code == -9 else ""
    return f"its process was ended by signal {-code}{hint}"
