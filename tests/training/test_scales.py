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
    "insulated": """
        space x in [0, L]
        time t in [0, S]
        field u
        u_t = 500*L^2/S*u_xx + K/S*(1 + t/S)
        u = zero   at t = 0
        dn(u) = 0  on boundary
    """,
    "heated": """
        space x in [0, L]
        time t in [0, S]
        field u
        u_t = 500*L^2/S*u_xx
        u = zero      at t = 0
        dn(u) = K/L   on boundary
    """,
    "driven": """
        space x in [0, L]
        time t in [0, S]
        field u, p
        p_t = 3*P/K/S*(u - zero)
        u_t = 0
        u = zero + K*sin(2*pi*x/L)     at t = 0
        p = 1e-6*P*sin(2*pi*x/L)       at t = 0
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


ROD = "space x in [0, 1]\ntime t in [0, 1]\nfield u\n"
COLD = ROD + "u = 0 at t = 0\n"
PAIR = "space x in [0, 1]\ntime t in [0, 1]\nfield w, u\n"
BEAM = """
    space x in [-4, 4], y in [-4, 4]
    time t in [0, 1]
    complex field A
    4j*A_t + lap(A) = 0
    A = exp(-(x^2 + y^2))  at t = 0
"""
WAVE = PAIR + "w_t = u\nu_t = 100*w_xx\nw = sin(4*pi*x) at t = 0\nu = 0 at t = 0\nperiodic x"
# Each with the RMS distance of its exact solution from its initial state.
KNOWN = {
    "insulated": (COLD + "u_t = 500*u_xx + 1 + t\ndn(u) = 0 on boundary", 0.8),
    "periodic": (COLD + "u_t = 500*u_xx + 1 + sin(2*pi*x)\nperiodic x", 0.58),
    "source that turns": (COLD + "u_t = 500*u_xx + 1 - 2*t\nperiodic x", 0.18),
    "steady": ("space x in [0, 1]\nfield u\nu - 500*u'' = 3\ndn(u) = 0 on boundary", 3),
    "heated": (COLD + "u_t = 500*u_xx\ndn(u) = 1 on boundary", 577),
    "small Biot number": (COLD + "u_t = 500*u_xx\ndn(u) = 0.01*(9 - u) on boundary", 8.3),
    "held": (COLD + "u_t = 500*u_xx + 1\nu = 0 on boundary", 1.8e-4),
    "source of no mean": (COLD + "u_t = 5e4*u_xx + cos(2*pi*x)\nperiodic x", 3.6e-7),
    "source carried off": (COLD + "u_t = 500*u_xx - 1000\ndn(u) = 1 on boundary", 0.075),
    "flux passing through": (COLD + "u_t = 500*u_xx\nu_x = 1 on boundary", 0.29),
    "source beside a sink": (
        COLD + "u_t = 500*u_xx + 1 in x < 0.5\nu_t = 500*u_xx - 1 in x > 0.5\n"
        "dn(u) = 0 on boundary",
        1.8e-4,
    ),
    "wave speed": (WAVE, 63),
    "product": (
        PAIR + "w_t = -w\nu_t = w\nw = sin(2*pi*x) at t = 0\nu = 1e-7*x at t = 0",
        0.29,
    ),
}


def sizes_of(module):
    return derive_scales(module, survey(module, goals_of(module))).sizes


@pytest.mark.parametrize("name", KNOWN)
def test_sizes_follow_what_drives_the_field(compiled, name):
    text, size = KNOWN[name]
    assert size / 5 < sizes_of(compiled(text))["u"] < 10 * size


@pytest.mark.parametrize("edge", ["0", "exp(-(x^2 + y^2)/(1 + 1j*t))/(1 + 1j*t)"])
def test_a_beam_that_starts_real_has_an_imaginary_part(compiled, edge):
    # The imaginary part of exp(-r^2/q)/q, with q = 1 + it, has an RMS of 0.051 here.
    assert 0.02 < sizes_of(compiled(f"{BEAM}A = {edge} on boundary"))["A.im"] < 0.15
