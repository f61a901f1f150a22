"""Solving on the whole domain at once, on ever finer meshes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pdec.geometry.formula import Array
from pdec.layout import Layout
from pdec.training.advice import trouble
from pdec.training.goals import Block
from pdec.training.run import Candidate, Run
from pdec.training.scales import Scales
from pdec.training.splines.doubts import Doubt, undetermined
from pdec.training.splines.fitting import transferred
from pdec.training.splines.fronts import lattice_system, leakage
from pdec.training.splines.inspection import inspect, smooth_residual
from pdec.training.splines.ladder import Ladder, rescaled
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.newton import Fit, settle
from pdec.training.splines.refining import errors_of, widths_for
from pdec.training.splines.rows import Rows
from pdec.training.splines.smoothing import Smoothing, priors
from pdec.training.splines.start import affordable, first_mesh, first_model
from pdec.training.splines.trust import Trust
from pdec.training.system import System
from pdec.training.uncertainty import deviations

_FRESH_POINTS = 8192
_MOST_STEPS = 40
# By the number of axes: how many times more cells a level has.
_GROWTH = {1: 1.4, 2: 2.1, 3: 2.4, 4: 2.6}
_DECADES, _LEAST_DECADES = 1.7, 0.15
_LEAST_REFINEMENT, _EVERYWHERE = 0.9, 1.3
_LOST, _SURE = 0.1, 0.01
_MORE_FACTS = "Add conditions or data that tell those values apart, or fix one of them."


def solve_by_levels(run: Run, scales: Scales, survey: Sequence[Block]) -> Iterator[None]:
    """Yields after each level, and ends when no finer one would fit or help."""
    goals, ladder = [block.goal for block in survey], Ladder(run)
    mesh: Mesh | None = first_mesh(scales, survey)
    assert mesh is not None
    model, trust = first_model(mesh, scales, survey), Trust.first(scales, survey)
    run.offer(ladder, Candidate(model))
    goals += priors(model.layout, goals)
    doubts, unsure, smoothing = 0, True, Smoothing()
    while mesh is not None:
        rows = Rows(mesh, scales, goals, trust.weights, trust.level * smoothing.strength)
        system = lattice_system(run, rows, model)
        fit = settle(run, system, min(max(1e-3 * ladder.estimate, 1e-14), 1e-4), _MOST_STEPS)
        found = inspect(run, rows, fit.model, _FRESH_POINTS)
        floor = max(found.local, fit.slack, smooth_residual(rows, system.blocks, fit.residual))
        floor = max(floor, leakage(system, fit.model, rows))
        # The test is dear, and only data can leave open on a fine mesh what a coarse one fixed.
        tested = fit.solver is not None and floor < _LOST and (unsure or bool(trust.noises))
        doubt = undetermined(fit.solver, ladder.gauge) if tested and fit.solver else Doubt()
        unsure = bool(doubt.names) if tested and floor < _SURE else unsure
        candidate = _assessed(system, fit, floor, trouble(mesh.domain, found.pools), doubt)
        smoothing = smoothing.after(system.blocks, fit)
        if smoothing.spare < 1:
            loose = Doubt(tuple(dict.fromkeys(g.label for g in goals if g.kind == "prior")))
            candidate = Candidate(fit.model, 1.0, loose.words, remedy=_MORE_FACTS)
        errors = errors_of(found.squares, mesh, 0.0 if len(mesh.knots) == 1 else 0.25)
        local = max(found.local, *(float(own.max()) for own in errors))
        ladder.climb(candidate, local)
        run.tell("splines", fit.loss / system.rows, len(model.weights), system.rows)
        doubts = doubts + 1 if candidate.remedy else 0
        if ladder.stalled or (doubts > 2 and found.local < 1e-4) or not math.isfinite(fit.loss):
            return
        model = rescaled(fit.model)
        trust = trust.after(system.blocks, fit.residual, found.local, len(model.weights))
        del system, fit
        yield
        scales = replace(scales.resized(ladder.sizes(scales)), unknowns=model.unknowns)
        # A fit far from the truth may have collapsed, and looks smooth where it is most wrong.
        lost = len(mesh.knots) == 1 or (ladder.estimate > _LOST and local < ladder.estimate / 30)
        if mesh := _finer(mesh, errors, model.layout, _EVERYWHERE if lost else _LEAST_REFINEMENT):
            model = transferred(model, mesh, scales)


def _assessed(system: System, fit: Fit, floor: float, words: str, doubt: Doubt) -> Candidate:
    solver = fit.solver
    if solver is None:
        return Candidate(fit.model, floor, words)
    if doubt.names:
        return Candidate(fit.model, max(floor, doubt.size, 1.0), doubt.words, remedy=_MORE_FACTS)

    def respond(load: Array) -> Array:
        return solver.linear.jvp(solver(np.zeros(system.rows), 0.0, load))

    return Candidate(
        fit.model, floor, words, deviations(fit.model, system.blocks, fit.residual, respond)
    )


def _finer(mesh: Mesh, errors: Sequence[Array], layout: Layout, least: float) -> Mesh | None:
    """The mesh with the lowest even error among those that have grown by the usual factor."""

    def cells(mesh: Mesh) -> int:
        return math.prod(knots.cells for knots in mesh.knots)

    def aiming(power: float) -> Mesh:
        return mesh.with_widths(widths_for(mesh, errors, 10**power, least))

    most = _GROWTH[len(mesh.knots)] * cells(mesh)
    top = high = math.log10(max(*(np.nan_to_num(own).max() for own in errors), 1e-19))
    low = high - _DECADES
    if cells(finer := aiming(low)) <= most and affordable(finer, layout):
        return finer
    for _ in range(7):
        trial = aiming(middle := (low + high) / 2)
        fits = cells(trial) <= most and affordable(trial, layout)
        low, high = (low, middle) if fits else (middle, high)
    finer = aiming(low) if affordable(aiming(low), layout) else aiming(high)
    cramped = not affordable(aiming(low), layout) and high > top - _LEAST_DECADES
    return None if cramped or not affordable(finer, layout) else finer
