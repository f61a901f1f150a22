"""Exit codes."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    STALE = 1
    BAD_INPUT = 2
    SHORT = 3
    INTERRUPTED = 130
