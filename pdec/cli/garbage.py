"""Sparing the garbage collector the large libraries, which it would search again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """For work of which nearly all lives to the end. It is not searched at the exit either."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
