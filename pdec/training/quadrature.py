"""Where a model's integrands are not smooth."""

from __future__ import annotations

import numpy as np

from pdec.geometry.formula import Array
from pdec.geometry.quadrature import even_breaks
from pdec.models.model import Model
from pdec.models.spline import Spline

_MOST = {1: 4000, 2: 160}


def breaks_of(model: Model) -> list[Array]:
    """For each axis: the knots of all pieces, thinned if there are very many."""
    domain = model.layout.domain
    found = [[own] for own in even_breaks(domain)]
    for piece in model.pieces:
        if isinstance(piece.basis, Spline):
            for axis, knots in zip(piece.basis.axes, piece.basis.knots, strict=True):
                found[domain.index(axis.name)].append(knots.breaks)
    most = _MOST.get(max(len(domain.space), 1), 24)
    merged = [np.unique(np.concatenate(own)) for own in found]
    return [np.append(own[: -1 : len(own) // most + 1], own[-1]) for own in merged]
