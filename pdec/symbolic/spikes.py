"""Features of a formula that are narrow enough to lie between all points.

Each sits where the argument of some nonlinear function is nearest to zero. The argument is broad
however narrow the feature is, so Newton's method finds that place from anywhere. A table counts as
a function of the distance from each end of its steep stretches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import sympy

from pdec.geometry import Axis, Domain, Place
from pdec.geometry.formula import Array
from pdec.symbolic.curves import Interpolated
from pdec.symbolic.descent import descended
from pdec.symbolic.profiles import OFFSETS, Bumps, Span, bumps, operands
from pdec.symbolic.spots import given_part, is_away, is_faint, is_spot

_SATURATING = (
    sympy.exp, sympy.tanh, sympy.cosh, sympy.sinh, sympy.sech, sympy.erf, sympy.erfc, sympy.atan,
)  # fmt: skip
_KINKED = (sympy.Abs, sympy.sign, sympy.Heaviside, sympy.log)
_CHOOSING = (sympy.Rel, sympy.Min, sympy.Max)
_STARTS, _STARTS_ON_A_LINE, _MOST_LINES, _MOST_AXES = 48, 512, 0.6, 4
# An argument that stays below this is too gentle for its function to make a spike.
_STEEP = 30.0
# The radius, as a share of the axis, below which points may miss a sheet, and a spot.
_SHEET, _SPOT = 3e-4, 0.012
# A bump has faded where its argument has grown by this, even at the nearest share of the points.
_FADED, _NEAREST, _CLOUD = 5.0, 1e-3, 4096
# More than can get cells, so that a table with still more is owned up to.
_MOST_CORNERS = 500
_WIDENING, _LEAST_REACH = 8.0, 2e-7


@dataclass(frozen=True)
class Spike:
    """Most of it lies within `width`, between the first two `flanks`; the rest fence in its tails.

    One that moves or is curved has no flanks. `share` is its part of a given term's integral.
    """

    axis: str
    width: float
    flanks: tuple[float, ...] = ()
    kinks: tuple[float, ...] = ()
    share: float = 1.0


def spikes(
    output: sympy.Expr,
    domain: Domain,
    place: Place,
    constants: Mapping[str, float],
    few_points: bool = False,
) -> list[Spike]:
    """Those that matter to a formula which holds on `place`. An integral has `few_points`."""
    found: list[Spike] = []
    constants = {**constants, **dict(place.fixed)}
    arguments = sorted(set(arguments_of(output)), key=sympy.default_sort_key)
    free = [axis for axis in domain.axes if axis.name not in constants]
    read = {symbol.name for symbol in output.free_symbols} if arguments else set()
    narrow = _SPOT if few_points or sum(axis.name in read for axis in free) > 1 else _SHEET
    for argument, least, node in arguments:
        names = {symbol.name for symbol in argument.free_symbols} - set(constants)
        box = Span(tuple(axis for axis in free if axis.name in names), constants)
        with np.errstate(all="ignore"):
            if not (0 < len(names) == len(box.axes) and len(seeds := _seeds(argument, least, box))):
                continue
            if len(names) > _MOST_AXES and _is_unseen(argument, node, box, seeds):
                found.append(Spike(box.axes[0].name, box.axes[0].extent))
                continue
            columns = range(len(box.axes[:_MOST_AXES]))
            seen = [_bumps(output, node, box, seeds, column) for column in columns]
            given = cache(partial(given_part, output, node, domain, box))
            if is_spot(argument, box, seeds) and (
                is_away(seeds, box, domain, place) or is_faint(given(), box, seeds, seen)
            ):
                continue
            kinked = isinstance(node, (*_KINKED, *_CHOOSING, Interpolated)) or _has_root(argument)
            for k, (own, axis) in enumerate(zip(seen, box.axes, strict=False)):
                if more := list(_gathered(own, seeds[:, k], axis, narrow, len(names) < 2, kinked)):
                    share = _share(given(), box, seeds, k, own)
                    found += [replace(spike, share=share) for spike in more]
    return found


def arguments_of(output: sympy.Expr) -> Iterator[tuple[sympy.Expr, float, sympy.Basic]]:
    """Each with the size that it must reach to matter, and its function."""
    for node in output.atoms(sympy.Function, sympy.Pow, *_CHOOSING):
        if isinstance(node, _SATURATING):
            yield node.args[0], _STEEP, node
        elif isinstance(node, _KINKED):
            yield node.args[0], 0.0, node
        elif isinstance(node, Interpolated):
            for corner in node.curve.cubics.corners()[:_MOST_CORNERS]:
                yield node.args[0] - float(corner), 0.0, node
        elif isinstance(node, _CHOOSING):
            for k, first in enumerate(node.args):
                yield from ((first - second, 0.0, node) for second in node.args[:k])
        elif node.is_Pow:
            if not node.exp.is_Number:
                yield node.exp, 0.0, node
            if not (node.exp.is_Number and 0 < node.exp < _STEEP):
                yield node.base, 0.0, node
            if not (node.exp.is_Number and abs(node.exp) < _STEEP):
                yield 1 - abs(node.base), 0.0, node


def _has_root(argument: sympy.Expr) -> bool:
    return any(power.exp == sympy.S.Half for power in argument.atoms(sympy.Pow))


def _seeds(argument: sympy.Expr, least: float, box: Span) -> Array:
    """Points at which the argument's magnitude is locally least."""
    size = len(box.axes)
    points = np.random.default_rng(0).random((_STARTS if size > 1 else _STARTS_ON_A_LINE, size))
    values = box.values(points).of(argument)
    if not isinstance(values, np.ndarray) or not len(values := values[~np.isnan(values)]):
        return points[:0]
    # One that changes by less than a factor of two comes nowhere near zero.
    if np.abs(values).max() <= least or np.ptp(values) < np.abs(values).min():
        return points[:0]
    points = descended(lambda at: box.values(at).of(argument), points)
    return points if size > 1 else points[np.unique(points.round(8), return_index=True)[1]]


def _is_unseen(argument: sympy.Expr, node: sympy.Basic, box: Span, seeds: Array) -> bool:
    """In many dimensions a bump can be broad along every line, and yet far from all points."""
    cloud = np.random.default_rng(0).random((_CLOUD, len(box.axes)))
    anywhere = np.nanquantile(np.abs(box.values(cloud).of(argument)), _NEAREST)
    least = np.nanmin(np.abs(box.values(seeds).of(argument)))
    return isinstance(node, _SATURATING) and bool(least < 1 and anywhere > least + _FADED)


def _lines(seeds: Array, column: int) -> Array:
    lines = np.repeat(seeds[:, None], len(OFFSETS), axis=1)
    lines[..., column] = (lines[..., column] + OFFSETS).clip(0, 1)
    return lines


def _share(given: sympy.Expr, box: Span, seeds: Array, column: int, seen: Bumps) -> float:
    """Along the worst line: the bump's integral, above its surroundings, over the whole term's."""
    hits = np.isfinite(seen.tail)
    lines = _lines(seeds[hits], column)
    if not isinstance(values := box.values(lines).of(given), np.ndarray):
        return 1.0
    near = np.abs(OFFSETS) <= np.maximum(seen.tail, seen.reach)[hits, None]
    lengths = np.gradient(lines[..., column], axis=1)
    around = np.average(values, axis=1, weights=near * lengths, keepdims=True)
    bump, whole = ((own * lengths).sum(1) for own in (np.abs(values - around) * near, abs(values)))
    return float(np.nan_to_num(bump / whole, nan=1.0).max(initial=0.0).clip(max=1.0))


def _bumps(output: sympy.Expr, node: sympy.Basic, box: Span, seeds: Array, column: int) -> Bumps:
    """Of the function itself or, as two steps make a pulse, of the nearest part that holds it."""
    values, holders = box.values(_lines(seeds, column)), {node}
    found = np.full((3, len(seeds)), np.inf)
    for whole in (node, output):
        values.of(whole)
        for part, profiles in values.varying.items():
            if part == node or holders.intersection(operands(part)):
                holders.add(part)
                own = bumps(profiles, seeds[:, column])
                found = np.where(np.isinf(found[0]), [own.radius, own.reach, own.tail], found)
        if np.isfinite(found).all():
            break
    return Bumps(*found)


def _gathered(
    seen: Bumps, at: Array, axis: Axis, narrow: float, alone: bool, kinked: bool
) -> Iterator[Spike]:
    """Bumps that overlap are one spike. If they are strung out along the axis, it moves.

    An argument that is `alone` reads no other axis.
    """
    hits = np.flatnonzero(seen.radius < narrow)
    # A line that grazes a broad curved shape also shows a bump.
    if len(hits) < (1 if alone else _MOST_LINES * len(at)):
        return
    hits = hits[np.argsort(at[hits])]
    reach = np.maximum(seen.reach, _LEAST_REACH)
    groups = np.split(hits, 1 + np.flatnonzero(np.diff(at[hits]) > 2 * reach[hits[1:]]))
    strung = len(groups) > len(hits) / 2 or any(np.ptp(at[g]) > 4 * reach[g].max() for g in groups)
    if strung and not alone:
        if np.median(seen.radius[hits]) < _SHEET:
            yield Spike(axis.name, axis.extent)
        return

    def placed(shares: Iterable[float]) -> tuple[float, ...]:
        return tuple(axis.low + axis.extent * round(float(share), 13) for share in shares)

    for group in groups:
        half, tail = np.ptp(at[group]) / 2, seen.tail[group].max()
        spans = [max(reach[group].max() - half, half)]
        while 2 * spans[-1] < tail - half:
            spans.append(min(_WIDENING * spans[-1], tail))
        flanks = placed(at[group[0]] + half + side * span for span in spans for side in (-1, 1))
        pointed = half < spans[0] / 100
        kinks = placed(at[group] if alone else at[group[:1]] if pointed else ()) if kinked else ()
        yield Spike(axis.name, flanks[1] - flanks[0], flanks, kinks)
