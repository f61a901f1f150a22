"""The first mesh and the first model, and how large a mesh may grow."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.layout import Layout
from pdec.models.knots import Knots
from pdec.models.model import Model
from pdec.models.pieces import Piece
from pdec.models.spline import Spline
from pdec.training.goals import Block
from pdec.training.scales import Scales
from pdec.training.splines.fitting import fitted, grid_points
from pdec.training.splines.mesh import Mesh, find_walls, on_grids
from pdec.training.splines.refining import errors_of, roughness, widths_for
from pdec.training.starting import constants_of, guessed, kinds_of_piece

# By the number of axes: the degree, the cells along an axis, and the lines in a cell.
_FIRST = {1: (7, 12, 4), 2: (7, 5, 2), 3: (5, 3, 2), 4: (4, 2, 2)}
_MOST_FOR_DATA = {1: 200, 2: 12, 3: 4, 4: 2}
_MOST_FOR_GUESSES, _GUESS_ERROR = 4, 1e-4
MOST_AXES = max(_FIRST)
_MOST_ENTRIES = 40_000_000
# What a node of a grid costs, in entries of a stored Jacobian.
_ON_GRIDS = 40
_MOST_BAND = 90_000_000


def first_mesh(scales: Scales, survey: Sequence[Block]) -> Mesh:
    domain = scales.module.layout.domain
    degree, cells, lines = _FIRST[len(domain.axes)]
    needs = [need for block in survey for site in block.placed.all_sites for need in site.needs]
    orders = np.max([need.orders for need in needs], axis=0)
    knots = [
        Knots(np.array([axis.low, axis.high]), max(degree, int(order) + 3), axis.periodic)
        for axis, order in zip(domain.axes, orders, strict=True)
    ]
    cut = any(_is_slanted(block) for block in survey)
    mesh = Mesh(
        domain,
        tuple(knots),
        find_walls(scales.module.layout, survey),
        lines + (cut and len(knots) == 2),
    )
    # Enough cells to follow the data, which must lead the first steps to the right minimum.
    observed = max((len(b.sample.points) for b in survey if b.goal.kind == "data"), default=0)
    followed = min((observed / 2) ** (1 / len(knots)), _MOST_FOR_DATA[len(knots)])
    rates = [min(scales.rates.get(axis.name, 0.0), 4 * cells) for axis in domain.axes]
    widths = [
        a.extent / max(cells, rate, followed) for a, rate in zip(domain.axes, rates, strict=True)
    ]
    return _for_guesses(mesh.with_widths([np.array([width]) for width in widths]), scales, survey)


def _for_guesses(mesh: Mesh, scales: Scales, survey: Sequence[Block]) -> Mesh:
    """A guess picks one of several solutions, which it can do only if the mesh resolves it."""
    layout = scales.module.layout
    for _ in range(_MOST_FOR_GUESSES if layout.guesses else 0):
        errors = errors_of(roughness(first_model(mesh, scales, survey), mesh), mesh, 0.5)
        finer = mesh.with_widths(widths_for(mesh, errors, _GUESS_ERROR / 10, 1.0))
        if max(own.max() for own in errors) < _GUESS_ERROR or not affordable(finer, layout):
            break
        mesh = finer
    return mesh


def first_model(mesh: Mesh, scales: Scales, survey: Sequence[Block]) -> Model:
    layout = scales.module.layout
    pieces = [
        Piece(Spline(axes, (), torch.empty(0)), names, (), (), material)
        for axes, names, material in kinds_of_piece(layout, survey)
    ]
    like = Model(layout, tuple(pieces), tuple(scales.sizes.values()), constants_of(scales))

    def source(index: int, lines: Sequence[Array]) -> Array:
        points = grid_points(mesh, pieces[index], lines)
        values = guessed(scales, pieces[index].fields, points.reshape(-1, points.shape[-1]))
        return values.reshape(-1, *points.shape[:-1])

    return fitted(like, mesh, scales, source)


def affordable(mesh: Mesh, layout: Layout) -> bool:
    """Whether the Jacobian and the band of its Gram matrix fit in about a gigabyte."""
    fields = len(layout.fields)
    read = sum(
        term.form.size * len({need.field for probe in term.form.probes for need in probe.needs})
        for term in layout.terms
        if term.kind == "equation"
    )
    points = math.prod(int(counts.sum()) for counts in mesh.counts)
    stencil = math.prod(knots.degree + 1 for knots in mesh.knots)
    entries = points * max(read, 1) * (min(stencil, _ON_GRIDS) if on_grids(layout) else stencil)
    weights = fields * mesh.functions
    width = min(weights * k.degree * (1 + k.periodic) / k.count for k in mesh.knots)
    return entries <= _MOST_ENTRIES and weights * width <= _MOST_BAND


def _is_slanted(block: Block) -> bool:
    normals = block.sample.normals
    return normals is not None and bool((np.abs(normals).max(1) < 1 - 1e-9).any())
