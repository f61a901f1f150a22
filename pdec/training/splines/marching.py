"""Solving an evolution window by window, in passes that each aim at a smaller local error."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.run import Candidate, Run, Spent
from pdec.training.scales import Scales
from pdec.training.splines.banded import TooLarge
from pdec.training.splines.evolution import Evolution
from pdec.training.splines.ladder import Ladder
from pdec.training.splines.refining import widths_for
from pdec.training.splines.start import first_mesh, first_model
from pdec.training.splines.windows import Breakdown, March, Window

# By the number of axes.
_FIRST_AIM = {1: 1e-5, 2: 1e-3, 3: 1e-2, 4: 1e-2}
_SHORTEN = "If the solution does blow up there, end the span before it."
_LEAST_AIM, _ROUNDING = 1e-15, 1e-13
# How much smaller the next aim is. Near the tolerance, short strides give a sharper estimate.
_SHORT_STRIDE, _STRIDE, _LONG_STRIDE, _FAR = 2.0, 8.0, 40.0, 300.0


def solve_by_windows(
    run: Run,
    scales: Scales,
    survey: Sequence[Block],
    evolution: Evolution,
    watch: Callable[[Window], None] = lambda window: None,
) -> Iterator[None]:
    """Yields after each pass, and ends when no finer pass would fit or help."""
    ladder, mesh = Ladder(run), first_mesh(scales, survey)
    model, guide, aim = first_model(mesh, scales, survey), None, _FIRST_AIM[len(mesh.knots)]
    whole = model
    run.offer(ladder, Candidate(model))
    aims, stored = [], list(run.recall("aims") or ())
    while stored or (aim >= _LEAST_AIM and not ladder.stalled):
        # Stored passes are gone through again at no cost, which rebuilds the ladder.
        aims.append(aim := stored.pop(0) if stored else aim)
        run.mark("aims", (*aims, *stored))
        windows: list[Window] = []
        try:
            for window in March(run, evolution, aim, guide).windows(mesh, model, scales):
                windows.append(window)
                watch(window)
                run.tell("windows", window.loss, len(window.model.weights), window.rows)
        except Breakdown as failure:
            if guide is None:
                partial = Candidate(_joined(whole, windows), trouble=str(failure), remedy=_SHORTEN)
                run.offer(ladder, partial)
            return
        except (TooLarge, Spent, KeyboardInterrupt):
            if guide is None:
                words = _unfinished(evolution, windows)
                run.offer(ladder, Candidate(_joined(whole, windows), trouble=words))
            raise
        guide = _joined(whole, windows)
        local = math.hypot(*(window.local for window in windows))
        worst = max(windows, key=lambda window: window.local)
        leaks = sum(math.sqrt(window.leakage) for window in windows) ** 2
        floor = max(local, leaks, *(window.slack for window in windows))
        reached = max(float(own.max()) for window in windows for own in window.errors)
        ladder.climb(Candidate(guide, floor, worst.trouble), max(local, reached))
        if not ladder.close:
            yield
        if any(window.cramped for window in windows):
            return
        scales = scales.resized(ladder.sizes(scales, grow=False))
        far = _FAR * run.settings.tol < ladder.estimate < math.inf and len(mesh.knots) < 3
        aim = min(aim, max(reached, _ROUNDING) / 2) / (
            _SHORT_STRIDE if ladder.close else _LONG_STRIDE if far else _STRIDE
        )
        first = windows[0]
        mesh, model = (
            first.mesh.with_widths(widths_for(first.mesh, first.errors, aim, 0.7, 5)),
            first.model,
        )


def _joined(whole: Model, windows: Sequence[Window]) -> Model:
    pieces = tuple(piece for window in windows for piece in window.model.pieces)
    return replace(whole, pieces=pieces or whole.pieces)


def _unfinished(evolution: Evolution, windows: Sequence[Window]) -> str:
    reached = windows[-1].end if windows else evolution.start
    return f"The solution was followed only as far as {evolution.axis.name} = {reached:.6g}."
