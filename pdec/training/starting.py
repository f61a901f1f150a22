"""Where training starts: the pieces that a model needs, and first values of fields and unknowns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Axis, Place
from pdec.geometry.formula import Array
from pdec.geometry.sampling import sample
from pdec.layout import Layout
from pdec.models.constants import Constant
from pdec.models.pieces import Material, materials_at
from pdec.runtime.forms import Site, evaluate_form
from pdec.training.goals import Block
from pdec.training.scales import Scales

_POINTS = 256


def kinds_of_piece(
    layout: Layout, survey: Sequence[Block]
) -> list[tuple[tuple[Axis, ...], tuple[str, ...], Material]]:
    """The fields that share their axes, once for each material."""
    groups: dict[tuple[Axis, ...], tuple[str, ...]] = {}
    for field in layout.fields:
        axes = tuple(axis for axis in layout.domain.axes if axis.name in field.axes)
        groups[axes] = (*groups.get(axes, ()), field.name)
    inner = [block for block in survey if block.goal.kind in ("equation", "interface")]
    points = [site.points.numpy() for block in inner for site in block.placed.sites]
    found = {tuple(row) for own in points for row in materials_at(layout, own).tolist()}
    return [
        (axes, names, material)
        for axes, names in groups.items()
        for material in (sorted(found) if axes == layout.domain.axes and found else [()])
    ]


def constants_of(scales: Scales) -> tuple[Constant, ...]:
    unknowns = scales.module.layout.unknowns
    constants = [Constant.start(own).at(scales.unknowns[own.name]) for own in unknowns]
    return tuple(replace(constant, typical=constant.size) for constant in constants)


def from_guesses(scales: Scales, survey: Sequence[Block]) -> Scales:
    """Sizes for the fields that have none yet, from their guesses and any normalisation."""
    layout = scales.module.layout
    constraints = [block for block in survey if block.goal.kind == "constraint"]
    bare = [name for name, size in scales.sizes.items() if not size]
    if not bare or not (constraints or layout.guesses):
        return scales

    def trial(amplitude: float) -> Scales:
        return replace(scales, amplitude=amplitude).resized(dict.fromkeys(bare, amplitude))

    def misfits(amplitude: float) -> Array:
        rows = [_guessed_rows(trial(amplitude), block) for block in constraints]
        return np.concatenate(rows) if rows else np.zeros(0)

    # A normalisation's misfit changes its sign at the right amplitude.
    amplitude = 1.0
    if len(bare) == len(scales.sizes) and (misfits(1e-30) * misfits(1e30) < 0).any():
        low, high = -30.0, 30.0
        for _ in range(12):
            middle = (low + high) / 2
            low, high = (
                (low, middle)
                if (misfits(1e-30) * misfits(10**middle) < 0).any()
                else (middle, high)
            )
        amplitude = 10**high
    points = sample(layout.domain, Place(), _POINTS).points
    values = guessed(trial(amplitude), bare, points).T - [scales.offsets[name] for name in bare]
    sizes = np.sqrt(np.mean(values**2, axis=0)).tolist()
    return replace(scales, amplitude=amplitude).resized(dict(zip(bare, sizes, strict=True)))


def _guessed_rows(scales: Scales, block: Block) -> Array:
    def read(site: Site) -> Tensor:
        values = guessed(scales, [need.field for need in site.needs], site.points.numpy())
        return torch.from_numpy(values * [[not any(need.orders)] for need in site.needs])

    unknowns = {name: block.weights * value for name, value in scales.unknowns.items()}
    return evaluate_form(scales.module, block.placed, read, unknowns).sign().numpy().ravel()


def guessed(scales: Scales, fields: Sequence[str], points: Array) -> Array:
    """`[fields, n]`: the spec's guesses, or else the offsets.

    A constraint such as a normalisation has no slope at zero, so with one, fields start as a hump.
    """
    module, domain = scales.module, scales.module.layout.domain
    at = {name: torch.tensor(column) for name, column in domain.columns(points).items()}
    at |= {
        name: torch.tensor(value, dtype=torch.float64) for name, value in scales.unknowns.items()
    }
    methods, hump = dict(module.layout.guesses), np.zeros(len(points))
    if any(term.kind == "constraint" for term in module.layout.terms):
        unit = (points - [axis.low for axis in domain.axes]) / [a.extent for a in domain.axes]
        hump = np.prod(np.sin(np.pi * unit) * (1 + unit), axis=1)
    values = np.array([scales.offsets[name] + scales.sizes[name] * hump for name in fields])
    for row, name in zip(values, fields, strict=True):
        if name in methods:
            guess = module.evaluate(methods[name], at)[0].numpy()
            row[:] = np.where(np.isfinite(guess), scales.amplitude * guess, row)
    return values
