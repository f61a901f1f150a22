import os

import pytest
import torch

from pdec.training.workers import available_cores, hired


@pytest.mark.parametrize(
    ("quota", "cores"),
    [
        ("200000 100000\n", 2),
        ("150000 100000\n", 2),
        ("10000 100000\n", 1),
        ("6400000 100000\n", 6),
        ("max 100000\n", 6),
        ("", 6),
        (None, 6),
    ],
)
def test_cores_are_the_lesser_of_affinity_and_quota(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    if quota is not None:
        (tmp_path / "cpu.max").write_text(quota)
    assert available_cores(tmp_path) == cores


@pytest.mark.parametrize(("quota", "cores"), [("250000\n", 3), ("-1\n", 6)])
def test_the_quota_of_the_first_cgroups_counts_too(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    (tmp_path / "cpu").mkdir()
    (tmp_path / "cpu/cpu.cfs_quota_us").write_text(quota)
    (tmp_path / "cpu/cpu.cfs_period_us").write_text("100000\n")
    assert available_cores(tmp_path) == cores


def test_workers_keep_the_order_and_give_torch_its_threads_back():
    before = torch.get_num_threads()
    with hired(2) as workers:
        assert list(workers.map(str, range(5))) == list("01234")
    assert torch.get_num_threads() == before
