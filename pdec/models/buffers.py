"""Large arrays whose memory is used again once no tensor refers to it.

The allocator hands such memory back to the system after every block of points, and touching it
afresh costs as much as all the arithmetic on it.
"""

from __future__ import annotations

import math
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

_FEWEST, _MOST = 2**13, 2**22
_MOST_IDLE = 2**24
# In entries. BLAS may round differently at another alignment, and runs must repeat exactly.
_ALIGNMENT = 8

# Each of its operations is atomic, so threads share it with no lock.
_idle: deque[np.ndarray] = deque()


def empty(shape: Sequence[int], like: Tensor) -> Tensor:
    count = math.prod(shape)
    if not (_FEWEST <= count <= _MOST and like.is_cpu and like.dtype == torch.float64):
        return like.new_empty(shape)
    memory = _taken(count + _ALIGNMENT)
    start = -(memory.ctypes.data // memory.itemsize) % _ALIGNMENT
    lent = memory[start : start + count]
    # The tensor's storage holds `lent` for as long as any view of it lives.
    weakref.finalize(lent, _returned, memory).atexit = False
    return torch.from_numpy(lent).view(tuple(shape))


def _taken(count: int) -> np.ndarray:
    """The latest that fits, which is the likeliest to be in the cache."""
    passed = []
    try:
        while not count <= len(memory := _idle.pop()) <= 1.5 * count:
            passed.append(memory)
    except IndexError:
        memory = np.empty(count + count // 64)
    _idle.extend(reversed(passed))
    return memory


def _returned(memory: np.ndarray) -> None:
    _idle.append(memory)
    with suppress(IndexError):
        while sum(map(len, _idle.copy())) > _MOST_IDLE:
            _idle.popleft()
