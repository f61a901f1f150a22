"""Data files and unknowns, from the spec to the values that training reads."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.codegen.stamp import is_stale
from pdec.compiler import compile_spec, write
from pdec.errors import InputError
from pdec.language.diagnostics import SpecError
from pdec.layout import Unknown
from pdec.runtime.adapter import Adapter
from pdec.runtime.loading import load_text
from pdec.runtime.observations import read_observations
from pdec.tables import write_table

HEAT = """data "obs.csv"
space x in [0, pi]
time t in [0, 2]
field u, q(x)
unknown k = 3
let flux = -k*u_x, V = (u, q), s = sin(x), g(t) = t*u(0, t), tilt = dn(u)
u_t = k*u_xx + q
u = 0 on boundary
u = s at t = 0
"""
DECAY = "time t in [0, 1]\nfield u\nconst c = 2\n{}\nu' = -k*u\nu(0) = 1\n"


def compiled(folder, table, spec=HEAT):
    (folder / "obs.csv").write_text(table)
    (folder / "p.pde").write_text(spec)
    return compile_spec(folder / "p.pde")


def loaded(folder, table, spec=HEAT):
    return load_text(compiled(folder, table, spec).code, folder)


def lists(observed):
    return {
        each.label.split()[0]: (
            each.points.tolist(),
            each.values.tolist(),
            None if each.noise is None else each.noise.tolist(),
        )
        for each in observed
    }


@pytest.mark.parametrize(
    "table",
    [
        "x,t,u,u.std,q\n1,0.5,7,0.1,\n2,,,,8\n3,2,9,0.2,10\n",
        "Run 4\n\nQ;U.STD;T;X;U\n;0,1;0,5;1;7\n;;;;\n8;;;2;\n10;0,2;2;3;9\n",
    ],
)
def test_each_column_keeps_its_own_rows(tmp_path, table):
    assert lists(read_observations(loaded(tmp_path, table))) == {
        "u": ([[1, 0.5], [3, 2]], [7, 9], [0.1, 0.2]),
        "q": ([[2, 1], [3, 2]], [8, 10], None),
    }


def test_a_coordinate_that_is_not_needed_may_be_absent(tmp_path):
    assert lists(read_observations(loaded(tmp_path, "x,q\n1,5\n"))) == {"q": ([[1, 1]], [5], None)}
    (edge,) = read_observations(loaded(tmp_path, "t,g\n2,5\n"))
    assert edge.points.tolist() == [[math.pi / 2, 2]]


def test_a_rounded_bound_is_the_bound(tmp_path):
    (observed,) = read_observations(loaded(tmp_path, "x,t,u\n3.1416,0,1\n"))
    assert observed.points.tolist() == [[math.pi, 0]]


def test_case_tells_two_names_apart(tmp_path):
    spec = 'data "obs.csv"\ntime t in [0, 1]\nfield T\nT\' = -T\n'
    found = lists(read_observations(loaded(tmp_path, "T,t\n9,1\n", spec)))
    assert found == {"T": ([[1]], [9], None)}
    with pytest.raises(SpecError, match="coordinate 't'"):
        compiled(tmp_path, "T,time\n0.5,1\n", spec)


def test_unrelated_columns_are_named(tmp_path):
    layout = compiled(tmp_path, "x,t,u,who,s,q.std\n1,1,1,me,2,3\n").problem.layout
    assert layout.notes == ("these columns of obs.csv are not used: who, s, q.std",)
    assert layout.files == ("obs.csv",)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("x,u\n1,2\n", "no column for the coordinate 't'"),
        ("x,t,w\n1,1,2\n", "no observed column; its columns are x, t, w"),
        ("x,t,u\n1,1,\n", "no value for u"),
        ("x,t,u\n1,1,2\n1,,2\n", "row 3: there is a value, but no coordinate 't'"),
        ("x,t,u\n1,1,2\n1,2.01,2\n", "row 3: the data is outside the domain: t = 2.01"),
        ("x,t,u,u.std\n1,1,2,0\n", "row 2: 'u.std' is 0"),
        ("x,t,u,u.std\n1,1,2,1\n1,1,2,\n", "row 3: 'u.std' is empty"),
        ("x,t,u\n1,1,2\n1,1,high\n", "row 3: 'high' in column 'u'"),
        ("x,t,V\n1,1,2\n", "'V' is not a scalar"),
        ("x,t,tilt\n0,1,2\n", "uses the normal"),
    ],
)
def test_bad_data_is_refused_at_its_line(tmp_path, table, cause):
    with pytest.raises(SpecError) as caught:
        compiled(tmp_path, table)
    (found,) = caught.value.diagnostics
    assert (found.line, found.column) == (1, 6) and cause in found.message


def test_a_file_counts_once(tmp_path):
    with pytest.raises(SpecError, match="already given"):
        compiled(tmp_path, "x,q\n1,1\n", HEAT + 'data "./obs.csv"\n')


def test_only_the_header_is_compiled_in(tmp_path):
    first = compiled(tmp_path, "x,t,u\n1,1,2\n")
    file, module = write(first, tmp_path / "generated"), load_text(first.code, tmp_path)
    assert compiled(tmp_path, "x,t,u\n1,1,5\n2,1,6\n").code == first.code
    assert not is_stale(file) and read_observations(module)[0].values.tolist() == [5, 6]
    (tmp_path / "obs.csv").write_text("x,t,u\n4,1,5\n")
    with pytest.raises(InputError, match="row 2: the data is outside"):
        read_observations(module)
    (tmp_path / "obs.csv").write_text("x,t,u,q\n1,1,5,6\n")
    assert is_stale(file)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**32))
def test_every_filled_cell_comes_back(tmp_path_factory, seed):
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(seed)
    rows = rng.uniform(0, 2, (8, 4))
    rows[1:, 2:][rng.random((7, 2)) < 0.5] = np.nan
    order = rng.permutation(4)
    module = loaded(folder, "x,t,u,flux\n1,1,1,1\n")
    write_table(folder / "obs.csv", np.array(["x", "t", "u", "flux"])[order], rows.T[order])
    for observed, values in zip(read_observations(module), rows.T[2:], strict=True):
        assert np.array_equal(observed.points, rows[~np.isnan(values), :2])
        assert np.array_equal(observed.values, values[~np.isnan(values)])


def test_a_let_is_predicted_from_derivatives_and_unknowns(tmp_path):
    spec = HEAT.replace("q(x)", "q")

    class Known(torch.nn.Module):
        def forward(self, points):
            x, t = points.T
            return torch.stack([x**2 * t + 1, x], dim=1)

    module = loaded(tmp_path, "x,t,flux,flux.std,g\n2,0.5,1,0.5,2\n", spec)
    rows = Adapter(module, Known(), points=4).residuals()
    assert rows["data_flux"].item() == pytest.approx((-3 * 2 - 1) / 0.5)
    assert rows["data_g"].item() == pytest.approx(0.5 - 2)


@pytest.mark.parametrize(
    ("line", "unknown", "start"),
    [
        ("unknown k", Unknown("k"), 1),
        ("unknown k = -c/4", Unknown("k", -0.5), -0.5),
        ("unknown k in [1e6, 1e10]", Unknown("k", None, 1e6, 1e10), 1e8),
        ("unknown k in [-100, -1]", Unknown("k", None, -100, -1), -10),
        ("unknown k = 1 in [0, 5]", Unknown("k", 1, 0, 5), 1),
    ],
)
def test_the_forms_of_an_unknown(tmp_path, line, unknown, start):
    spec = DECAY.format(f'{line}\nexact k = c^2\ndata "obs.csv"')
    module = loaded(tmp_path, "t,u\n1,1\n", spec)
    assert module.layout.unknowns == (unknown,)
    assert module.evaluate(dict(module.layout.exact)["k"], {}).item() == 4
    assert Adapter(module, torch.nn.Linear(1, 1)).unknowns()["k"].item() == pytest.approx(start)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("unknown k = 7 in [0, 5]", "the start 7 is outside"),
        ("unknown k in [5, 0]", "is empty"),
        ("unknown k = t", "expected a constant"),
        ("unknown k\nexact k = t", "cannot depend on 't'"),
    ],
)
def test_a_bad_unknown_is_refused(tmp_path, line, cause):
    with pytest.raises(SpecError, match=cause):
        compiled(tmp_path, "t,u\n1,1\n", DECAY.format(f'{line}\ndata "obs.csv"'))


@pytest.mark.parametrize(("bounds", "found"), [("", 2), ("in [0.1, 10]", 2), ("in [0, 1]", 1)])
def test_your_own_network_finds_an_unknown_within_its_bounds(tmp_path, bounds, found):
    spec = f'time t in [0, 1]\nfield u\nunknown k {bounds}\ndata "obs.csv"\nu\' = k\nu(0) = 0\n'
    torch.manual_seed(0)
    loss = Adapter(loaded(tmp_path, "t,u\n0.5,1\n1,2\n", spec), torch.nn.Linear(1, 1).double(), 8)
    optimiser = torch.optim.LBFGS(loss.parameters(), max_iter=60, line_search_fn="strong_wolfe")

    def closure():
        optimiser.zero_grad()
        (value := loss()).backward()
        return value

    optimiser.step(closure)
    assert loss.unknowns()["k"].item() == pytest.approx(found, abs=1e-3)


def test_data_may_lie_on_a_curved_edge_but_not_beyond_it(tmp_path):
    spec = 'data "obs.csv"\nspace x, y in disc((0, 0), 1)\nfield u\nlap(u) = 0\nu = x on boundary\n'
    (observed,) = read_observations(loaded(tmp_path, "x,y,u\n0.70711,0.70711,1\n", spec))
    assert observed.points.tolist() == [[0.70711, 0.70711]]
    with pytest.raises(SpecError, match="x = 0.8, y = 0.8 is not in the region"):
        compiled(tmp_path, "x,y,u\n0.8,0.8,1\n", spec)
