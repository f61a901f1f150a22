"""What generated code needs beyond torch's own functions, for tensors and floats alike."""

from __future__ import annotations

import torch

Value = torch.Tensor | float


def tensor(value: Value) -> torch.Tensor:
    """A float becomes a double with no dimension, which mixes with any dtype and device."""
    return value if isinstance(value, torch.Tensor) else torch.tensor(value, dtype=torch.float64)


def where(condition: torch.Tensor, chosen: Value, otherwise: Value) -> torch.Tensor:
    """`torch.where`, which by itself rounds two floats to single precision."""
    parts = [condition, tensor(chosen), tensor(otherwise)]
    device = max(parts, key=lambda part: part.device.type != "cpu").device
    condition, chosen, otherwise = (part.to(device) for part in parts)
    return torch.where(condition, chosen, otherwise)


def live(condition: torch.Tensor, value: Value) -> torch.Tensor:
    """The value, passing gradients back only where the condition holds.

    A branch reads its inputs through this, so that a NaN where it is not taken does no harm.
    """
    value = tensor(value)
    return where(condition, value, value.detach()) if value.requires_grad else value


def sech(value: Value) -> torch.Tensor:
    """2 e^-|x| / (1 + e^-2|x|): far out, the gradient of 1/cosh(x) is zero times infinity."""
    x = tensor(value)
    decay = torch.exp(torch.where(x < 0, x, -x))  # Unlike `abs`, this keeps the curvature at 0.
    return 2 * decay / (1 + decay**2)
