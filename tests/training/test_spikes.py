"""Features far narrower than the spacing of the points are solved for, or owned up to."""

import math

import numpy as np
import pytest

import pdec
from pdec.symbolic.analysis import analyse

A, B = 0.3713, 0.5871
# Each of the distance s and the width e, with unit integral.
SHAPES = [
    "sech(s/e)^2/(2*e)",
    "(tanh(s/e + 3) - tanh(s/e - 3))/(12*e)",
    f"exp(-(s/e)^4)/({2 * math.gamma(1.25)}*e)",
    "exp(-abs(s)/e)/(2*e)",
    "max(0, 1 - s^2/e^2)*0.75/e",
    "2/(pi*e*(1 + (s/e)^2)^2)",
    "(0.5/e if s^2 < e^2 else 0)",
]
HEAT = """
space x in [0, 1]
time t in [0, 0.2]
field u
u_t = u_xx + {source}
u = 0 on boundary
u = sin(pi*x) + {start} at t = 0
"""


def trained(folder, text):
    (folder / "a.pde").write_text(text)
    return pdec.train(pdec.compile(folder / "a.pde"), threads=1, time=60)


def layout_of(folder, source="0", start="0"):
    return analyse(folder / "a.pde", text=HEAT.format(source=source, start=start)).layout


@pytest.mark.parametrize("shape", SHAPES)
def test_a_near_point_load_on_a_string_gives_greens_function(tmp_path, shape):
    head = f"const e = 1e-4\nspace x in [0, 1]\nfield u\nlet s = x - {A}\n"
    solution, x = trained(tmp_path, f"{head}-u_xx = 1 + {shape}\nu = 0 on boundary"), np.r_[:1:21j]
    assert solution.result.status == "converged"
    truth = x * (1 - x) / 2 + np.minimum(x * (1 - A), A * (1 - x))
    np.testing.assert_allclose(solution(x=x)["u"], truth, atol=3e-5)


@pytest.mark.parametrize("shape", SHAPES[3:5])
def test_a_short_kick_adds_its_integral(tmp_path, shape):
    head = f"const e = 1e-7\ntime t in [0, 1]\nfield y\nlet s = t - {A}\n"
    solution = trained(tmp_path, f"{head}y' = 1 + {shape}\ny(0) = 0")
    assert solution.result.status == "converged"
    np.testing.assert_allclose(solution(t=[0.3, 1])["y"], [0.3, 2], atol=1e-4)


def test_a_near_point_source_in_a_square_gives_greens_function(tmp_path):
    solution = trained(
        tmp_path,
        f"""
        const e = 1e-4
        space x in [0, 1], y in [0, 1]
        field u
        let r2 = (x - {A})^2 + (y - {B})^2
        -lap(u) = 2*pi^2*sin(pi*x)*sin(pi*y) + 2/(pi^1.5*e^2)*exp(-r2^2/e^4)
        u = 0 on boundary
        """,
    )
    assert solution.result.status == "converged"
    x, y, k = np.r_[:1:21j], 0.3, np.pi * np.arange(1, 80)[:, None]
    modes = 2 * np.sin(k * A) * np.sin(k * x) * np.sinh(k * y) * np.sinh(k - k * B) / k / np.sinh(k)
    truth = np.sin(np.pi * x) * np.sin(np.pi * y) + modes.sum(0)
    np.testing.assert_allclose(solution(x=x, y=np.full(21, y))["u"], truth, atol=3e-5)


@pytest.mark.parametrize("source", ["1e6*exp(-(x - 0.2 - t)^2/1e-12)", "1e7*sech((x - 0.3)/1e-7)"])
def test_a_spike_that_no_mesh_can_follow_is_not_called_converged(tmp_path, source):
    with pytest.warns(UserWarning, match="too narrow"):
        result = trained(tmp_path, HEAT.format(source=source, start=0)).result
    assert result.status == "stalled"
    assert result.error_estimate >= 1


@pytest.mark.parametrize(
    ("part", "formula", "centres"),
    [
        ("start", "sech((x - 0.3 - t)/1e-4)", {"x": [0.3]}),
        ("source", "exp(-(sin(2*pi*x - 1)/1e-3)^2)", {"x": [0.5 / np.pi, 0.5 + 0.5 / np.pi]}),
        ("source", "u*(1 if (x - 0.3)^2 + (t - 0.1)^2 < 1e-8 else 0)", {"x": [0.3], "t": [0.1]}),
        ("source", "exp(-(x + t - 0.5)^2/1e-7 - (x - t - 0.3)^2/1e-8)", {"x": [0.4], "t": [0.1]}),
        ("source", "sech((x - 0.3)/1e-4)*sech((t - 0.1)/1e-6)", {"x": [0.3], "t": [0.1]}),
    ],
)
def test_a_spike_that_stands_still_is_fenced_in(tmp_path, part, formula, centres):
    layout = layout_of(tmp_path, **{part: formula})
    assert not layout.elusive
    assert {name for name, _ in layout.switches} == set(centres)
    for name, places in centres.items():
        walls = np.array([at for axis, at in layout.switches if axis == name])
        for place in places:
            assert walls[walls > place].min() - walls[walls < place].max() < 2e-3


@pytest.mark.parametrize(
    "source",
    [
        "(1 if x - t > 0.2 and x - t < 0.200001 else 0)",
        "1/(1 + ((x - 0.5 - sin(9*t)/4)/1e-6)^2)^2",
        "exp(-(sqrt((x - 0.5)^2 + (t - 0.1)^2) - 0.08)^2/1e-12)",
    ],
)
def test_a_spike_that_moves_is_named(tmp_path, source):
    assert layout_of(tmp_path, source).elusive[0][0] == f"u_t = u_xx + {source}"


@pytest.mark.parametrize(
    "source",
    [
        "tanh((x - 0.2 - t)/1e-6)",
        "(1 if x > t else 0)",
        "exp(-(x - 0.2 - t)^2/1e-4)",
        "(1 if (x - 0.5)^2 + (t - 0.1)^2 < 0.005 else 0)",
        "1/sqrt(x) + log(x) + 1/((x - 0.3)^2 + t^2)",
        "abs(x - 0.3) + max(0, sin(9*x)) + exp(-50*x)",
    ],
)
def test_fronts_broad_bumps_and_singularities_are_no_spikes(tmp_path, source):
    layout = layout_of(tmp_path, source)
    assert (layout.switches, layout.elusive) == ((), ())


SQUARE, HOLED = "box([-1, 1], [-1, 1])", "box([-1, 1], [-1, 1]) - disc((0, 0), 0.3)"


@pytest.mark.parametrize(
    ("region", "source", "edge", "matters"),
    [
        (HOLED, "y/(x^2 + y^2 + 1e-12)^2", "0", False),
        (SQUARE, "y/(x^2 + y^2 + 1e-12)^2", "0", True),
        (SQUARE, "0", "1/(x^2 + y^2 + 1e-12)^2", False),
        (SQUARE, "0", "1/((x - 1)^2 + y^2 + 1e-12)^2", True),
        (HOLED, "0", "1/((x - 0.3)^2 + y^2 + 1e-12)^2", True),
        (SQUARE, "0", "1e6*sech((x - y/2)/1e-6)", True),
        (SQUARE, "0", "1e6*exp(-(x - y/2)^2/1e-12 - y^2)", True),
        (HOLED, "1 + 1e6*exp(-(x^2/1e-12 + y^2)^2)", "0", True),
        (SQUARE, "(1 - exp(-100*(x^2 + y^2)))/(x^2 + y^2 + 1e-12)", "0", False),
        (SQUARE, "1 + 1e-15/(x^2 + y^2 + 1e-12)^2", "0", True),
        (SQUARE, "1e-20*exp(-(x^2 + y^2)^2/1e-24)", "0", True),
        (SQUARE, "1 + u*exp(-(x^2 + y^2)^2/1e-24)", "0", True),
    ],
)
def test_a_spot_counts_only_where_it_can_change_the_solution(
    tmp_path, region, source, edge, matters
):
    text = f"space x, y in {region}\nfield u\n-lap(u) = {source}\nu = {edge} on boundary"
    assert bool(analyse(tmp_path / "a.pde", text=text).layout.elusive) == matters


@pytest.mark.parametrize(
    "source",
    ["1 - exp(-x/1e-6)", "min(1, x/1e-6)", "(sin(x - t)/(x - t) if abs(x - t) > 1e-8 else 1)"],
)
def test_a_notch_that_holds_next_to_nothing_lets_the_run_converge(tmp_path, source):
    assert trained(tmp_path, HEAT.format(source=source, start=0)).result.status == "converged"


def test_a_faint_spike_sets_a_floor_in_proportion_to_its_integral(tmp_path):
    ((_, share),) = layout_of(tmp_path, "1 + 1e3*sech((x - 0.3)/1e-7)").elusive
    # Its mean is subtracted, which doubles it, and the lines span half of the axis.
    assert 1 <= share / (1e3 * math.pi * 1e-7) <= 4


@pytest.mark.parametrize(
    ("d", "width", "flags", "missed"),
    [(3, 0.005, {"layers": (8,)}, True), (5, 0.03, {}, True), (5, 0.2, {}, False)],
)
def test_a_network_owns_up_to_a_bump_of_little_volume(tmp_path, d, width, flags, missed):
    bump = f"exp(-sum((x[i] - 0.4)^2, i = 1..{d})/{width}^2)"
    text = f"space x[1..{d}] in [0, 1]\nfield u\n-lap(u) = 1 + {bump}/{width}^{d}\n"
    (tmp_path / "a.pde").write_text(text + "u = 0 on boundary")
    with pytest.warns(UserWarning):
        result = pdec.train(tmp_path / "a.pde", steps=1, threads=1, **flags).result
    assert ("too narrow" in result.advice) == missed


def tabled(folder, x, y):
    np.savetxt(folder / "f.csv", np.c_[x, y], delimiter=",", header="s,f", comments="")
    return 'let f(s) = table("f.csv")\n'


@pytest.mark.parametrize(
    ("offsets", "heights"), [([-1, 0, 1], [0, 1, 0]), ([0, 0.01, 1, 1.01], [0, 1, 1, 0])]
)
def test_a_short_pulse_in_a_table_adds_its_integral(tmp_path, offsets, heights):
    let = tabled(tmp_path, np.r_[0, A + 1e-6 * np.array(offsets), 1], 1e6 * np.r_[0, heights, 0])
    solution = trained(tmp_path, f"time t in [0, 1]\nfield y\n{let}y' = 1 + f(t)\ny(0) = 0")
    assert solution.result.status == "converged"
    np.testing.assert_allclose(solution(t=[0.3, 1])["y"], [0.3, 2], atol=1e-4)


def test_one_tall_row_of_a_long_table_gets_walls_and_a_broad_bump_none(tmp_path):
    s = np.linspace(0, 1, 20_001)
    broad = np.exp(-(((s - B) / 0.02) ** 2)) + np.sin(7 * s).round(4)
    for tall, count in ((0, 0), (1e3, 2)):
        let = tabled(tmp_path, s, broad + tall * (np.abs(s - A) < 1e-9))
        layout = analyse(tmp_path / "a.pde", text=let + HEAT.format(source="f(x)", start=0)).layout
        assert sum(abs(at - A) < 2e-4 for _, at in layout.switches) >= count
        assert bool(layout.switches) == bool(tall)


def test_a_pulse_of_a_table_that_moves_is_owned_up_to(tmp_path):
    let = tabled(tmp_path, [-1, A - 1e-5, A, A + 1e-5, 1], [0, 0, 1e5, 0, 0])
    with pytest.warns(UserWarning, match="too narrow"):
        solution = trained(tmp_path, let + HEAT.format(source="f(x - t)", start=0))
    assert solution.result.status == "stalled"


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "lines",
    [
        "time t in [0, 2]\n(1 + {shape})*u' = -1\nu(0) = 1",
        "space x in [0, 1], y in [0, 1]\n-lap(u) = {shape}/10\nu = x + x*y on boundary",
    ],
    ids=["latent heat", "flame sheet"],
)
def test_a_spike_that_the_solution_runs_through_is_owned_up_to(tmp_path, shape, lines):
    text = f"const e = 1e-8\nfield u\nlet s = u - {B}\n" + lines.format(shape=shape)
    with pytest.warns(UserWarning, match="too narrow"):
        result = trained(tmp_path, text).result
    assert result.status == "stalled"
    assert result.error_estimate > 0.1


def test_a_latent_heat_that_is_resolved_holds_the_cooling_up(tmp_path):
    head = f"const e = 0.02\ntime t in [0, 2]\nfield u\nlet s = u - {B}\n"
    solution = trained(tmp_path, f"{head}(1 + {SHAPES[0]})*u' = -1\nu(0) = 1")
    assert solution.result.status == "converged"
    np.testing.assert_allclose(solution(t=[2])["u"], 0, atol=1e-4)


@pytest.mark.parametrize("source", ["sign(u - 0.6)", "3*max(u - 0.6, 0)", "abs(u_x - 1)^0.5"])
def test_a_step_or_kink_in_the_solution_is_no_spike(tmp_path, source):
    text = f"space x in [0, 1]\nfield u\n-u_xx = {source} + 0.3\nu(0) = 0\nu(1) = 1"
    assert trained(tmp_path, text).result.status == "converged"


def test_a_threshold_of_an_unknown_alone_is_followed(tmp_path):
    x = np.linspace(0, 1, 11)
    truth = np.log(np.cosh(x - A)) - np.log(np.cosh(A))
    np.savetxt(tmp_path / "u.csv", np.c_[x, truth], delimiter=",", header="x,u", comments="")
    head = 'space x in [0, 1]\nfield u\nunknown c = 0.5\ndata "u.csv"\n'
    result = trained(tmp_path, f"{head}u' = tanh(x - c)\nu(0) = 0").result
    assert result.status == "converged"
    assert result.unknowns["c"]["value"] == pytest.approx(A, abs=1e-4)


def test_a_latent_heat_in_a_wall_is_owned_up_to(tmp_path):
    head = f"const e = 1e-7\nspace x in [0, 1]\ntime t in [0, 1]\nfield u\nlet s = u - {B}\n"
    lines = f"u_t = u_xx\nu = x^2/2 at t = 0\nu_x = 0 on x = 0\nu_x + {SHAPES[0]}*u_t = 1 on x = 1"
    with pytest.warns(UserWarning, match="too narrow"):
        assert trained(tmp_path, head + lines).result.status == "stalled"
