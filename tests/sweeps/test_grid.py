from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.sweeps.grid import Grid, read_factor, seed_factor

SPECS = (Path("a.pde"), Path("b.pde"))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.integers(1, 99), max_size=4).map(tuple), min_size=1, unique=True))
def test_layers_read_back_in_either_notation(networks):
    plain = [",".join(map(str, widths)) or "none" for widths in networks]
    bracketed = [f"[{text}]".replace("[none]", "none") for text in plain]
    for text in (";".join(plain) + ";", ", ".join(bracketed)):
        cells = Grid(SPECS[:1], (read_factor("layers", text),)).cells()
        assert [cell.flags["layers"] for cell in cells] == networks


def test_cells_are_the_whole_product_seed_by_seed():
    factors = (seed_factor(2), read_factor("k", "max(1,2), 3"), read_factor("kernel", "MQ,tps"))
    cells = Grid(SPECS, factors, {"tol": 0.0}, {"c": "5"}).cells()
    assert [(c.problem, c.flags, c.constants) for c in cells] == [
        (name, {"tol": 0.0, "kernel": kernel, "seed": seed}, {"c": "5", "k": k})
        for seed in (0, 1)
        for name in "ab"
        for k in ("max(1,2)", "3")
        for kernel in ("mq", "tps")
    ]


def test_specs_of_one_name_stay_apart():
    assert len(set(Grid((Path("x/a.pde"), Path("y/a.pde"))).problems)) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("layers", "50,50", "brackets"),
        ("layers", "8,16 32,64", "two ways"),
        ("layers", "[8,8", "do not match"),
        ("embedding", "rbf,furier", "fourier"),
        ("k", "1,1.0", "twice"),
        ("k", ",", "no values"),
    ],
)
def test_bad_values_are_refused(name, text, message):
    with pytest.raises(InputError, match=message):
        read_factor(name, text)


def test_too_many_cells_are_refused_before_they_are_made():
    factors = tuple(read_factor(f"k{n}", "1,2,3") for n in range(40))
    with pytest.raises(InputError, match="10,000 cells"):
        Grid(SPECS, factors)
