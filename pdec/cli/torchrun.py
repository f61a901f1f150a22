"""`pdec train` as one of the processes that `torchrun` starts."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.results.job import Job
    from pdec.runtime import ResidualModule

# The others wait for as long as the leader works alone. It gives up on one that has gone silent.
_PATIENCE, _LEADERS_PATIENCE = timedelta(days=365), timedelta(minutes=10)
_ALONE = "splines are solved by the first process alone; the others share only a network's rows"


def _number(name: str, alone: int) -> int:
    return int(os.environ[name]) if "TORCHELASTIC_RUN_ID" in os.environ else alone


def is_follower() -> bool:
    return _number("RANK", 0) > 0


@contextmanager
def leading(job: Job) -> Iterator[Job]:
    if (count := _number("WORLD_SIZE", 1)) == 1:
        yield job
        return
    from pdec.training.strategy import starts_with_splines

    notes = job.notes + (_ALONE,) * starts_with_splines(job.module, job.settings)
    with _joined(job.module):
        yield replace(job, notes=notes, processes=count)


def follow(module: ResidualModule, threads: int | None) -> None:
    """A signal is for the leader, which saves and then ends the others by going."""
    from pdec.results.interrupts import interrupts_ignored
    from pdec.training.team import Member, serve
    from pdec.training.workers import hired

    with _joined(module), interrupts_ignored(), hired(threads) as workers:
        serve(Member(module, workers), _number("LOCAL_RANK", 0))


@contextmanager
def _joined(module: ResidualModule) -> Iterator[None]:
    import torch.distributed as dist

    from pdec.results.inputs import snapshot

    own = hashlib.sha256(b"".join(snapshot(module).values())).hexdigest()
    dist.init_process_group("gloo", timeout=_PATIENCE if is_follower() else _LEADERS_PATIENCE)
    try:
        dist.all_gather_object(digests := [own] * dist.get_world_size(), own)
        if len(set(digests)) > 1:
            raise InputError("the spec, its constants or its files differ between the machines")
        yield
    finally:
        dist.destroy_process_group()
