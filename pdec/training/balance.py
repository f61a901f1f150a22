"""Scales from the spec alone: from the values that it gives, then by dominant balance."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pdec.models.constants import Constant
from pdec.runtime import ResidualModule
from pdec.training.goals import Block, Goal
from pdec.training.scales import Scales, rms
from pdec.training.starting import from_guesses

_POINTS = 256
_ROUNDS = 3
_DECADES = range(-36, 37)
# Variation below this share of the offset is rounding.
_ROUNDING = 1e-12
# A source overrides the size of the given values if it asks for this many times more.
_OVERRIDE = 10.0


def survey(module: ResidualModule, goals: Sequence[Goal]) -> list[Block]:
    """A few points of every goal: the same in every run."""
    domain, rng = module.layout.domain, np.random.default_rng(0)
    return [goal.block(domain, goal.sample(domain, _POINTS, None), rng) for goal in goals]


def derive_scales(module: ResidualModule, blocks: Sequence[Block]) -> Scales:
    names = [field.name for field in module.layout.fields]
    unknowns = {unknown.name: Constant.start(unknown).value for unknown in module.layout.unknowns}
    scales = Scales(module, dict.fromkeys(names, 0.0), dict.fromkeys(names, 0.0), unknowns)
    scales = _from_values(scales, blocks)
    scales = _with_unknowns(from_guesses(scales, blocks), blocks)
    given = {name for name in names if scales.sizes[name]}
    sites = [site for b in blocks if b.goal.kind == "data" for site in b.placed.sites]
    seen = given & {need.field for site in sites for need in site.needs}
    for _ in range(_ROUNDS):
        sizes = _balanced(scales, blocks, given)
        scales = scales.resized({name: size for name, size in sizes.items() if name not in seen})
    return _sized(scales)


def _with_unknowns(scales: Scales, blocks: Sequence[Block]) -> Scales:
    """An unknown with no start takes the size at which its term begins to count."""
    open_ = [u.name for u in scales.module.layout.unknowns if u.start is None and u.low is None]
    trial = _sized(replace(scales, unknowns={**scales.unknowns, **dict.fromkeys(open_, 1.0)}))
    for name in open_ * min(len(open_), 2):
        reading = [
            b for b in blocks if b.placed.integrals or trial.slopes(b.placed, 0.7).by_unknown.any()
        ]
        sizes = np.array([_log_sizes(trial, name, 10.0**k, reading) for k in _DECADES])
        with np.errstate(invalid="ignore"):
            effect = np.nan_to_num(np.abs(np.diff(sizes, axis=0)), posinf=0.0).max(1, initial=0.0)
        counts = effect > min(effect.max(), math.log(10)) / 2
        turns = np.flatnonzero(np.diff(counts))
        value = 10.0 ** _DECADES[turns[0] + 1] if len(turns) else 1.0
        trial = replace(trial, unknowns={**trial.unknowns, name: value})
    return replace(scales, unknowns=trial.unknowns)


def _log_sizes(scales: Scales, name: str, value: float, blocks: Sequence[Block]) -> list[float]:
    scales = replace(scales, unknowns={**scales.unknowns, name: value})
    found = [scales.slopes(block.placed, 0.7) for block in blocks]
    sizes = [rms(scales.magnitude(own)) + rms(own.values) for own in found]
    return [size for own in sizes for size in own.log().tolist()]


def _sized(scales: Scales) -> Scales:
    unsized = [name for name, size in scales.sizes.items() if not size]
    return scales.resized({name: abs(scales.offsets[name]) or 1.0 for name in unsized})


def _from_values(scales: Scales, blocks: Sequence[Block]) -> Scales:
    found: dict[str, list[Tensor]] = {}
    for name, values in _given_values(scales, blocks):
        if len(values := values[values.isfinite()]):
            found.setdefault(name, []).append(values)
    offsets, sizes = dict(scales.offsets), dict(scales.sizes)
    for name, groups in found.items():
        offset = offsets[name] = float(torch.stack([group.mean() for group in groups]).mean())
        size = max(float(rms(group - offset)) for group in groups)
        sizes[name] = size if size > _ROUNDING * abs(offset) else 0.0
    return replace(scales, offsets=offsets, sizes=sizes)


def _given_values(scales: Scales, blocks: Sequence[Block]) -> Iterator[tuple[str, Tensor]]:
    """What the conditions that hold one plain value of one field say that it is."""
    for block in blocks:
        if block.goal.kind != "equation" and len(block.placed.all_sites) == 1 == len(
            block.placed.sites
        ):
            found = scales.slopes(block.placed, 0.0)
            for values, slopes in zip(found.values - block.targets, found.by_site[0], strict=True):
                read = slopes.abs().amax(1).nonzero().flatten().tolist()
                if len(read) == 1 and not any(
                    (need := block.placed.sites[0].needs[read[0]]).orders
                ):
                    yield need.field, -values / slopes[read[0]]


def _balanced(scales: Scales, blocks: Sequence[Block], given: set[str]) -> dict[str, float]:
    """The size at which each field's terms match the rest of its equation or of a condition."""
    names = list(scales.sizes)
    known = np.array(list(scales.sizes.values()))
    tables = [_table(scales, block, names) for block in blocks]
    forcing, slopes = (np.concatenate(part) for part in zip(*tables, strict=True))
    kinds = np.array([block.goal.kind for block in blocks for _ in range(block.goal.form.size)])
    owned = (kinds != "equation")[:, None] & ((slopes > 0).sum(1) == 1)[:, None] & (slopes > 0)
    equations = np.flatnonzero(kinds == "equation")
    for row, column in _matching(slopes[equations]):
        owned[equations[row], column] = True
    sizes = {}
    for column, name in enumerate(names):
        rows = owned[:, column]
        others = 0.0 if name in given else np.delete(slopes[rows] * known, column, 1).sum(1)
        asked = float(((forcing[rows] + others) / slopes[rows, column]).max(initial=0.0))
        if name not in given or asked > _OVERRIDE * known[column]:
            sizes[name] = asked if asked > _ROUNDING * abs(scales.offsets[name]) else 0.0
    return sizes


def _table(scales: Scales, block: Block, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each output's size with the fields at rest `[size]`, and its slopes `[size, fields]`."""
    rest = scales.slopes(block.placed, 0.0)
    forcing = rms(rest.values - block.targets)
    slopes = scales.sensitivities(scales.slopes(block.placed, 0.7))
    slopes = {name: own.maximum(slopes[name]) for name, own in scales.sensitivities(rest).items()}
    none = torch.zeros_like(forcing)
    columns = [slopes[name].median(-1).values if name in slopes else none for name in names]
    return forcing.numpy(), torch.stack(columns, 1).numpy()


def _matching(slopes: np.ndarray) -> list[tuple[int, int]]:
    """Each field's own equation: the pairing with the largest product, which no units change."""
    if slopes.shape[1] == 1 or not len(slopes):
        return [(int(row), 0) for row in np.flatnonzero(slopes[:, 0])]
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.log(np.maximum(slopes, 1e-300)), maximize=True)
    return [(row, column) for row, column in zip(rows, columns, strict=True) if slopes[row, column]]
