"""Spikes that a solution has run straight through, because no point met them.

Their place depends on the solution, so no mesh could be given cells for them beforehand. Lines are
laid across each threshold of a statement, and the residual is read ever closer to it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from pdec.geometry import Domain, Sample
from pdec.geometry.formula import Array, Formula, evaluate, variables
from pdec.geometry.predicates import holds
from pdec.geometry.sampling import sample
from pdec.layout import Term
from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.runtime.forms import evaluate_form, place_form
from pdec.training.scales import Scales
from pdec.training.system import unknown_tensors

_POINTS, _LINES, _SECTIONS, _ROUNDS = 512, 8, 64, 6
# Distances from a threshold, as shares of the domain. `_RIM` rungs make a factor of four.
_RUNGS, _RIM = 1e-10 * 2 ** (np.arange(80) / 3), 6
_OFFSETS = np.concatenate([-_RUNGS[::-1], _RUNGS])
_STRAIGHT, _ABOVE_RIM, _ONE_SIGNED = 0.1, 100.0, 0.8

# From points `[..., axes]`.
Level = Callable[[Array], Array]


def overrun(module: ResidualModule, model: Model) -> tuple[float, str]:
    """The largest integral of such a spike over its equation's terms, and that equation."""
    found, domain = [(0.0, "")], module.layout.domain
    marked = [(term, own) for term in module.layout.terms for own in term.thresholds]
    for place in {term.place for term, _ in marked}:
        here = [(term, own) for term, own in marked if term.place == place]
        drawn = sample(domain, place, _POINTS, np.random.default_rng(0))
        ends = np.stack([drawn.points, _partners(drawn)])
        columns = _columns(module, model, here, ends.reshape(-1, len(domain.axes)))
        for term, threshold in here:
            signs = np.sign(evaluate(threshold, columns)).reshape(2, -1)
            if len(rows := np.flatnonzero(signs[0] * signs[1] < 0)[:_LINES]):
                level = partial(_level, module, model, term, threshold)
                low = signs[:, rows].argmin(0)
                lines = _across(domain, level, ends[low, rows], ends[1 - low, rows])
                along = drawn.select(rows.repeat(len(_OFFSETS)))
                along = replace(along, points=lines.reshape(along.points.shape))
                residuals = _residuals(module, model, term, along).reshape(-1, *lines.shape[:-1])
                found.append((_share(residuals, level(lines)), term.source))
    return max(found)


def _partners(drawn: Sample) -> Array:
    """Other points. On a boundary they differ only along the axes that lie in it."""
    others = np.random.default_rng(0).permutation(drawn.points)
    if drawn.normals is not None:
        space = slice(drawn.normals.shape[1])
        others[:, space] = np.where(drawn.normals == 0, others[:, space], drawn.points[:, space])
    return others


def _columns(
    module: ResidualModule, model: Model, marked: Sequence[tuple[Term, Formula]], points: Array
) -> dict[str, Array]:
    """All that the thresholds read."""
    needs = {
        need.name: need
        for term, threshold in marked
        for need in term.form.probes[0].needs
        if need.name in variables(threshold)
    }
    read = model.derivatives([*needs.values()], torch.from_numpy(points)).numpy()
    numbers = {name: np.array(x) for name, x in (module.constant_values() | model.unknowns).items()}
    return numbers | module.layout.domain.columns(points) | dict(zip(needs, read, strict=True))


def _level(
    module: ResidualModule, model: Model, term: Term, threshold: Formula, points: Array
) -> Array:
    columns = _columns(module, model, [(term, threshold)], points.reshape(-1, points.shape[-1]))
    return evaluate(threshold, columns).reshape(points.shape[:-1])


def _across(domain: Domain, level: Level, below: Array, above: Array) -> Array:
    """`[lines, offsets, axes]`, each about a zero between a point `below` and one `above`."""
    along = above - below
    along /= np.linalg.norm(along / [axis.extent for axis in domain.axes], axis=1)[:, None]
    steps, rows = np.linspace(0, 1, _SECTIONS + 1)[:, None], np.arange(len(below))
    for _ in range(_ROUNDS):
        points = below[:, None] + steps * (above - below)[:, None]
        first = (level(points) > 0).argmax(1).clip(1)
        below, above = points[rows, first - 1], points[rows, first]
    return np.asarray(below[:, None] + _OFFSETS[:, None] * along[:, None])


def _residuals(module: ResidualModule, model: Model, term: Term, along: Sample) -> Array:
    """`[size, n]`, over the terms' typical size. Zero off the equation's place."""
    domain, points = module.layout.domain, along.points
    placed = place_form(term.form, domain, along)
    unknowns = unknown_tensors(model)
    values = evaluate_form(module, placed, lambda s: model.derivatives(s.needs, s.points), unknowns)
    offsets = {n: x for p in model.pieces for n, x in zip(p.fields, p.offsets, strict=True)}
    sizes = {n: x for p in model.pieces for n, x in zip(p.fields, p.sizes, strict=True)}
    typical = Scales(module, offsets, sizes, model.unknowns).typical(placed)
    inside = domain.contains(points)
    if term.place.where is not None:
        inside &= holds(term.place.where, domain, points)
    shares = (values / typical.median(1, keepdim=True).values).nan_to_num(0.0, 0.0, 0.0)
    return np.asarray(shares.numpy() * inside)


def _share(residuals: Array, levels: Array) -> float:
    return max(float(np.median([*map(_missed, own, levels / _OFFSETS)])) for own in residuals)


def _missed(residual: Array, slopes: Array) -> float:
    """The integral of a bump of one sign that ends before the threshold's formula has bent.

    A spike that the model has felt bends it, and a step or a kink leaves both signs.
    """
    sides = np.stack([slopes[len(_RUNGS) - 1 :: -1], slopes[len(_RUNGS) :]])
    # The nearest rungs are blurred by the crossing's own error.
    first = sides[1, 3 * _RIM]
    bent = ~(np.abs(sides - first) < _STRAIGHT * abs(first)).all(0)
    bent[: 3 * _RIM] = False
    reach = int(np.append(bent, True).argmax())
    near = slice(len(_RUNGS) - reach, len(_RUNGS) + reach)
    sizes, lengths = np.abs(residual[near]), np.gradient(_OFFSETS)[near]
    total = abs(float(residual[near] @ lengths))
    ended = sizes.max() > _ABOVE_RIM * max(sizes[:_RIM].max(), sizes[-_RIM:].max())
    return total if ended and total > _ONE_SIGNED * (sizes @ lengths) else 0.0
