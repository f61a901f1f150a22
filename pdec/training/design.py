"""The first network for a problem, and the larger ones that follow it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from pdec.errors import InputError
from pdec.geometry import Axis, Place
from pdec.geometry.sampling import sample
from pdec.layout import Form, Layout
from pdec.models.embeddings import EMBEDDINGS, Embedding, centres_along
from pdec.models.model import Model, Piece
from pdec.models.network import Network, weight_count
from pdec.settings import Settings
from pdec.training.goals import Block
from pdec.training.scales import Scales
from pdec.training.starting import constants_of, guessed, kinds_of_piece

_GROWTH = 1.25
_GUESS_POINTS = 2048
_MOST_WEIGHTS = 4000
_LAYERS = (10, 10, 10, 10)
_FEATURES = 12
_MOST_FEATURES = 64
_WAVE_LAYERS = (8, 8, 8)
_SINES = (32, (8, 8))
_FEW_INPUTS = 4
_PAPER = (128, (50, 50, 50, 50), 10)
_LARGEST = 2_000_000


def first_model(
    scales: Scales, survey: Sequence[Block], settings: Settings, rng: np.random.Generator
) -> Model:
    layout = scales.module.layout
    pieces = [
        Piece(
            _network(axes, len(names), scales.rates, settings, rng),
            names,
            tuple(scales.offsets[name] for name in names),
            tuple(scales.sizes[name] for name in names),
            material,
        )
        for axes, names, material in kinds_of_piece(layout, survey)
    ]
    started = tuple(_at_guess(piece, scales) for piece in pieces)
    return Model(layout, started, tuple(scales.sizes.values()), constants_of(scales))


def _at_guess(piece: Piece, scales: Scales) -> Piece:
    assert isinstance(piece.basis, Network)
    domain = scales.module.layout.domain
    points = sample(domain, Place(), _GUESS_POINTS).points
    values = (guessed(scales, piece.fields, points).T - piece.offsets) / piece.sizes
    if not values.any():
        return piece
    own = torch.from_numpy(points[:, [domain.index(axis.name) for axis in piece.basis.axes]])
    return replace(piece, basis=piece.basis.fitted(own, torch.from_numpy(values)))


def grown(model: Model, settings: Settings, rng: np.random.Generator) -> Model | None:
    """The same function with wider layers, unless the user chose them or they are large."""
    chosen = settings.layers is not None or settings.preset is not None
    if chosen or len(model.weights) * _GROWTH**2 > _MOST_WEIGHTS:
        return None
    return replace(model, pieces=tuple(_widened(piece, rng) for piece in model.pieces))


def _widened(piece: Piece, rng: np.random.Generator) -> Piece:
    assert isinstance(piece.basis, Network)
    layers = [round(width * _GROWTH) for width in piece.basis.layers]
    return replace(piece, basis=piece.basis.widened(layers, rng))


def warnings(layout: Layout, settings: Settings) -> list[str]:
    """What the chosen embedding cannot do, and the settings that it has no use for."""
    if settings.embedding == "auto":
        return _roughness(layout, settings)
    given = {"kernel": settings.kernel != "gaussian"} | {
        name: getattr(settings, name) is not None for name in ("features", "polynomials")
    }
    return _roughness(layout, settings) + [
        f"--{name} has no effect on the {settings.embedding} embedding"
        for name in given
        if given[name] and name not in EMBEDDINGS[settings.embedding].options
    ]


def smooth_enough(layout: Layout, settings: Settings) -> bool:
    """Whether a residual that is small at points is small between them too."""
    return not _roughness(layout, settings)


def _roughness(layout: Layout, settings: Settings) -> list[str]:
    name = "rbf-p" if settings.embedding == "auto" else settings.embedding
    embedding = EMBEDDINGS[name]((), kernel=settings.kernel)
    order = max((_order(term.form) for term in layout.terms), default=0)
    if order <= embedding.smoothness:
        return []
    part = f"{settings.kernel} kernel" if "kernel" in embedding.options else f"{name} embedding"
    return [
        f"the {part} has no derivatives above order {embedding.smoothness:g} and this problem "
        f"needs order {order}, so the answer may be wrong and its error cannot be estimated"
    ]


def _order(form: Form) -> int:
    own = [sum(need.orders) for probe in form.probes for need in probe.needs]
    return max([*own, *(_order(integral.integrand) for integral in form.integrals)], default=0)


def _network(
    axes: tuple[Axis, ...],
    outputs: int,
    rates: Mapping[str, float],
    settings: Settings,
    rng: np.random.Generator,
) -> Network:
    least = min(1.5, 3 / len(axes))
    frequencies = tuple(
        max(rate, least)
        for axis in axes
        for rate in ([rates[axis.name] / np.pi] * 2 if axis.periodic else [rates[axis.name]])
    )
    embedding, layers = _architecture(frequencies, settings)
    weights = weight_count(embedding, layers, outputs)
    if weights > _LARGEST:
        raise InputError(
            f"this network has {weights:,} weights and the limit is {_LARGEST:,}; "
            "use fewer --features or --layers"
        )
    return Network.create(axes, embedding, layers, settings.activation, outputs, rng)


def _architecture(
    frequencies: tuple[float, ...], settings: Settings
) -> tuple[Embedding, tuple[int, ...]]:
    inputs, paper = len(frequencies), settings.preset == "paper"
    automatic = "sinusoidal" if inputs > _FEW_INPUTS and not paper else "rbf-p"
    name = automatic if settings.embedding == "auto" else settings.embedding
    features, layers, polynomials = _PAPER if paper else (*_shape(name, frequencies), 1)
    layers = layers if settings.layers is None else settings.layers
    if not (layers or paper):
        features = _features_alone(name, inputs)
    if settings.polynomials is not None:
        polynomials = settings.polynomials
    features = settings.features or features
    return EMBEDDINGS[name](frequencies, features, settings.kernel, polynomials, paper), layers


def _shape(embedding: str, frequencies: tuple[float, ...]) -> tuple[int, tuple[int, ...]]:
    """Features and layers. Depth makes fronts; with many inputs, width is needed first."""
    inputs = len(frequencies)
    if embedding == "sinusoidal":
        return (max(24, 2 * inputs), (12,)) if inputs > _FEW_INPUTS else _SINES
    if inputs > _FEW_INPUTS:
        return 4 if embedding == "rbf-p" else 2 * inputs + 2, (3 * inputs,)
    features = round(np.clip(centres_along(frequencies).prod(), _FEATURES, _MOST_FEATURES))
    return features, _LAYERS if features < 2 * _FEATURES else _WAVE_LAYERS


def _features_alone(embedding: str, inputs: int) -> int:
    """With no hidden layer the features do all the work, and fixed ones must be many."""
    if inputs == 1:
        return 48
    return 600 if EMBEDDINGS[embedding].frozen else 128
