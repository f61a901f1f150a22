"""Scales follow the units: `L` is the unit of length, `S` of time, and `K` and `P` of fields."""

import pytest

from pdec.training.balance import derive_scales, survey
from pdec.training.goals import goals_of

SPECS = {
    "given values": """
        space x in [0, L]
        time t in [0, S]
        field u
        u_t = 0.3*L^2/S*u_xx
        u = zero + K*(2 + sin(pi*x/L))  at t = 0
        u = zero + 2*K                  on boundary
    """,
    "source": """
        space x in [0, L]
        field u
        -u'' = 40*K/L^2
        u = zero  on boundary
    """,
    "flux": """
        space x in [0, L]
        field u
        u'' = 0
        u(0) = zero
        u'(L) = 7*K/L
    """,
    "initial speed": """
        time t in [0, S]
        field u
        u'' + 9*(u - zero)/S^2 = 0
        u(0) = zero
        u'(0) = 5*K/S
    """,
    "system": """
        space x in [0, L]
        field u, p
        p = -3*P*L/K*u'
        p' = 2*P/L
        u(0) = zero
        u(L) = zero + K
    """,
}
PLAIN = {"L": 1, "S": 1, "K": 1, "P": 1, "zero": 0}
UNITS = [
    {"L": 2e-3, "S": 3600, "K": 40, "P": 2e11, "zero": 293.15},
    {"L": 5e4, "S": 1e-6, "K": 1e-9, "P": 1e-4, "zero": 0},
]


@pytest.fixture
def scales_of(compiled):
    def derive(name, units):
        constants = ", ".join(f"{key} = {value}" for key, value in units.items())
        module = compiled(f"const {constants}\n{SPECS[name]}")
        return derive_scales(module, survey(module, goals_of(module)))

    return derive


@pytest.mark.parametrize("name", SPECS)
def test_offsets_and_sizes_transform_with_the_units(scales_of, name):
    plain = scales_of(name, PLAIN)
    for units in UNITS:
        scales = scales_of(name, units)
        for field, size in plain.sizes.items():
            unit, zero = (units["K"], units["zero"]) if field == "u" else (units["P"], 0)
            assert scales.sizes[field] / unit == pytest.approx(size, rel=1e-6)
            offset = (scales.offsets[field] - zero) / unit
            assert offset == pytest.approx(plain.offsets[field], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "true_range"),
    [("given values", 1), ("source", 5), ("flux", 7), ("initial speed", 5 / 3), ("system", 1)],
)
def test_sizes_are_near_the_range_of_the_true_solution(scales_of, name, true_range):
    assert true_range / 5 < scales_of(name, PLAIN).sizes["u"] < 5 * true_range
