"""Scales from the spec alone: from the values that it gives, then by dominant balance."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from pdec.models.constants import Constant
from pdec.runtime import ResidualModule
from pdec.training.drift import drift
from pdec.training.goals import Block, Goal
from pdec.training.pairing import matching, slope_table, states_of
from pdec.training.scales import Scales, rms
from pdec.training.spectrum import with_given_rates
from pdec.training.starting import from_guesses

_POINTS = 256
_ROUNDS = 3
_DECADES = range(-36, 37)
# Variation below this share of the offset is rounding.
_ROUNDING = 1e-12
# A source or another field overrides a size if it asks for this many times more.
_OVERRIDE = 10.0
_PACES = [2.0**k for k in range(13)]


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
    if not any(block.goal.kind == "equation" for block in blocks):
        return _sized(scales)
    scales = _raised(scales, _drifts(scales, blocks), seen)
    return _sized(_driven(scales, blocks, seen) if names[1:] else scales)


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
    states = states_of(scales, blocks)
    pairs = zip(blocks, states, strict=True)
    forcing = torch.cat([rms(rest.values - block.targets) for block, (rest, _) in pairs]).numpy()
    slopes = slope_table(scales, states)
    kinds = np.array([block.goal.kind for block in blocks for _ in range(block.goal.form.size)])
    owned = (kinds != "equation")[:, None] & ((slopes > 0).sum(1) == 1)[:, None] & (slopes > 0)
    equations = np.flatnonzero(kinds == "equation")
    for row, column in matching(slopes[equations]):
        owned[equations[row], column] = True
    sizes = {}
    for column, name in enumerate(names):
        rows = owned[:, column]
        others = 0.0 if name in given else np.delete(slopes[rows] * known, column, 1).sum(1)
        asked = float(((forcing[rows] + others) / slopes[rows, column]).max(initial=0.0))
        if name not in given or asked > _OVERRIDE * known[column]:
            sizes[name] = asked if asked > _ROUNDING * abs(scales.offsets[name]) else 0.0
    return sizes


def _raised(scales: Scales, asked: Mapping[str, float], seen: set[str]) -> Scales:
    least = {
        name: max(_OVERRIDE * size, _ROUNDING * abs(scales.offsets[name]))
        for name, size in scales.sizes.items()
    }
    return scales.resized(
        {n: size for n, size in asked.items() if size > least[n] and n not in seen}
    )


def _drifts(scales: Scales, blocks: Sequence[Block]) -> dict[str, float]:
    names, equations = list(scales.sizes), [b for b in blocks if b.goal.kind == "equation"]
    rows = [(block, row) for block in equations for row in range(block.goal.form.size)]
    asked: dict[str, float] = {}
    for row, column in matching(slope_table(scales, states_of(scales, equations))):
        name = names[column]
        asked[name] = max(asked.get(name, 0.0), drift(scales, blocks, name, *rows[row]))
    return asked


def _driven(scales: Scales, blocks: Sequence[Block], seen: set[str]) -> Scales:
    """Raises the fields that others drive, at the frequencies that those others have."""
    names, equations = list(scales.sizes), [b for b in blocks if b.goal.kind == "equation"]
    rated = with_given_rates(scales, blocks)
    for _ in names:
        slopes = _at_own_pace(rated, equations)
        terms = slopes * list(rated.sizes.values())
        asked = {
            names[column]: float(np.delete(terms[row], column).sum() / slopes[row, column])
            for row, column in matching(slopes)
        }
        before, rated = rated, _raised(rated, asked, seen)
        if rated.sizes == before.sizes:
            break
    return scales.resized(rated.sizes)


def _at_own_pace(scales: Scales, equations: Sequence[Block]) -> np.ndarray:
    """The slopes at the lowest rate in time at which the time derivatives lead.

    That is the frequency at which fields that drive each other oscillate.
    """
    states, time = states_of(scales, equations), scales.module.layout.domain.time
    if time is None:
        return slope_table(scales, states)

    def at(pace: float) -> np.ndarray:
        rates = {**scales.rates, time.name: max(pace, scales.rates[time.name])}
        return slope_table(replace(scales, rates=rates), states)

    def strength(slopes: np.ndarray, pairs: Sequence[tuple[int, int]]) -> float:
        return sum(math.log(slopes[pair]) for pair in pairs)

    leading = matching(at(_PACES[-1]))
    for pace in _PACES:
        slopes = at(pace)
        if strength(slopes, leading) >= strength(slopes, matching(slopes)) - 1e-9:
            break
    return slopes
