"""One network trained by several processes. The leader does all that a lone process would.

It sends each process a share of the rows. They answer with sums over their own rows, which are
all-reduced. So only the leader has a clock, makes decisions and saves.
"""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from pdec.errors import InputError
from pdec.models.model import Model
from pdec.runtime import ResidualModule
from pdec.training.dense import DenseLinearisation, damped_solver
from pdec.training.goals import Block
from pdec.training.gradient import loss_and_gradient
from pdec.training.system import Solve, System
from pdec.training.workers import Workers


class Disbanded(KeyboardInterrupt):
    """Another process has gone. The leader saves its best, as after Ctrl-C."""


class Member:
    """What one process knows. Each public method is a request that the leader may make."""

    def __init__(self, module: ResidualModule, workers: Workers) -> None:
        self.module, self.workers = module, workers

    def pose(self, model: Model, blocks: Sequence[Block], start: int, total: int) -> list[Tensor]:
        self.system = System(self.module, model, blocks, self.workers)
        self._own, self._total = slice(start, start + self.system.rows), total
        return []

    def residual(self, weights: Tensor) -> list[Tensor]:
        return [self._placed(self.system.residual(weights))]

    def gradient(self, weights: Tensor) -> list[Tensor]:
        return list(loss_and_gradient(self.system, weights))

    def linearise(self, weights: Tensor) -> list[Tensor]:
        self.linear = DenseLinearisation(self.system, weights)
        return [self._placed(self.linear.residual), self.linear.gradient, self.linear.gram]

    def jvp(self, step: Tensor) -> list[Tensor]:
        return [self._placed(self.linear.jvp(step))]

    def vjp(self, rows: Tensor) -> list[Tensor]:
        return [self.linear.vjp(rows[self._own])]

    def _placed(self, rows: Tensor) -> Tensor:
        whole = rows.new_zeros(self._total)
        whole[self._own] = rows
        return whole


def serve(member: Member, gpu: int) -> None:
    """Answers the leader until it has gone. What it holds on a GPU goes on this process's own."""

    def placed(storage: Any, location: str) -> Any:
        if location == "cpu":
            return storage
        if not torch.cuda.is_available():
            raise InputError("torch finds no GPU on this machine; use --device cpu")
        return storage.cuda(gpu % torch.cuda.device_count())

    try:
        while True:
            message = io.BytesIO(_scattered(None))
            request, arguments = torch.load(message, placed, weights_only=False)
            _summed(getattr(member, request)(*arguments))
    except Disbanded:
        return


@dataclass(frozen=True)
class SharedSystem:
    """Its rows run process by process."""

    leader: Member

    def residual(self, weights: Tensor) -> Tensor:
        return self.ask("residual", weights)[0]

    def loss_and_gradient(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        loss, gradient = self.ask("gradient", weights)
        return loss, gradient

    def ask(self, request: str, vector: Tensor) -> list[Tensor]:
        return self.ask_each(request, [(vector,)] * dist.get_world_size())

    def ask_each(self, request: str, arguments: Sequence[tuple[Any, ...]]) -> list[Tensor]:
        _scattered([b"", *(_packed((request, own)) for own in arguments[1:])])
        return _summed(getattr(self.leader, request)(*arguments[0]))


def shared_among(processes: int, system: System) -> SharedSystem | None:
    """`None` if there is no other process, or not a block for each."""
    if not 1 < processes <= len(system.blocks):
        return None
    shares = [system.blocks[rank::processes] for rank in range(processes)]
    starts = [0, *accumulate(sum(block.rows for block in own) for own in shares)]
    shared = SharedSystem(Member(system.module, system.workers))
    poses = [(system.model, own, starts[k], starts[-1]) for k, own in enumerate(shares)]
    shared.ask_each("pose", poses)
    return shared


class SharedLinearisation:
    def __init__(self, system: SharedSystem, weights: Tensor) -> None:
        self.system = system
        self.residual, self.gradient, self.gram = system.ask("linearise", weights)

    def factor(self, damping: float) -> Solve | None:
        return damped_solver(self.gram, damping)

    def jvp(self, step: Tensor) -> Tensor:
        return self.system.ask("jvp", step)[0]

    def vjp(self, rows: Tensor) -> Tensor:
        return self.system.ask("vjp", rows)[0]

    def gram_times(self, step: Tensor) -> Tensor:
        return self.gram @ step


def _packed(message: object) -> bytes:
    torch.save(message, stream := io.BytesIO())
    return stream.getvalue()


def _scattered(messages: list[bytes] | None) -> bytes:
    own = [b""]
    with _connected():
        dist.scatter_object_list(own, messages, src=0)
    return own[0]


def _summed(parts: list[Tensor]) -> list[Tensor]:
    with _connected():
        for part in parts:
            dist.all_reduce(part)
    return parts


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise Disbanded from error
