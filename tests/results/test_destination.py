from pathlib import Path

import pytest

from pdec.errors import InputError
from pdec.results.destination import check_destination, publish


def run(mark):
    return {"result.json": mark, "layout.json": b"{}", "spec/a.pde": b""}


def test_each_earlier_run_keeps_a_name_of_its_own(tmp_path):
    out = tmp_path / "runs/a"
    moved = [publish(run(mark), out) for mark in (b"1", b"2", b"3")]
    assert moved == [None, out.with_name("a.1"), out.with_name("a.2")]
    found = {path.name: (path / "result.json").read_bytes() for path in out.parent.iterdir()}
    assert found == {"a.1": b"1", "a.2": b"2", "a": b"3"}


def test_a_failed_write_leaves_the_earlier_run_in_place(tmp_path):
    publish(run(b"1"), tmp_path / "a")
    with pytest.raises(InputError, match="cannot save"):
        publish(run(b"2") | {"result.json/below": b""}, tmp_path / "a")
    assert list(tmp_path.iterdir()) == [tmp_path / "a"]
    assert (tmp_path / "a/result.json").read_bytes() == b"1"


def test_checking_leaves_nothing_behind(tmp_path):
    check_destination(tmp_path / "new/deep/run")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "out", ["notes/result.json", "notes/result.json/a", "notes", ".", "a" * 300]
)
def test_a_place_that_cannot_take_a_run_is_refused(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/result.json").touch()
    with pytest.raises(InputError, match="choose another --out"):
        check_destination(Path(out))
