from concurrent.futures import ThreadPoolExecutor

import torch

from pdec.models import buffers

LIKE = torch.zeros((), dtype=torch.float64)
SHAPE = (50, 4, 500)


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    first = buffers.empty(SHAPE, LIKE).fill_(1)
    address, view = first.data_ptr(), first[3:, 1].numpy()
    del first
    second = buffers.empty(SHAPE, LIKE).fill_(2)
    assert (view == 1).all()
    del view
    assert buffers.empty(SHAPE, LIKE).data_ptr() == address != second.data_ptr()
    assert address % 64 == 0


def test_idle_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(buffers, "_MOST_IDLE", 250_000)
    held = [buffers.empty(SHAPE, LIKE) for _ in range(6)]
    held.clear()
    assert 0 < sum(map(len, buffers._idle)) <= 250_000


def test_threads_never_hold_the_same_memory():
    def undisturbed(value):
        held = [buffers.empty(SHAPE, LIKE).fill_(value + k / 4) for k in range(3)]
        return all((own == value + k / 4).all() for k, own in enumerate(held))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(undisturbed, range(100)))
