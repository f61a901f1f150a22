"""Adam and L-BFGS from `torch.optim`, one iteration at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

# The loss and its gradient at some weights.
Objective = Callable[[Tensor], tuple[Tensor, Tensor]]

_HISTORY = 50
_MOST_EVALUATIONS = 26
# torch learns no curvature from a step that gains less than 1e-10, so the loss starts this large.
_FIRST_LOSS = 1e12


class Adam:
    """`loss` is the one before the latest step. `objective` may change between steps."""

    def __init__(self, objective: Objective, weights: Tensor, rate: float) -> None:
        self.objective = objective
        self.weights = weights.clone()
        self.loss = weights.new_tensor(math.inf)
        self._optimiser = torch.optim.Adam([self.weights], lr=rate)

    def step(self) -> bool:
        self.loss, self.weights.grad = self.objective(self.weights)
        self._optimiser.step()
        return True

    @property
    def state(self) -> dict[str, Any]:
        """A copy of the rate and the moments."""
        moments = {key: own.clone() for key, own in self._optimiser.state[self.weights].items()}
        return {"rate": self._optimiser.defaults["lr"], "moments": moments}

    def restore(self, moments: Mapping[str, Tensor]) -> None:
        state = {0: {key: own.clone() for key, own in moments.items()}}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})


class Lbfgs:
    """`weights` and `loss` are always those of an accepted step, never a line search's trial.

    They are on the CPU, because torch's L-BFGS would wait for a GPU twice for each stored step.
    """

    def __init__(self, objective: Objective, weights: Tensor) -> None:
        self.objective = objective
        self.weights = weights.cpu().clone()
        self._device = weights.device
        self.loss, gradient = self._at(self.weights)
        self._latest = (self.weights, self.loss, gradient)
        self._forget()

    def step(self) -> bool:
        """Whether the loss fell, if need be after forgetting the curvature."""
        if self._advance():
            return True
        self._forget()
        return self._advance()

    def _forget(self) -> None:
        self._trial = self.weights.clone()
        self._gain = _FIRST_LOSS / max(float(self.loss), 1e-200)
        self._optimiser = torch.optim.LBFGS(
            [self._trial],
            max_iter=1,
            max_eval=_MOST_EVALUATIONS,
            tolerance_grad=0.0,
            tolerance_change=0.0,
            history_size=_HISTORY,
            line_search_fn="strong_wolfe",
        )

    def _advance(self) -> bool:
        if not 0 < float(self.loss) < math.inf:
            return False
        self._optimiser.step(self._closure)
        weights, loss, _ = self._evaluated()
        if not loss < self.loss:
            return False
        self.weights, self.loss = weights, loss
        return True

    def _evaluated(self) -> tuple[Tensor, Tensor, Tensor]:
        # Each iteration starts where the last line search ended.
        if not torch.equal(self._latest[0], self._trial):
            weights = self._trial.clone()
            self._latest = (weights, *self._at(weights))
        return self._latest

    def _at(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        loss, gradient = self.objective(weights.to(self._device))
        return loss.cpu(), gradient.cpu()

    def _closure(self) -> float:
        _, loss, gradient = self._evaluated()
        # The line search backs away from a high plateau, but not from a NaN or an overflow.
        if not (loss < 1e12 * self.loss and gradient.isfinite().all()):
            loss, gradient = 2 * self.loss, torch.zeros_like(gradient)
        self._trial.grad = self._gain * gradient
        return self._gain * float(loss)
