import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.compiler import compile_spec
from pdec.errors import InputError
from pdec.runtime.adapter import autograd_reader
from pdec.runtime.curves import beyond_tables
from pdec.runtime.loading import load_text
from pdec.settings import Settings
from pdec.tables.curves import read_curve
from pdec.training.trainer import train

HEAD = 'time t in [0, 10]\nfield y\nlet f(t) = table("f.csv")\ny(0) = 0\n'
TIMES = np.linspace(0, 10, 101)


def csv(x, y):
    return "t,f\n" + "\n".join(f"{a},{b}" for a, b in zip(x, y, strict=True))


def load(folder, table, lines="y' = f(t)"):
    (folder / "f.csv").write_text(table)
    return load_text(compile_spec(folder / "a.pde", text=HEAD + lines).code, folder)


@pytest.mark.parametrize(
    ("formula", "truth", "error"),
    [
        ("f(t)", np.sin, 1e-5),
        ("f'(t)", np.cos, 1e-3),
        ("diff(f(t/2), t, 2)", lambda t: -np.sin(t / 2) / 4, 3e-3),
        ("f(2) + f'(3)", lambda t: np.sin(2) + np.cos(3), 1e-5),
        ("(f(2*t) if t < 5 else 0)", lambda t: np.sin(2 * t) * (t < 5), 1e-5),
        ("f(min(2*t, 10))", lambda t: np.sin(np.minimum(2 * t, 10)), 1e-5),
    ],
)
def test_a_smooth_curve_and_its_derivatives(tmp_path, formula, truth, error):
    module = load(tmp_path, csv(TIMES, np.sin(TIMES)), f"y' = {formula}")
    t = torch.linspace(0, 10, 997, dtype=torch.float64)
    found = -module.evaluate("equation", {"t": t, "y_t": 0 * t})[0]
    np.testing.assert_allclose(found, truth(t.numpy()), atol=error)


def test_gradients_match_the_derivatives_within_and_past_the_ends(tmp_path):
    curve = load(tmp_path, csv(TIMES, np.sin(TIMES))).f
    t = torch.tensor([-0.07, 0, 3.33, 10, 10.2], dtype=torch.float64, requires_grad=True)
    for order in (0, 1):
        (slope,) = torch.autograd.grad(curve(t, order).sum(), t)
        torch.testing.assert_close(slope, curve(t, order + 1))


def test_rows_as_people_save_them(tmp_path):
    messy = "Load test\n\nnote;F;t\na;2,5;10\nb;1;0\n;;\nc;;7\nd;4;5\ne;1;0\n"
    t = torch.linspace(0, 10, 9)
    clean = load(tmp_path, "t,f\n0,1\n5,4\n10,2.5").f(t)
    assert torch.equal(load(tmp_path, messy).f(t), clean)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from([0, 0.01, 1, 100]), min_size=2, max_size=9), st.randoms())
def test_a_rising_table_stays_between_its_rows(tmp_path_factory, rises, random):
    path = tmp_path_factory.mktemp("curve") / "f.csv"
    x, y = np.cumsum([random.choice([0.01, 1, 5]) for _ in rises]), np.cumsum(rises)
    path.write_text(csv(x, y))
    cubics = read_curve(path, "t", "f")
    for i in range(len(x) - 1):
        values = np.array([cubics.at(s) for s in np.linspace(x[i], x[i + 1], 9)])
        assert values[[0, -1]] == pytest.approx(y[i : i + 2], abs=1e-9)
        assert np.diff(values).min() > -1e-9


def test_the_module_names_the_file_and_holds_none_of_it(tmp_path):
    t = np.linspace(0, 10, 20_000)
    assert load(tmp_path, csv(t, t**2)).layout.files == ("f.csv",)
    assert len(compile_spec(tmp_path / "a.pde", text=HEAD + "y' = f(t)").code) < 4000


@pytest.mark.parametrize(
    ("table", "lines", "message"),
    [
        ("t,f\n0,1\n9.99,2", "y' = f(t)", "from 0 to 10, but its table goes from 0 to 9.99"),
        ("t,f\n0,1\n10,2", "y' = f(t - 1)", "needed from -1 to 9"),
        ("t,f\n0,1\n10,2", "y' = f(11)", "needed at 11"),
        ("t,f\n0,1\n10,2", "y' = 1\nexact y = f(2*t)", "needed from 0 to 20"),
        ("t,f\n0,1\n5,1\n10,2\n5,3", "y' = f(t)", "row 5: t = 5 has another value of 'f' in row 3"),
        ("t,f\n0,1\n,1\n10,2", "y' = f(t)", "row 3: 'f' is given, but 't' is empty"),
        ("t,f\n0,1", "y' = f(t)", "two or more"),
        ("t,g\n0,1\n10,2", "y' = 1", "no column 'f'; its columns are t, g"),
        ("t,f\n0,1\n10,2", "y' = f'''(t)", "2 derivatives at most"),
        ("t,f\n0,1\n10,2", "y' = f(1j*t)", "must be real"),
        ("t,f\n0,1\n10,2", 'y\' = table("f.csv")', "a named function of one argument"),
        ("t,f\n0,1\n10,2", 'y\' = 1\nlet g(t) = table("g.csv")', "there is no file"),
    ],
)
def test_refusals(tmp_path, table, lines, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, table, lines)


@pytest.mark.parametrize(("slope", "beyond"), [(1.0, False), (1.1, True)])
def test_a_solution_that_leaves_its_table_is_found(tmp_path, slope, beyond):
    module = load(tmp_path, "t,f\n0,1\n10,2", "y' = f(y)")
    read = autograd_reader(lambda points: slope * points, module.layout)
    assert ("'f' beyond its table" in beyond_tables(module, read, {})) == beyond


@pytest.mark.parametrize(
    ("values", "line", "truth"),
    [
        (np.sin(TIMES) + np.cos(TIMES), "y' + y = f(t)", np.sin),
        (1 + TIMES, "f(y)*y' = 1", lambda t: np.sqrt(1 + 2 * t) - 1),
    ],
)
def test_equations_driven_by_a_table_train(tmp_path, values, line, truth):
    outcome = train(load(tmp_path, csv(TIMES, values), line), Settings(threads=1))
    found = outcome.model.values(torch.tensor(TIMES)[:, None])[:, 0]
    assert outcome.status == "converged"
    np.testing.assert_allclose(found, truth(TIMES), atol=1e-3)


@pytest.mark.parametrize(
    "rows",
    [
        [(0, 0), (10, 0), (10.01, 1), (20, 1), (20.01, 0), (30, 0)],
        [(0, 0), (0.01, 1), (10, 1), (10.01, 0)],
        [(0, 0), (0.01, 0.9), (0.02, 1), (10, 1), (10.01, 0.9), (10.02, 0)],
        [(0, 0), (1, 1), (100, 0), (101, 1), (200, 0)],
        [(0, 0), (1, 0), (2, 1), (3, 1), (4, 0), (5, 0)],
        [(0, 0), (1, 0.6), (2, 1), (3, 1), (4, 0.6), (5, 0)],
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_pulse_typed_by_its_corners_does_not_bulge(tmp_path, rows, sign):
    x, y = np.array(rows).T
    (tmp_path / "f.csv").write_text(csv(x, sign * y))
    values = sign * read_curve(tmp_path / "f.csv", "t", "f").at(np.linspace(x[:-1], x[1:], 50))
    assert (values.min(), values.max()) == pytest.approx((0, 1), abs=1e-9)


def test_a_smooth_peak_between_uneven_rows_keeps_its_height(tmp_path):
    x = np.sort(np.random.default_rng(0).uniform(0, 20, 200))
    (tmp_path / "f.csv").write_text(csv(x, np.sin(x)))
    fine = np.linspace(x[0], x[-1], 5000)
    found = read_curve(tmp_path / "f.csv", "t", "f").at(fine)
    np.testing.assert_allclose(found, np.sin(fine), atol=1e-3)


@pytest.mark.parametrize("peak", [2.8, 9.3, 20.6])
def test_a_smooth_peak_keeps_its_height_beside_an_end_too(tmp_path, peak):
    x, fine = np.arange(0, 25, 2.0), np.linspace(0, 24, 500)
    (tmp_path / "f.csv").write_text(csv(x, np.cos((x - peak) * np.pi / 12)))
    found = read_curve(tmp_path / "f.csv", "t", "f").at(fine)
    np.testing.assert_allclose(found, np.cos((fine - peak) * np.pi / 12), atol=3e-3)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from([0, 0.1, 3, 9]), min_size=2, max_size=9), st.sampled_from([1, -1]))
def test_a_table_of_one_sign_keeps_it(tmp_path_factory, y, sign):
    path = tmp_path_factory.mktemp("curve") / "f.csv"
    path.write_text(csv(range(len(y)), sign * np.array(y)))
    assert (sign * read_curve(path, "t", "f").at(np.linspace(0, len(y), 300))).min() > -1e-12
