"""The error of the last of several ever finer fits, from how fast they close in on each other."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pdec.models.model import Model
from pdec.training.estimate import Gauge, Snapshot
from pdec.training.run import Candidate, Run
from pdec.training.scales import Scales

_SAFETY = 1.5
# Bounds on the share of the error that one refinement is taken to have left.
_LEAST_LEFT, _MOST_LEFT = 0.2, 0.85
_UNRELATED = 0.2
_FIRST_SHRINK = 30.0
_VAGUE, _EXACT = 2.0, 1e-11


class Ladder:
    """`close` asks for one short step more: the fit is probably good enough, but the fit before it
    was too coarse to tell how good."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.gauge = Gauge(run.module.layout.domain)
        self.estimate = math.inf
        self.distance = math.inf
        self._local = self._kept_local = self._least = self._kept = math.inf
        self._idle, self._fall, self.close = 0, 1.0, False
        self._last: Snapshot | None = None
        self._resolved = np.zeros(len(run.module.layout.fields), bool)

    def climb(self, candidate: Candidate, local: float) -> None:
        """`candidate.estimate` is a floor, and `local` the largest error that a cell shows.

        If each refinement leaves a share q of the error, a move of d leaves d q / (1 - q). Two fits
        can agree by chance, so the move before counts too, at the rate of the local errors.
        """
        now = self.gauge.snapshot(candidate.model)
        distance = math.inf if self._last is None else now.distance(self._last)
        fall = min(local / self._local, 1.0) if self._local else 1.0
        left = distance / self.distance if 0 < self.distance < _UNRELATED else math.sqrt(fall)
        left = (
            min(max(left, fall, _LEAST_LEFT), _MOST_LEFT) if distance < _UNRELATED else _MOST_LEFT
        )
        earlier = self.distance * self._fall * fall if self.distance < math.inf else 0.0
        self.estimate = max(_SAFETY * distance * left / (1 - left), earlier, candidate.estimate)
        likely = max(distance * fall, candidate.estimate)
        vague = self.estimate > max(_VAGUE * likely, _EXACT)
        self._fall, self.close = fall, not self.close and vague and likely < self.run.settings.tol
        if self._last is not None:
            self._resolved = now.resolved(self._last)
        self._last, self.distance, self._local = now, distance, local
        self._idle = 0 if self.estimate < 0.7 * self._least or fall < 0.01 else self._idle + 1
        self._least = min(self._least, self.estimate)
        if self.estimate <= self._kept or local < 0.5 * self._kept_local:
            self._kept, self._kept_local = self.estimate, local
            self.run.offer(self, replace(candidate, estimate=self.estimate))

    @property
    def state(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in ("run", "gauge")}
        return own | {"offer": self.run.offers[self]}

    def restore(self, state: Mapping[str, Any]) -> None:
        vars(self).update({name: state[name] for name in vars(self) if name in state})
        self.run.offer(self, state["offer"])

    @property
    def stalled(self) -> bool:
        """Far from resolved, many refinements may pass with no gain. Near rounding, none will."""
        if self._least < 1e-13:
            return True
        if self._idle >= 2 and self._least < 1e-8:
            return True
        return self._idle >= (3 if self._local < 1e-10 else 8 if self._local < 1e-6 else 30)

    def sizes(self, scales: Scales, grow: bool = True) -> Mapping[str, float]:
        """The fields' variations. One that may be noise or collapse shrinks a size only once."""
        assert self._last is not None
        sizes = np.array(list(scales.sizes.values()))
        spread = np.nan_to_num(self._last.values.std(axis=0), posinf=0.0)
        changed = (grow & (spread > 2 * sizes)) | (self._resolved & (spread < sizes / 2))
        # The spec's sizes are often far too large, which would make every local error look small.
        kept = np.clip(spread, sizes / _FIRST_SHRINK, sizes) if self.distance == math.inf else sizes
        return dict(zip(scales.sizes, np.where(changed, spread, kept).tolist(), strict=True))


def rescaled(model: Model) -> Model:
    """With each free unknown's weight counted in units of its own value."""
    constants = [c.at(c.value, c.unit) if c.free else c for c in model.constants]
    return replace(model, constants=tuple(constants))
