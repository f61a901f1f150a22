"""Solving on the whole domain at once, on ever finer meshes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.run import Candidate, Run
from pdec.training.scales import Scales
from pdec.training.splines.continuation import continued
from pdec.training.splines.fitting import transferred
from pdec.training.splines.fronts import lattice_system
from pdec.training.splines.inspection import fresh_points, inspect
from pdec.training.splines.ladder import Ladder, rescaled
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.newton import Fit, settle
from pdec.training.splines.refining import errors_of, finer_mesh
from pdec.training.splines.rows import Rows
from pdec.training.splines.smoothing import Smoothing, priors
from pdec.training.splines.start import affordable, first_mesh, first_model
from pdec.training.splines.trust import Trust
from pdec.training.splines.verdict import Jury
from pdec.training.system import System

_MOST_STEPS = 30
_LOST = 0.1
# Newton's method has failed if it ends this far from a minimum.
_UNSETTLED = 0.05
_MOST_FOR_RESTART = 3000


def solve_by_levels(run: Run, scales: Scales, survey: Sequence[Block]) -> Iterator[None]:
    """Yields after each level, and ends when no finer one would fit or help."""
    layout, ladder, first = run.module.layout, Ladder(run), scales
    goals = [block.goal for block in survey]
    goals += priors(layout, goals)
    jury, trust, smoothing = Jury(ladder.gauge, goals), Trust.first(scales, survey), Smoothing()
    mesh: Mesh | None = first_mesh(scales, survey)
    assert mesh is not None
    model, astray = first_model(mesh, scales, survey), False
    run.offer(ladder, Candidate(model))
    if stored := run.recall("levels"):
        mesh, model, astray, smoothing = stored["next"]
        scales = replace(scales, sizes=stored["sizes"], unknowns=model.unknowns)
        noises = dict(zip(trust.noises, stored["noises"], strict=True))
        trust = replace(trust, level=stored["trust"], noises=noises)
        ladder.restore(stored["ladder"])
        jury.restore(stored["jury"])
        yield
    while mesh is not None:
        rows = Rows(mesh, scales, goals, trust.weights, trust.level * smoothing.strength)
        starts = [model]
        if astray and not layout.observations and len(model.weights) <= _MOST_FOR_RESTART:
            # A long step, or a mesh that was too coarse, may have led to a false minimum.
            anew = transferred(first_model(mesh, first, survey), mesh, scales)
            starts.append(continued(run, lattice_system(run, rows, anew)))
        system, fit = _best_fit(run, rows, starts, min(max(1e-3 * ladder.estimate, 1e-14), 1e-5))
        found = inspect(run, rows, fit.model, fresh_points(mesh))
        smoothing = smoothing.after(system.blocks, fit)
        errors = errors_of(found.squares, mesh, 0.0 if len(mesh.knots) == 1 else 0.25)
        local = max(found.local, *(float(own.max()) for own in errors))
        ladder.climb(jury.verdict(system, rows, fit, found, smoothing.spare), local)
        run.tell("splines", fit.loss / system.rows, len(model.weights), system.rows)
        if ladder.stalled or jury.hopeless or not math.isfinite(fit.loss):
            return
        model, astray = (
            rescaled(fit.model),
            fit.steps > 1 and max(fit.slack, 10 * jury.imbalance) > _UNSETTLED,
        )
        trust = trust.after(system.blocks, fit.residual, found.local, len(model.weights))
        del system, fit
        scales = replace(scales.resized(ladder.sizes(scales)), unknowns=model.unknowns)
        # A fit far from the truth may have collapsed, and looks smooth where it is most wrong.
        collapsed = not layout.observations and ladder.estimate > max(_LOST, 30 * local)
        lost = len(mesh.knots) == 1 or collapsed
        if mesh := finer_mesh(mesh, errors, lost, ladder.close, partial(affordable, layout=layout)):
            model = transferred(model, mesh, scales)
        state = {
            "next": (mesh, model, astray, smoothing),
            "sizes": scales.sizes,
            "trust": trust.level,
            "noises": tuple(trust.noises.values()),
            "ladder": ladder.state,
            "jury": jury.state,
        }
        run.mark("levels", state)
        if not ladder.close:
            yield


def _best_fit(run: Run, rows: Rows, starts: Sequence[Model], enough: float) -> tuple[System, Fit]:
    """The rows' weights follow the start, so fits from several are compared on plain rows."""
    systems = [lattice_system(run, rows, start) for start in starts]
    fits = [(system, settle(run, system, enough, _MOST_STEPS)) for system in systems]
    if len(fits) == 1:
        return fits[0]
    plain = rows.on_lattice()

    def loss(pair: tuple[System, Fit]) -> float:
        model = pair[1].model
        residual = System(run.module, model, plain, run.workers).residual(model.weights)
        return float(residual.square().sum().nan_to_num(math.inf))

    return min(fits, key=loss)
