import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from pdec.cli.app import app
from pdec.compiler import compile_spec
from pdec.language.diagnostics import SpecError
from pdec.symbolic.soundness.matching import assign

SPECS = Path(__file__).parents[1] / "specs"
SOUND = sorted([*SPECS.glob("accepted/*.pde"), *SPECS.glob("problems/*.pde")])
GAUGED = {"zero_field": ["p"], "neumann_balanced": ["u"]}
ROD = "space x in [0, 1]\ntime t in [0, 1]\nfield u\n"


def cases(name):
    """Each spec in the file follows a line `== title: what is expected`."""
    chunks = re.split(r"^== ", (SPECS / name).read_text(), flags=re.MULTILINE)[1:]
    heads = [
        (*chunk.partition("\n")[0].partition(": "), chunk.partition("\n")[2]) for chunk in chunks
    ]
    return [pytest.param(text, expected, id=title) for title, _, expected, text in heads]


def compiled(text):
    return compile_spec("a.pde", text=text).problem


def is_refused(text):
    try:
        compiled(text)
    except SpecError:
        return True
    return False


def gauged(problem):
    """The fields that get zero mean, each of which the user must be told of."""
    gauges = [term.form for term in problem.layout.terms if term.kind == "gauge"]
    names = [form.integrals[0].integrand.probes[0].needs[0].field for form in gauges]
    assert [note.split()[0] for note in problem.layout.notes if "zero mean" in note] == names
    return names


def assert_says(message, expected):
    line, words = re.fullmatch(r"line (\d+): (.*)", expected).groups()
    assert message.startswith(f"a.pde:{line}:")
    assert words in message


@pytest.mark.parametrize("path", sorted(SPECS.glob("refused/*.pde")), ids=lambda path: path.stem)
def test_a_refused_spec_exits_2_and_names_the_cause(path, tmp_path):
    line, name = re.match(r"# expect: line (\d+): (\S+)", path.read_text()).groups()
    result = CliRunner().invoke(app, ["compile", str(path), "-o", str(tmp_path)])
    assert result.exit_code == 2
    assert not list(tmp_path.iterdir())
    # Line 0 stands for a fault of the whole problem, which any line may be blamed for.
    assert re.search(rf"\.pde:{line if int(line) else '[0-9]+'}:\d+: ", result.output)
    assert re.search(rf"\b{name}\b", result.output.partition(".pde:")[2])


@pytest.mark.parametrize("path", SOUND, ids=lambda path: path.stem)
def test_a_sound_spec_compiles_without_a_warning(path):
    problem = compile_spec(path).problem
    assert problem.warnings == ()
    assert gauged(problem) == GAUGED.get(path.stem, [])


@pytest.mark.parametrize(("text", "expected"), cases("unsound.txt"))
def test_an_unsound_problem_is_refused(text, expected):
    with pytest.raises(SpecError) as raised:
        compiled(text)
    (only,) = raised.value.diagnostics
    assert_says(str(only), expected)
    assert only.hint


@pytest.mark.parametrize(("text", "floating"), cases("sound.txt"))
def test_an_odd_but_sound_problem_is_accepted(text, floating):
    problem = compiled(text)
    assert problem.warnings == ()
    assert gauged(problem) == floating.split()


@pytest.mark.parametrize(("text", "expected"), cases("doubtful.txt"))
def test_what_cannot_be_decided_draws_a_warning(text, expected):
    (only,) = compiled(text).warnings
    assert_says(only, expected)


def test_data_makes_up_for_an_equation_but_not_for_a_gauge(tmp_path):
    (tmp_path / "seen.csv").write_text("x,u\n0.2,1\n0.7,2\n")
    text = "space x in [0, 1]\nfield u, p\ndata \"seen.csv\"\nu'' = p'"
    assert gauged(compile_spec(tmp_path / "a.pde", text=text).problem) == ["p"]


def test_corners_are_listed_where_conditions_disagree():
    (corner,) = compiled(f"{ROD}u_t = u_xx\nu = x at t = 0\nu = 0 on boundary").corners
    assert str(corner) == "at x = 1, t = 0, u is 1 by line 5 and 0 by line 6"
    assert compiled(f"{ROD}u_t = u_xx\nu = sin(pi*x) at t = 0\nu = 0 on boundary").corners == ()


@pytest.mark.parametrize("others", ["rest", "x = 0 or x = 1 or y = 0"])
def test_a_lid_has_two_corners(others):
    square = "space x in [0, 1], y in [0, 1]\nfield u\nlap(u) = 0\n"
    corners = compiled(f"{square}u = 1 on y = 1\nu = 0 on {others}").corners
    assert sorted(corner.where for corner in corners) == ["x = 0, y = 1", "x = 1, y = 1"]


def test_one_missing_condition_is_found_among_fifty_species():
    names = [f"c{index}" for index in range(50)]
    lines = ["space x in [0, 1]", "time t in [0, 1]", f"field {', '.join(names)}"]
    for index, name in enumerate(names):
        lines += [f"{name}_t = {name}_xx + {names[index - 1]}*{names[index - 2]} - {name}"]
        lines += [f"{name} = 1 at t = 0"] + [f"dn({name}) = 0 on boundary"] * (index != 31)
    with pytest.raises(SpecError, match="too few conditions for 'c31' on"):
        compiled("\n".join(lines))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(-9, 9), st.integers(-6, 6), st.sampled_from([-1, 1]), st.booleans())
def test_the_inflow_side_is_found_in_any_units(speed, length, sign, left):
    text = (
        f"space x in [0, 1e{length}]\ntime t in [0, 1]\nfield u\nu_t + ({sign}e{speed})*u_x = 0\n"
        f"u = 0 at t = 0\nu = t on x = {0 if left else f'1e{length}'}"
    )
    assert is_refused(text) == (left != (sign > 0))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=16, max_size=16))
def test_the_assignment_is_the_heaviest(numbers):
    weights = np.reshape(numbers, (4, 4)).astype(float)
    owners, bounds = assign(weights)
    best = max(weights[order, range(4)].sum() for order in permutations(range(4)))
    assert weights[owners, range(4)].sum() == bounds[owners, range(4)].sum() == best
    assert (bounds >= weights).all()
