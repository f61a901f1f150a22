"""How large an error is."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pdec.geometry.formula import Array

# Shares of a field's size among its partners: below the first, its variation is rounding; below
# the second, it may be the noise of a fit.
_ROUNDING, _FAINT = 1e-9, 1e-3


def variations(values: Array, sizes: Sequence[float], noise: Array | float = 0.0) -> Array:
    """Each column's RMS about its mean, or for a constant field, its entry in `sizes`."""
    spread, size = values.std(axis=0), np.asarray(sizes)
    least = np.clip(3 * noise, _ROUNDING * size, _FAINT * size)
    return np.where(spread > least, spread, size)


def relative_errors(error: Array, truth: Array, sizes: Sequence[float]) -> Array:
    """The RMS of each column of `error` `[n, fields]`, over the variation of that of `truth`."""
    return np.asarray(np.sqrt(np.mean(error**2, axis=0)) / variations(truth, sizes))
