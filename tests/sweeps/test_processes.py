import operator
import os
import signal
import time
from functools import partial
from multiprocessing import active_children

from pdec.sweeps.processes import execute


def test_workers_are_reused():
    pids = dict(execute(operator.call, [os.getpid] * 8, 2))
    assert sorted(pids) == list(range(8))
    assert len(set(pids.values())) == 2 and os.getpid() not in pids.values()


def test_an_error_or_a_death_costs_its_own_item_alone():
    die = partial(signal.raise_signal, signal.SIGKILL)
    items = [partial(int, "x"), die, partial(abs, -1), partial(os._exit, 7), partial(abs, -2)]
    found = dict(execute(operator.call, items, 1))
    assert "ValueError" in found[0].reason
    assert "signal 9" in found[1].reason
    assert "status 7" in found[3].reason
    assert (found[2], found[4]) == (1, 2)


def test_closing_ends_the_workers():
    finished = execute(time.sleep, [0, 600, 600], 2)
    assert next(finished) == (0, None)
    finished.close()
    assert not active_children()
