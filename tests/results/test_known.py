import math

import pytest
import torch

from pdec.compiler import compile_spec
from pdec.errors import InputError
from pdec.geometry import Axis, Domain
from pdec.layout import Field, Layout
from pdec.results.known import field_errors, read_known
from pdec.runtime import ResidualModule
from pdec.runtime.loading import load_text


class Offset:
    """T = 300 + t and c = 2*t, each 0.01 too high."""

    sizes = (1.0, 1.0)

    def values(self, points):
        return torch.cat([300 + points, 2 * points], dim=1) + 0.01


def problem(folder, table=None, exact=()):
    class Module(ResidualModule):
        layout = Layout(
            name="tank",
            domain=Domain((Axis("t", "time", 0.0, 1.0),)),
            fields=(Field("T", ("t",)), Field("c", ("t",))),
            terms=(),
            exact=exact,
            reference=table and "tank.csv",
        )

        def exact_c(self, at):
            return (2 * at["t"],)

    module = Module()
    module.folder = folder
    (folder / "tank.csv").write_text(table or "")
    return module


def errors(module):
    return field_errors(module, Offset(), read_known(module))


def test_no_known_answer_gives_no_errors(tmp_path):
    assert errors(problem(tmp_path)) == ({}, {})


def test_exact_and_reference_each_cover_their_own_field(tmp_path):
    table = "t,T\n0,300\n0.5,\n1,301\n2,0\n"
    relative, plain = errors(problem(tmp_path, table, (("c", "exact_c"),)))
    assert relative == pytest.approx({"T": 0.01 / 0.5, "c": 0.01 * math.sqrt(3)}, rel=1e-4)
    expected = {"T": 0.01 / math.sqrt((300**2 + 301**2) / 2), "c": 0.01 / math.sqrt(4 / 3)}
    assert plain == pytest.approx(expected, rel=1e-4)


def test_time_is_not_taken_for_temperature(tmp_path):
    assert errors(problem(tmp_path, "t,C\n0,0\n1,2\n"))[0] == pytest.approx({"c": 0.01})


def test_rows_outside_the_domain_are_counted_in_a_note(tmp_path):
    (note,) = read_known(problem(tmp_path, "t,c\n0,0\n2,4\n3,6\n")).notes
    assert note.endswith("left out: 2")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("T,c\n1,1\n", "no column for t"),
        ("t,speed\n1,1\n", "no column for any field"),
        ("t,c\n5,1\n", "no value inside"),
        ("t,c\n0,1\n1,high\n", "high"),
    ],
)
def test_a_bad_reference_is_refused(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        read_known(problem(tmp_path, table))


class Tilted:
    """p = slope*(x - 1/2), whose mean is zero."""

    sizes = (1.0,)

    def __init__(self, slope):
        self.slope = slope

    def values(self, points):
        return self.slope * (points[:, :1] - 0.5)


@pytest.mark.parametrize(
    ("known", "rows"),
    [
        ("exact p = x + 7*sin(3*t)", ""),
        ('reference "p.csv"', "0,0,5\n1,0,6\n0,1,-3\n0.5,1,\n1,1,-2\n"),
        ('reference "p.csv"', "0,0.1,5\n1,0.2,6\n0.5,0.7,5.5\n"),
    ],
    ids=["exact", "snapshots", "scattered"],
)
def test_the_free_constant_of_a_gauged_field_is_no_error(tmp_path, known, rows):
    (tmp_path / "p.csv").write_text("x,t,p\n" + rows)
    text = f"space x in [0, 1]\ntime t in [0, 1]\nfield p\np_xx = 0\np_x = 1 on boundary\n{known}"
    module = load_text(compile_spec(tmp_path / "a.pde", text=text).code, tmp_path)
    for slope in (1.0, 1.1):
        relative, _ = field_errors(module, Tilted(slope), read_known(module))
        assert relative == pytest.approx({"p": slope - 1}, rel=1e-3, abs=1e-9)
