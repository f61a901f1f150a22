"""Solving an evolution window by window, in passes that each aim at a smaller local error."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.run import Candidate, Run, Spent
from pdec.training.scales import Scales
from pdec.training.splines.banded import TooLarge
from pdec.training.splines.evolution import Evolution
from pdec.training.splines.ladder import Ladder
from pdec.training.splines.refining import widths_for
from pdec.training.splines.start import first_mesh, first_model
from pdec.training.splines.windows import (
    Breakdown,
    March,
    Window,
    joined,
    local_error,
    total_leakage,
)

# By the number of axes.
_FIRST_AIM = {1: 1e-5, 2: 1e-3, 3: 1e-2, 4: 1e-2}
_SHORTEN = "If the solution does blow up there, end the span before it."
_LEAST_AIM, _ROUNDING = 1e-15, 1e-13
# How much smaller the next aim is. Near the tolerance, short strides give a sharper estimate.
_SHORT_STRIDE, _STRIDE, _LONG_STRIDE, _FAR = 2.0, 8.0, 40.0, 30.0
# With no estimate yet, the error is taken to be this many times its floor.
_ABOVE_FLOOR = 10.0
_CHEAP = 12_000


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
        except (Breakdown, TooLarge, Spent, KeyboardInterrupt) as failure:
            if guide is None:
                run.offer(ladder, _unfinished(evolution, whole, windows, failure))
            if isinstance(failure, Breakdown):
                return
            raise
        guide, local = joined(whole, windows), local_error(windows)
        worst = max(windows, key=lambda window: window.local)
        floor = max(local, total_leakage(windows), *(window.slack for window in windows))
        reached = max(float(own.max()) for window in windows for own in window.errors)
        ladder.climb(Candidate(guide, floor, worst.trouble), max(local, reached))
        if not ladder.close:
            yield
        if any(window.cramped for window in windows):
            return
        scales = scales.resized(ladder.sizes(scales, grow=False))
        error = ladder.estimate if ladder.estimate < math.inf else _ABOVE_FLOOR * floor
        far = error > _FAR * run.settings.tol and len(mesh.knots) < 3 and _is_cheap(guide)
        aim = min(aim, max(reached, _ROUNDING) / 2) / (
            _SHORT_STRIDE if ladder.close else _LONG_STRIDE if far else _STRIDE
        )
        first = windows[0]
        mesh, model = (
            first.mesh.with_widths(widths_for(first.mesh, first.errors, aim, 0.7, 5)),
            first.model,
        )


def _is_cheap(guide: Model) -> bool:
    """Such a pass is mostly overhead, so one that is much finer takes little longer."""
    return len(guide.weights) < _CHEAP


def _unfinished(
    evolution: Evolution, whole: Model, windows: Sequence[Window], failure: BaseException
) -> Candidate:
    if isinstance(failure, Breakdown):
        return Candidate(joined(whole, windows), trouble=str(failure), remedy=_SHORTEN)
    reached = windows[-1].end if windows else evolution.start
    words = f"The solution was followed only as far as {evolution.axis.name} = {reached:.6g}."
    return Candidate(joined(whole, windows), trouble=words)
