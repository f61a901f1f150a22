"""Running tasks on a Ray cluster that is already up."""

from __future__ import annotations

import logging
import os
import pickle
import re
import socket
import sys
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from pdec.errors import InputError
from pdec.results.interrupts import interrupts_ignored
from pdec.sweeps.metrics import Failure, Score
from pdec.sweeps.parcels import Trained, check_portable, needs, pack, perform_parcel, save
from pdec.sweeps.processes import attempt
from pdec.sweeps.tasks import VERSION, Task

try:
    import ray
    from ray.exceptions import RayError, RayTaskError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ModuleNotFoundError as error:
    advice = "in pdec's checkout, run: pip install '.[ray]'"
    raise InputError(f"--ray needs the package {error.name}; {advice}") from error

ATTEMPTS = 3
_SECONDS_TO_ANSWER = 10


@contextmanager
def joined(address: str, tasks: Sequence[Task]) -> Iterator[None]:
    """Connected to the cluster, once it is known that it can run the tasks."""
    for task in tasks:
        check_portable(task)
    # Ray prints news of lost workers, and standard output is for the table.
    with redirect_stdout(sys.stderr):
        try:
            _connect(address)
            nodes = [n for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
            _check_room(tasks, [node["Resources"] for node in nodes])
            _check_versions([node["NodeID"] for node in nodes])
            yield
        finally:
            with interrupts_ignored():
                ray.shutdown()


def execute(
    tasks: Sequence[Task], jobs: int | None
) -> Generator[tuple[int, Score | Failure], None, None]:
    """Each task's index and outcome, once its run is saved. Closing the generator ends the rest."""
    waiting = deque(range(len(tasks)))
    sent: dict[ray.ObjectRef, int] = {}
    losses: Counter[int] = Counter()
    remote = _remote()
    try:
        while waiting or sent:
            # More than fit, so that an autoscaler sees demand; not all, since each holds its files.
            most = jobs or 2 * int(ray.cluster_resources().get("CPU", 0)) + 1
            while waiting and len(sent) < most:
                index = waiting.popleft()
                if isinstance(parcel := attempt(pack, tasks[index]), Failure):
                    yield index, parcel
                    continue
                room = needs(tasks[index])
                placed = remote.options(num_cpus=room["CPU"], num_gpus=room["GPU"])
                sent[placed.remote(pickle.dumps((attempt, perform_parcel, parcel)))] = index
            for reference in ray.wait(list(sent))[0]:
                index = sent.pop(reference)
                try:
                    yield index, _receive(reference, tasks[index])
                except RayError as error:
                    losses[index] += 1
                    if losses[index] < ATTEMPTS:
                        waiting.appendleft(index)
                    else:
                        cause = type(error).__name__
                        yield index, Failure(f"its worker was lost {ATTEMPTS} times ({cause})")
    finally:
        with interrupts_ignored():
            for reference in sent:
                ray.cancel(reference, force=True)


def _receive(reference: ray.ObjectRef, task: Task) -> Score | Failure:
    """Raises `RayError` if the worker, its node or its answer was lost."""
    try:
        answer = ray.get(reference)
    except RayTaskError as error:
        return Failure(f"{type(error.cause).__name__}: {error.cause}")
    if isinstance(answer, str):
        return Failure(answer)
    return save(answer, task.run) if isinstance(answer, Trained) else answer


def _remote() -> Any:
    # Ray's own retries have no bound when its memory monitor ends the worker.
    return ray.remote(max_retries=0)(_guarded(VERSION))


def _guarded(wanted: str) -> Callable[[bytes | None], object]:
    """What a node runs: a pickled call, or why it will not.

    A nested function travels by value, so this one works where pdec is missing or different.
    """

    def pdec_cell(call: bytes | None) -> object:
        try:
            found = f"pdec {version('pdec')}"
        except PackageNotFoundError:
            found = "no pdec"
        if found != f"pdec {wanted}":
            return f"the node {socket.gethostname()} has {found}; install pdec {wanted} there"
        if call is None:
            return None
        function, *arguments = pickle.loads(call)
        return function(*arguments)

    return pdec_cell


def _connect(address: str) -> None:
    """Given some other forms of address, Ray would start a cluster of its own."""
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    parts = re.fullmatch(r"\[?([\w.:%-]+)\]?:([0-9]{1,5})", address)
    if address != "auto" and not (parts and int(parts[2]) < 2**16):
        raise InputError(f"--ray takes a running cluster's HOST:PORT, or auto, not '{address}'")
    try:
        if parts:
            # Ray would go on trying for minutes.
            socket.create_connection((parts[1], int(parts[2])), _SECONDS_TO_ANSWER).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from error


def _check_room(tasks: Sequence[Task], nodes: Sequence[dict[str, float]]) -> None:
    """Ray would keep a task that fits nowhere waiting for ever."""
    for room in map(needs, tasks):
        if not any(all(node.get(name, 0) >= room[name] for name in room) for node in nodes):
            wanted = " and ".join(f"{n} {name}{'s' * (n > 1)}" for name, n in room.items() if n)
            raise InputError(f"a cell needs {wanted}, which no node of the cluster has")


def _check_versions(nodes: Sequence[str]) -> None:
    """A node that is lost now, or joins later, is checked by each cell that it gets."""
    remote = _remote()
    places = (NodeAffinitySchedulingStrategy(node, soft=False) for node in nodes)
    asked = [remote.options(num_cpus=0, scheduling_strategy=at).remote(None) for at in places]
    for reference in asked:
        try:
            refusal = ray.get(reference, timeout=_SECONDS_TO_ANSWER)
        except RayError:
            continue
        if refusal:
            raise InputError(refusal)
