"""Runs of format 1, as they were saved. They are never made again: later code must read them."""

import json
from pathlib import Path

import numpy as np
import pytest

import pdec
from pdec.settings import EMBEDDINGS

RUNS = Path(__file__).parent / "format1"
EXPECTED = json.loads((RUNS / "expected.json").read_text())
TRUTH = {
    "region": lambda x, y: 1 - x**2 - y**2,
    "windows": lambda t: np.cos(t),
    "materials": lambda x: np.minimum(8 * x, 3 + 2 * x),
    "unknowns": lambda t: np.exp(-2 * t),
    "part": lambda x, y, z: x * y + z,
}


@pytest.mark.parametrize("name", [*TRUTH, *(f"network-{name}" for name in EMBEDDINGS[1:])])
def test_a_stored_run_gives_the_values_that_it_gave_when_it_was_saved(name):
    solution, expected = pdec.load(RUNS / name), EXPECTED[name]
    at = {axis: np.array(values) for axis, values in expected["at"].items()}
    (field,) = solution.fields
    found = solution(**at)[field]
    assert found == pytest.approx(expected["values"][field], rel=1e-10, abs=1e-12)
    assert solution.model.unknowns == pytest.approx(expected["unknowns"], rel=1e-12)
    if name in TRUTH:
        assert found == pytest.approx(TRUTH[name](**at), abs=1e-3)
