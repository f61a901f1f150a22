"""The first network for a problem, and the larger ones that follow it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pdec.geometry import Axis
from pdec.layout import Layout
from pdec.models.constants import Constant
from pdec.models.embeddings import EMBEDDINGS
from pdec.models.model import Model, Piece
from pdec.models.network import Network
from pdec.settings import Settings
from pdec.training.scales import Scales

_GROWTH = 1.25
_MOST_WEIGHTS = 4000
_LAYERS = (10, 10, 10, 10)
_FEATURES = 12
_SINES = (32, (8, 8))
_FEW_INPUTS = 4


def first_model(scales: Scales, settings: Settings, rng: np.random.Generator) -> Model:
    layout = scales.module.layout
    pieces = [
        Piece(
            _network(axes, len(names), scales.rates, settings, rng),
            names,
            tuple(scales.offsets[name] for name in names),
            tuple(scales.sizes[name] for name in names),
        )
        for axes, names in field_groups(layout).items()
    ]
    constants = [Constant.start(u).at(scales.unknowns[u.name]) for u in layout.unknowns]
    return Model(layout, tuple(pieces), tuple(scales.sizes.values()), tuple(constants))


def grown(model: Model, settings: Settings, rng: np.random.Generator) -> Model | None:
    """The same function with wider layers, unless the user chose them or they are large."""
    if settings.layers is not None or len(model.weights) * _GROWTH**2 > _MOST_WEIGHTS:
        return None
    pieces = [
        replace(p, basis=p.basis.widened([round(w * _GROWTH) for w in p.basis.layers], rng))
        for p in model.pieces
    ]
    return replace(model, pieces=tuple(pieces))


def field_groups(layout: Layout) -> dict[tuple[Axis, ...], tuple[str, ...]]:
    """The fields that share their axes."""
    groups: dict[tuple[Axis, ...], tuple[str, ...]] = {}
    for field in layout.fields:
        axes = tuple(axis for axis in layout.domain.axes if axis.name in field.axes)
        groups[axes] = (*groups.get(axes, ()), field.name)
    return groups


def _network(
    axes: tuple[Axis, ...],
    outputs: int,
    rates: Mapping[str, float],
    settings: Settings,
    rng: np.random.Generator,
) -> Network:
    least = min(1.5, 3 / len(axes))
    inputs = [
        max(rate, least)
        for axis in axes
        for rate in ([rates[axis.name] / np.pi] * 2 if axis.periodic else [rates[axis.name]])
    ]
    automatic = "sinusoidal" if len(inputs) > _FEW_INPUTS else "rbf-p"
    name = automatic if settings.embedding == "auto" else settings.embedding
    features, layers = _shape(name, len(inputs))
    polynomials = 1 if settings.polynomials is None else settings.polynomials
    embedding = EMBEDDINGS[name](
        tuple(inputs), settings.features or features, settings.kernel, polynomials
    )
    layers = layers if settings.layers is None else settings.layers
    return Network.create(axes, embedding, layers, settings.activation, outputs, rng)


def _shape(embedding: str, inputs: int) -> tuple[int, tuple[int, ...]]:
    """Features and layers. Depth makes fronts; with many inputs, width is needed first."""
    if embedding == "sinusoidal":
        return (max(24, 2 * inputs), (12,)) if inputs > _FEW_INPUTS else _SINES
    return (4, (3 * inputs,)) if inputs > _FEW_INPUTS else (_FEATURES, _LAYERS)
