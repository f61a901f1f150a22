"""Threads for the large matrix products.

The libraries' own thread pools spin at a barrier after every small operation, which makes a step
many times slower once another process wants a core. So they are held to one thread, the caller
does the small operations, and the workers take whole products, during which Python's lock is free.
"""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
import torch
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_BY_DEFAULT = 8
# The quota and its period, under the second version of cgroups and under the first.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


@dataclass(frozen=True)
class Workers:
    count: int = 1
    pool: ThreadPoolExecutor | None = None

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Only a few items are drawn ahead, which bounds the memory."""
        if self.pool is None:
            yield from map(job, items)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self.pool.submit(job, item))
            if len(pending) > self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def hired(count: int | None) -> Iterator[Workers]:
    # `torchrun` says how many processes it has started on this machine.
    sharers = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    count = count or min(max(available_cores() // sharers, 1), _MOST_BY_DEFAULT)
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(count) as pool:
            yield Workers(count, pool if count > 1 else None)
    finally:
        torch.set_num_threads(before)


def available_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use, within a container's limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            cores = min(cores or 1, math.ceil(quota / period)) if quota > 0 else cores
    return cores or 1
