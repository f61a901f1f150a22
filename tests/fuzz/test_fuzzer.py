"""A short seeded run of the fuzzer, and a case of each kind of fault that long runs have found."""

from collections import Counter
from pathlib import Path
from runpy import run_path

import pytest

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


LINE = "space x in [-1, 1]\nfield u\nu = 0 on boundary\n"
PLANE = "field u\nlap(u) = 1\nu = 0 on x = 0\nu = 1 on rest\nspace x, y in "
FOUND = [
    (PLANE + "box([0, 1], [0, 1e308])", "refused"),
    (PLANE + "disc((0, 1e-320), 1) - disc((0, 0), 0.5)", "refused"),
    (LINE + "u'' = 1\nexact u = delta(x)", "refused"),
    (LINE + "u'' = 1\nconst a = 0\nguess u = x/a", "refused"),
    (LINE + "u'' = diff(sign(sign(x + 2)), x, 2)", "compiled"),
    (LINE + "u'' = diff(abs(3 - abs(2 - x)), x, 2)", "compiled"),
    (LINE + "u'' = diff(norm(tan(x + 2)), x, 2)", "compiled"),
]


@pytest.mark.parametrize(("text", "expected"), FOUND)
def test_a_fault_that_was_found_stays_fixed(text, expected):
    assert outcome("a.pde", text, SECONDS) == expected
