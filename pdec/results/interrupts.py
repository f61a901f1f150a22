"""Keeping a second Ctrl-C from throwing away a model that is being saved."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

Handler = Callable[[int, FrameType | None], object] | signal.Handlers


def interrupts_ignored() -> AbstractContextManager[None]:
    return handled(signal.SIG_IGN, signal.SIGINT, signal.SIGTERM)


@contextmanager
def handled(handler: Handler, *signals: signal.Signals) -> Iterator[None]:
    """Give the signals to `handler` for a while. Other threads than the main one get none."""
    on_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in signals if on_main}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, signal.SIG_DFL if previous is None else previous)
