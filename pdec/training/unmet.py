"""Narrow features of the formulas that a model's points may all have missed."""

from __future__ import annotations

from itertools import pairwise

from pdec.models.model import Model
from pdec.models.spline import Spline

# Switches this close, as a share of their axis, have hardly any of a network's points between them.
_CLOSE = 2e-3
_REMEDY = "so do not trust this result. Widen it, keeping its integral."


def unmet_spikes(model: Model) -> str:
    """A warning, or nothing. On one or two axes a network is checked against splines."""
    layout = model.layout
    if layout.elusive:
        return f"`{layout.elusive[0]}` has a feature too narrow for the points to follow, {_REMEDY}"
    if len(layout.domain.axes) <= 2 or all(isinstance(p.basis, Spline) for p in model.pieces):
        return ""
    extents = {axis.name: axis.extent for axis in layout.domain.axes}
    for (name, low), (other, high) in pairwise(layout.switches):
        if name == other and high - low < _CLOSE * extents[name]:
            return f"A feature near {name} = {low:.6g} is too narrow for a network, {_REMEDY}"
    return ""
