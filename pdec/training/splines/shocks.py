"""Shocks, as the limit of passes with ever less artificial viscosity."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pdec.geometry import Place
from pdec.geometry.formula import Array
from pdec.layout import Form, Layout, Need, Probe
from pdec.training.goals import Block, Goal
from pdec.training.run import Candidate, Run
from pdec.training.scales import Scales
from pdec.training.splines.evolution import Evolution
from pdec.training.splines.ladder import Ladder
from pdec.training.splines.marching import solve_by_windows
from pdec.training.splines.start import first_mesh, first_model
from pdec.training.splines.tracking import Tracking, end_derivatives
from pdec.training.splines.windows import (
    Breakdown,
    March,
    Window,
    joined,
    local_error,
    total_leakage,
)

# Viscosity over (wave speed x the distance that waves travel), in the first pass; and its fall.
_FIRST, _STRIDE, _LEAST = 1e-2, 3.0, 1e-7
# The local aim over that number. Least squares slows a shock unless its layer is well resolved.
_AIM = 8e-4
_LEAKING = 1e-6
# In units of viscosity over wave speed.
_THINNEST = 2.0
# Below this viscosity, a front that steepens by less than this factor in a pass is no shock.
_TELLING, _STEEPENING = 2e-3, 1.3
_SMEARED = "The solution has a shock, which is smeared over a thin layer."
_SLOW = "At a shock the error falls slowly: allow more --time, or ask for a looser --tol."


def solve_with_shocks(
    run: Run, scales: Scales, survey: Sequence[Block], evolution: Evolution
) -> Iterator[None]:
    """Marches the equations as written, for as long as the solution shows no shock."""
    leaks: list[float] = []
    plain = solve_by_windows(run, scales, survey, evolution, lambda own: leaks.append(own.leakage))
    if any(term.viscous for term in run.module.layout.terms) and evolution.forward:
        for _ in plain:
            yield
            if max(leaks, default=0.0) > _LEAKING:
                break
        yield from _vanishing(run, scales, survey, evolution)
    yield from plain


def _vanishing(
    run: Run, scales: Scales, survey: Sequence[Block], evolution: Evolution
) -> Iterator[None]:
    """Ends if a pass fails, or if the solution turns out to have no shock."""
    ladder, mesh, layout = Ladder(run), first_mesh(scales, survey), run.module.layout
    whole = model = first_model(mesh, scales, survey)
    speeds, share, steepest = wave_speeds(scales, survey), _FIRST, 0.0
    reach = np.minimum([a.extent for a in layout.domain.space], speeds * evolution.axis.extent)
    outlets = _outlets(layout, [block for block in survey if block.goal in evolution.lasting])
    evolution = replace(evolution, lasting=(*evolution.lasting, *outlets))
    while share > _LEAST and speeds.any():
        viscous = _viscous(evolution, layout, share * speeds * reach)
        aim, windows = _AIM * share, []
        march = March(run, viscous, aim, None)
        if len(mesh.knots) == 2:
            march = Tracking(run, viscous, aim, None, 2 * speeds[0], _THINNEST * share * reach[0])
        try:
            for window in march.windows(mesh, model, scales):
                windows.append(window)
                run.tell("shocks", window.loss, len(window.model.weights), window.rows)
                yield
        except Breakdown:
            return
        floor = max(total_leakage(windows), local_error(windows))
        smeared = Candidate(joined(whole, windows), floor, _SMEARED, remedy=_SLOW)
        ladder.climb(smeared, math.sqrt(share))
        yield
        moments = [replace(windows[0], end=evolution.start), *windows]
        before, steepest = steepest, max(_steepness(own, reach) for own in moments)
        if share < _TELLING and steepest < _STEEPENING * before:
            return
        if any(window.cramped for window in windows):
            return
        mesh, model, share = windows[0].mesh, windows[0].model, share / _STRIDE


def wave_speeds(scales: Scales, survey: Sequence[Block]) -> Array:
    """Along each axis of space, for fields of their typical size: the largest |c| at which
    A_x - c A_t is singular, where the equations are A_t u_t + A_x u_x + ... = 0."""
    layout = scales.module.layout
    domain, names = layout.domain, [field.name for field in layout.fields]
    speeds = np.zeros(len(domain.space))
    for excitement in (0.7, -0.6):
        matrices = _symbol(scales, survey, excitement, names)
        in_time = np.linalg.pinv(matrices[len(domain.space)])
        for k in range(len(speeds)):
            fastest = np.abs(np.linalg.eigvals(in_time @ matrices[k])).max(1)
            speeds[k] = max(speeds[k], np.quantile(fastest, 0.9))
    return speeds


def _symbol(scales: Scales, survey: Sequence[Block], level: float, names: list[str]) -> Array:
    """`[axes, n, equations, fields]`, free of units. An algebraic equation is differentiated."""
    domain, rows = scales.module.layout.domain, []
    for block in (block for block in survey if block.goal.kind == "equation"):
        slopes = scales.slopes(block.placed, level).by_site[0].numpy()
        own = np.zeros((len(domain.axes) + 1, block.placed.count, len(slopes), len(names)))
        for k, need in enumerate(block.placed.sites[0].needs):
            axis = need.orders.index(1) if any(need.orders) else -1
            own[axis, :, :, names.index(need.field)] = slopes[:, k].T * scales.sizes[need.field]
        own[len(domain.space)] += own[-1] * ~own[:-1].any(axis=(0, 1, 3)).reshape(-1, 1)
        rows.append(own[:-1] / (np.abs(own[len(domain.space)]).max(-1, keepdims=True) + 1e-300))
    count = min(own.shape[1] for own in rows)
    return np.nan_to_num(np.concatenate([own[:, :count] for own in rows], axis=2))


def _viscous(evolution: Evolution, layout: Layout, viscosities: Array) -> Evolution:
    forms = {term.form: term.viscous for term in layout.terms if term.viscous}
    names = (f"viscosity.{axis.name}" for axis in layout.domain.space)
    inputs = tuple(zip(names, viscosities.tolist(), strict=True))
    lasting = [
        replace(goal, form=forms[goal.form], inputs=inputs) if goal.form in forms else goal
        for goal in evolution.lasting
    ]
    return replace(evolution, lasting=tuple(lasting))


def _outlets(layout: Layout, lasting: Sequence[Block]) -> Iterator[Goal]:
    """Diffusion needs a condition for every field on every side. No slope disturbs least."""
    conditions = [block for block in lasting if block.goal.kind == "condition"]
    for column, axis in enumerate(layout.domain.space):
        orders = tuple(int(name == axis.name) for name in layout.domain.names)
        for side in () if axis.periodic else (axis.low, axis.high):
            held = {
                need.field
                for block in conditions
                if (np.abs(block.sample.points[:, column] - side) <= axis.tolerance).any()
                for site in block.placed.sites
                for need in site.needs
            }
            for name in (field.name for field in layout.fields if field.name not in held):
                form = Form("", (Probe((Need("slope", name, orders),)),))
                yield Goal("outlet", "condition", form, Place(fixed=((axis.name, side),)))


def _steepness(window: Window, reach: Array) -> float:
    """The steepest slope at the window's end."""
    units = np.eye(len(window.mesh.knots), dtype=int)[: len(reach)].tolist()
    slopes = [np.abs(end_derivatives(window, tuple(orders))).max() for orders in units]
    return float((reach * slopes).max())
