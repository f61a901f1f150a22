"""Saving a run while it trains."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pdec.errors import InputError
from pdec.training.run import Checkpoint

SECONDS = 3.0


@dataclass
class Keeper:
    latest: Checkpoint | None = None

    def take(self, checkpoint: Checkpoint) -> None:
        self.latest = checkpoint


@contextmanager
def checkpoints(
    save: Callable[[Checkpoint], None], warn: Callable[[str], None]
) -> Iterator[Keeper]:
    """Saves the keeper's latest checkpoint every few seconds.

    A thread does it, so that finished work does not wait for the end of a long step.
    """
    keeper, ended = Keeper(), threading.Event()

    def watch() -> None:
        saved, failing = None, False
        while not ended.wait(SECONDS):
            if (now := keeper.latest) is None or now is saved:
                continue
            try:
                save(now)
                saved, failing = now, False
            except InputError as error:
                if not failing:
                    warn(f"{error}; training goes on, and saving is tried again")
                failing = True

    thread = threading.Thread(target=watch, name="pdec-checkpoints", daemon=True)
    thread.start()
    try:
        yield keeper
    finally:
        ended.set()
        thread.join()
