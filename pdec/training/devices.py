"""Where a network is trained."""

from __future__ import annotations

import torch

from pdec.errors import InputError
from pdec.training.budget import gpu_bytes

# A step is a few thousand small operations, and a GPU takes some ten microseconds to start each.
# From this size on, the matrix products take a CPU several times as long as that.
_LEAST_FOR_GPU = 1800


def choose_device(name: str, weights: int = 0) -> torch.device:
    """`auto` takes a GPU, if there is one with room, for a network of so many weights."""
    if name == "auto":
        pays = weights >= _LEAST_FOR_GPU and torch.cuda.is_available()
        name = "cuda" if pays and torch.cuda.mem_get_info()[0] > gpu_bytes(weights) else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"torch finds no device '{name}' on this machine; use --device cpu")
    return device
