"""A short seeded run of the fuzzer, and a case of each kind of fault that long runs have found."""

from collections import Counter
from pathlib import Path
from runpy import run_path

fuzzer = run_path(str(Path(__file__).with_name("fuzzer.py")))
case, outcome = fuzzer["case"], fuzzer["outcome"]

# Far above any case's need: it only keeps a hang from stopping the suite.
SECONDS = 60


def test_a_mutated_spec_compiles_or_is_refused():
    found = {seed: outcome(*case(seed), SECONDS) for seed in range(200)}
    assert {seed: kind for seed, kind in found.items() if kind not in ("compiled", "refused")} == {}
    assert min(Counter(found.values()).values()) > 20


def test_the_fuzzer_sees_a_traceback_and_a_hang(monkeypatch):
    def forever(*_, **__):
        while True:
            pass

    monkeypatch.setitem(outcome.__globals__, "compile_spec", forever)
    assert outcome("a.pde", "", 0.01).startswith("Hang")
    monkeypatch.setitem(outcome.__globals__, "compile_spec", lambda *_, **__: 1 / 0)
    assert outcome("a.pde", "", SECONDS).startswith("ZeroDivisionError")
