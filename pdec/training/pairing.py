"""How strongly each residual depends on each field, and which equation is each field's own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from pdec.training.goals import Block
from pdec.training.partials import Partials
from pdec.training.scales import Scales


def states_of(scales: Scales, blocks: Sequence[Block]) -> list[tuple[Partials, Partials]]:
    """Each block with the fields at rest, and in motion."""
    return [(scales.slopes(b.placed, 0.0), scales.slopes(b.placed, 0.7)) for b in blocks]


def slope_table(scales: Scales, states: Sequence[tuple[Partials, Partials]]) -> np.ndarray:
    """`[outputs, fields]`: the larger slope of the two states, at the median point."""
    tables = []
    for state in states:
        rest, moving = (scales.sensitivities(found) for found in state)
        none = torch.zeros_like(state[0].values)
        columns = [rest.get(name, none).maximum(moving.get(name, none)) for name in scales.sizes]
        tables.append(torch.stack(columns, 1).median(-1).values)
    return torch.cat(tables).numpy()


def matching(slopes: np.ndarray) -> list[tuple[int, int]]:
    """Each field's own equation: the pairing with the largest product, which no units change."""
    if slopes.shape[1] == 1 or not len(slopes):
        return [(int(row), 0) for row in np.flatnonzero(slopes[:, 0])]
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.log(np.maximum(slopes, 1e-300)), maximize=True)
    return [(row, column) for row, column in zip(rows, columns, strict=True) if slopes[row, column]]
