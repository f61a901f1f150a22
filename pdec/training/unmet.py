"""Narrow features of the formulas that a model's points may all have missed."""

from __future__ import annotations

import math
from itertools import pairwise

from pdec.layout import Layout
from pdec.models.model import Model
from pdec.models.spline import Spline
from pdec.runtime import ResidualModule
from pdec.training.crossings import overrun

# A slab, or a spot, with less than this share of the box holds hardly any of a network's points.
_CLOSE, _SMALL = 2e-3, 3e-4
_SAFETY = 10.0
_REMEDY = "so do not trust this result. Widen it, keeping its integral."


def unmet_spikes(module: ResidualModule, model: Model) -> tuple[float, str]:
    """The error that they may cause, and a warning."""
    return max(_elusive(model.layout), _between_points(model), _too_narrow(*overrun(module, model)))


def _elusive(layout: Layout) -> tuple[float, str]:
    return max((_too_narrow(share, source) for source, share in layout.elusive), default=(0.0, ""))


def _too_narrow(share: float, source: str) -> tuple[float, str]:
    words = f"`{source}` has a feature too narrow for the points to follow, {_REMEDY}"
    return min(_SAFETY * share, 1.0), words


def _between_points(model: Model) -> tuple[float, str]:
    """On up to two axes, splines check a network."""
    layout = model.layout
    if len(layout.domain.axes) <= 2 or all(isinstance(p.basis, Spline) for p in model.pieces):
        return 0.0, ""
    extents = {axis.name: axis.extent for axis in layout.domain.axes}
    gaps: dict[str, float] = {}
    for (name, low), (other, high) in pairwise(layout.switches):
        if name == other:
            gaps[name] = min(gaps.get(name, 1.0), (high - low) / extents[name])
    if math.prod(gaps.values()) < (_CLOSE if len(gaps) == 1 else _SMALL):
        return 1.0, f"A feature in {' and '.join(gaps)} is too narrow for a network, {_REMEDY}"
    return 0.0, ""
