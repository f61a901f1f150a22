import csv
import html
import io
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pdec.results.documents import Result
from pdec.sweeps.grid import Factor, Grid, seed_factor
from pdec.sweeps.metrics import METRICS, Failure, Score, score
from pdec.sweeps.plot import as_png, draw
from pdec.sweeps.summary import summarise
from pdec.sweeps.sweep import Entry
from pdec.sweeps.tables import as_csv, as_markdown, as_terminal


def scored(value, succeeded=True):
    return Score("limit", succeeded, 1, dict.fromkeys(METRICS, value))


def summary_of(levels, outcomes):
    seeds = seed_factor(len(outcomes) // len(levels))
    grid = Grid((Path("a.pde"),), (Factor("k", "k", False, levels), seeds))
    return summarise(grid, [Entry(c, None, o) for c, o in zip(grid.cells(), outcomes, strict=True)])


def test_means_and_deviations_are_over_seeds():
    values = np.random.default_rng(0).random((5, 2))
    summary = summary_of(("-1", "-3"), [scored(value) for value in values.ravel().tolist()])
    rows = list(csv.DictReader(io.StringIO(as_csv(summary))))
    assert [row["k"] for row in rows] == ["-1", "-3"]
    assert [float(row["l2_mean"]) for row in rows] == pytest.approx(values.mean(axis=0))
    assert [float(row["l2_std"]) for row in rows] == pytest.approx(values.std(axis=0, ddof=1))
    x, y = draw(summary, ["l2"]).axes[0].lines[0].get_data()
    assert list(x) == [-3, -1] and list(y) == pytest.approx(values.mean(axis=0)[::-1])


def test_missing_and_short_seeds_are_shown():
    first = [scored(1.0), scored(1.0), Failure("no"), None, scored(None)]
    second = [Failure("no"), scored(3.0, False), Failure("no"), None, scored(None)]
    row = as_terminal(summary_of(tuple("12345"), first + second), ["error"]).splitlines()[2]
    assert " ".join(row.split()) == "a 1.00e+00 (1 of 2) 2.00e+00 ± 1.4e+00 † failed not run n/a"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("a_*|\\`<>[]()&;~#!$=", min_size=1, max_size=8))
@example("<b>[a](b)&amp;")
def test_text_stays_text_in_markdown(level):
    table = as_markdown(summary_of((level,), [scored(1.0)]), ["l2"])
    page = MarkdownIt().enable(["table", "strikethrough"]).render(table)
    assert f"<th>{html.escape(level)}</th>" in page


def test_text_stays_text_elsewhere():
    summary = summary_of(("=1+1", "$\\bad{$\x1b[2J"), [scored(1.0), None])
    assert list(csv.reader(io.StringIO(as_csv(summary))))[1][1] == " =1+1"
    assert "\x1b" not in as_terminal(summary, ["l2"])
    assert as_png(summary, ["l2"]).startswith(b"\x89PNG")


def test_figures_of_a_solution():
    unknowns = {"a": {"value": -2.2, "exact": -2.0}, "b": {"value": 101.0, "exact": 100.0}}
    result = Result("limit", 9.0, 20, 0.5, {"u": 0.1, "v": None}, {"u": 0.1, "v": 0.3}, unknowns)
    solution = SimpleNamespace(
        result=result,
        succeeded=True,
        history=[SimpleNamespace(step=5, seconds=6.0), SimpleNamespace(step=20, seconds=9.0)],
        settings=SimpleNamespace(threads=1),
        model=SimpleNamespace(weights=[0.0] * 7),
    )
    expected = [None, 0.2, 0.5, 0.1, 9.0, 20, 0.2, 7]
    assert score(solution).figures == pytest.approx(dict(zip(METRICS, expected, strict=True)))
