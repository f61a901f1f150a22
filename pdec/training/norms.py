"""How large an error is."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pdec.geometry.formula import Array

# A field that varies by less than this share of its size among its partners is constant.
_CONSTANT = 1e-4


def variations(values: Array, sizes: Sequence[float]) -> Array:
    """Each column's RMS about its mean, or for a constant field, its entry in `sizes`."""
    spread = values.std(axis=0)
    return np.where(spread > _CONSTANT * np.asarray(sizes), spread, sizes)


def relative_errors(error: Array, truth: Array, sizes: Sequence[float]) -> Array:
    """The RMS of each column of `error` `[n, fields]`, over the variation of that of `truth`."""
    return np.asarray(np.sqrt(np.mean(error**2, axis=0)) / variations(truth, sizes))
