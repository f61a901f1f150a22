"""One pass through an evolution: windows whose length and mesh follow the local error."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.layout import Need
from pdec.models.model import Model, value_needs
from pdec.runtime.forms import Site
from pdec.training.advice import trouble
from pdec.training.run import Run
from pdec.training.scales import Scales
from pdec.training.splines.banded import TooLarge
from pdec.training.splines.evolution import Evolution
from pdec.training.splines.fitting import fitted, grid_points, on_grid, spline_of, transferred
from pdec.training.splines.fronts import lattice_system, leakage
from pdec.training.splines.inspection import fresh_points, inspect, modal_squares, smooth_residual
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.newton import settle
from pdec.training.splines.refining import errors_of, finest, widths_for
from pdec.training.splines.rows import Rows
from pdec.training.splines.start import affordable

# By the number of axes: the most cells along a window.
_CELLS = {1: 24, 2: 14, 3: 6, 4: 3}
_MOST_TRIES = 40
_MOST_STEPS = 8
_LENIENCE = 4.0
_LATER = 0.5
_DRIFT = 2.0
_SHORTEST = 1e-11


class Breakdown(Exception):
    """The solution cannot be followed further. The message says where."""


@dataclass(frozen=True, eq=False)
class Window:
    """`local` is its part of the whole domain's RMS local error; `errors` are its slabs'.

    `drift` is the error that the smooth part of its residual adds up to. It is large when least
    squares has steered the solution round an event that the mesh cannot resolve. A
    `cramped` window missed the aim, because no finer mesh would fit in memory.
    """

    mesh: Mesh
    model: Model
    end: float
    errors: list[Array]
    local: float
    slack: float
    loss: float
    rows: int
    trouble: str
    drift: float = 0.0
    leakage: float = 0.0
    cramped: bool = False


def joined(whole: Model, windows: Sequence[Window]) -> Model:
    pieces = tuple(piece for window in windows for piece in window.model.pieces)
    return replace(whole, pieces=pieces or whole.pieces)


def local_error(windows: Sequence[Window]) -> float:
    return math.hypot(*(window.local for window in windows))


def total_leakage(windows: Sequence[Window]) -> float:
    return sum(math.sqrt(window.leakage) for window in windows) ** 2


@dataclass(frozen=True, eq=False)
class March:
    """`guide` is an earlier pass, from which each window starts while the two agree."""

    run: Run
    evolution: Evolution
    aim: float
    guide: Model | None

    @property
    def column(self) -> int:
        return self.run.module.layout.domain.index(self.evolution.axis.name)

    @property
    def name(self) -> str:
        """Of the pass's bookmarks. Passes differ in their aim, or in their viscosity."""
        inputs = [goal.inputs for goal in self.evolution.lasting if goal.inputs]
        return f"{'viscous' if inputs else 'plain'} pass {self.aim:.9e}"

    def windows(self, mesh: Mesh, model: Model, scales: Scales) -> Iterator[Window]:
        """Those that were finished before a resume come first, as they were stored."""
        stored, done = self.run.recall(self.name) or (), list[Window]()
        while not done or done[-1].end != self.evolution.end:
            if done:
                scales = _grown(scales, done[-1].model)
            if len(done) < len(stored):
                done.append(stored[len(done)])
            else:
                last = done[-1] if done else None
                ahead = self._following(last) if last else self._capped(mesh)
                done.append(self._accepted(ahead, last.model if last else model, scales, last))
                self.run.mark(self.name, tuple(done))
            yield done[-1]

    def _accepted(self, mesh: Mesh, source: Model, scales: Scales, last: Window | None) -> Window:
        model, first = self._started(mesh, source, scales, last), 0
        place = (self.name, last.end if last else None)
        if (stored := self.run.recall("attempt")) and stored[0] == place:
            first, mesh, model = stored[1:]
        for tries in range(first, _MOST_TRIES):
            self.run.mark("attempt", (place, tries, mesh, model))
            window = self._solved(mesh, model, scales, last)
            settled = window.slack <= max(_LENIENCE * self.aim, 1e-9)
            drifted = window.drift > max(_DRIFT * self.aim, 1e-11)
            if settled and not drifted and self._is_fine(window):
                return window
            # An error that two refinements have not cured falls slowly, as at a singularity.
            order = 2 if tries >= 2 else 5
            finer = mesh.with_widths(widths_for(mesh, window.errors, self.aim, 0.7, order))
            if window.slack <= 1e-2 and not drifted:
                mesh = self._capped(finer)
                if settled and not affordable(mesh, model.layout):
                    return replace(window, cramped=True)
                model = transferred(window.model, mesh, scales)
            else:
                breaks = self._breaks(mesh)
                mesh = self._spanning(
                    mesh, breaks[0] + (breaks - breaks[0]) / (2 if drifted else 4)
                )
                model = self._started(mesh, source, scales, last)
        raise self._breakdown(mesh)

    def _solved(self, mesh: Mesh, model: Model, scales: Scales, last: Window | None) -> Window:
        run, breaks = self.run, self._breaks(mesh)
        share = abs(breaks[-1] - breaks[0]) / self.evolution.axis.extent
        if share < _SHORTEST:
            raise self._breakdown(mesh)
        if not affordable(mesh, model.layout):
            raise TooLarge
        goals = self.evolution.goals(breaks[0], last.model if last else None)
        rows = Rows(mesh, scales, goals)
        system = lattice_system(run, rows, model)
        fit = settle(run, system, max(0.1 * self.aim, 1e-14), _MOST_STEPS)
        found = inspect(run, rows, fit.model, 256 + int(share * fresh_points(mesh)))
        # Errors last, however short their window. Only the first window's count for less,
        # since conditions that clash at the start would have it refined without end.
        alone = len(mesh.knots) == 1
        weight = 1.0 if alone else math.sqrt(share) if last is None else _LATER
        squares = list(found.squares)
        if not alone:
            modal = modal_squares(rows, system.blocks, fit.residual, self.column)
            squares[self.column] = np.maximum(squares[self.column], modal)
        # An error in a thin front displaces it, so after the start each slab counts in full.
        locality = 0.0 if alone or last else 0.5
        errors = [weight * own for own in errors_of(squares, mesh, locality)]
        local, loss = math.sqrt(share) * found.local, fit.loss / system.rows
        words = trouble(mesh.domain, found.pools)
        window = Window(
            mesh, fit.model, breaks[-1], errors, local, fit.slack, loss, system.rows, words
        )
        if not self._is_fine(window):
            return window

        def lengths(site: Site, need: Need) -> list[float]:
            spans = scales.spans(site, need)
            spans[self.column] = abs(breaks[-1] - breaks[0]) / 2
            return spans

        drift = weight * smooth_residual(rows, system.blocks, fit.residual, lengths)
        return replace(window, drift=drift, leakage=leakage(system, fit.model, rows))

    def _is_fine(self, window: Window) -> bool:
        """Cells that cannot shrink any more are let pass: the passes' distance will show them."""
        whole = self.run.module.layout.domain.axes
        return all(
            ((errors <= max(_LENIENCE * self.aim, 1e-13)) | (knots.widths < 2 * least)).all()
            for knots, errors, axis in zip(window.mesh.knots, window.errors, whole, strict=True)
            for least in [finest(knots, len(whole)) * (axis.name != self.evolution.axis.name)]
        )

    def _started(self, mesh: Mesh, source: Model, scales: Scales, last: Window | None) -> Model:
        """The last state held still, plus the guide's change from there if the guide is close."""
        if last is None:
            return transferred(source, mesh, scales)

        def values(index: int, lines: Sequence[Array]) -> Array:
            piece = source.pieces[index]
            held = on_grid(piece, lines)
            if self.guide is None or piece.material:
                return held
            points = grid_points(mesh, piece, lines)
            at = torch.from_numpy(points.reshape(-1, points.shape[-1]))
            needs = [need for need in value_needs(source.layout) if need.field in piece.fields]
            guide = self.guide.derivatives(needs, at).numpy().reshape(held.shape)
            along = [axis.name for axis in piece.basis.axes].index(self.evolution.axis.name)
            edge = [0 if self.evolution.forward else -1]
            gap = (held - guide).take(edge, axis=along + 1)
            close = np.mean((gap.T / piece.sizes) ** 2) < 0.03**2
            return np.asarray(guide + gap if close else held)

        return fitted(source, mesh, scales, values)

    def _following(self, window: Window) -> Mesh:
        mesh = window.mesh
        widths = widths_for(mesh, window.errors, self.aim, 0.5, 7)
        steps = widths[self.column] if self.evolution.forward else widths[self.column][::-1]
        tail = steps[-3:]
        ratio = min(max((tail[-1] / tail[0]) ** 0.5, 1.0), 1.3) if len(widths) > 1 else 1.0
        widths[self.column] = mesh.knots[self.column].widths
        step = tail[-1] if len(widths) > 1 else steps[len(steps) // 2 :].min()
        ahead = np.append(0.0, np.cumsum(step * ratio ** np.arange(_CELLS[len(widths)])))
        stop = self.evolution.stop_after(window.end)
        left = abs(stop - window.end)
        if left < 1.15 * ahead[-1]:
            ahead = ahead[: max(int(np.searchsorted(ahead, left)), 2) + 1]
            breaks = window.end + ahead / ahead[-1] * (stop - window.end)
            breaks[-1] = stop
        else:
            breaks = window.end + (ahead if self.evolution.forward else -ahead)
        following = self._spanning(mesh.with_widths(widths), breaks)
        fits = affordable(following, window.model.layout)
        return following if fits else self._spanning(mesh, breaks)

    def _capped(self, mesh: Mesh) -> Mesh:
        breaks, most = self._breaks(mesh), _CELLS[len(mesh.knots)]
        stop = self.evolution.stop_after(breaks[0])
        reached = np.abs(breaks - breaks[0]) < abs(stop - breaks[0]) * (1 - 1e-9)
        breaks = breaks if reached.all() else np.append(breaks[reached], stop)
        return self._spanning(mesh, breaks if len(breaks) <= 1.5 * most else breaks[: most + 1])

    def _breaks(self, mesh: Mesh) -> Array:
        """From the window's start to its end."""
        breaks = mesh.knots[self.column].breaks
        return breaks if self.evolution.forward else breaks[::-1]

    def _spanning(self, mesh: Mesh, breaks: Array) -> Mesh:
        breaks = np.sort(breaks)
        if not (np.diff(breaks) > 0).all():
            raise self._breakdown(mesh)
        domain = self.run.module.layout.domain.clipped(self.evolution.axis.name, *breaks[[0, -1]])
        return mesh.with_breaks(self.column, breaks, domain, breaks[[0, -1]])

    def _breakdown(self, mesh: Mesh) -> Breakdown:
        at = f"{self.evolution.axis.name} = {self._breaks(mesh)[0]:.6g}"
        return Breakdown(f"The solution blows up, or grows too rough to follow, near {at}.")


def _grown(scales: Scales, model: Model) -> Scales:
    """Sizes that keep up with growing fields, so that the error stays a relative one."""
    sizes = dict(scales.sizes)
    for piece in model.pieces:
        spline = spline_of(piece)
        values = on_grid(piece, [knots.middles for knots in spline.knots])
        for name, own, offset in zip(piece.fields, values, piece.offsets, strict=True):
            sizes[name] = max(sizes[name], float(np.quantile(np.abs(own - offset), 0.7)))
    return replace(scales, sizes=sizes)
