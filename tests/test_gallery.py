"""Generated residuals vanish on closed forms, which are written here apart from the compiler."""

import math
from math import pi
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.optimize import brentq
from torch import cos, cosh, erfc, exp, log, sin, sinh, where

from pdec.compiler import compile_spec
from pdec.geometry.sampling import sample
from pdec.runtime.adapter import autograd_reader
from pdec.runtime.forms import evaluate_form, place_form
from pdec.runtime.loading import load_text

ROOT = Path(__file__).parents[1]


def odd(count):
    return torch.arange(1, 2 * count, 2, dtype=torch.float64)[:, None]


def black_scholes(S, t):
    left = (1 - t).clamp(min=1e-30)
    spread = 0.2 * left.sqrt()
    d = (log(S.clamp(min=1e-30) / 50) + 0.07 * left) / spread
    return [S * torch.special.ndtr(d) - 50 * exp(-0.05 * left) * torch.special.ndtr(d - spread)]


def block_cooling(x, y, t):
    """A product of two slabs' solutions, each by the method of images."""
    reach, n = 2 * (5e-5 * t.clamp(min=1e-30)).sqrt(), (odd(30) - 1) / 2

    def slab(s, width):
        images = erfc((2 * n * width + s) / reach) + erfc((2 * (n + 1) * width - s) / reach)
        return 1 - ((-1) ** n * images).sum(0)

    return [300 + 700 * slab(x, 0.04) * slab(y, 0.02)]


def dam_break(x, t):
    """Stoker's solution: a fan, a plateau of wave speed `c`, and a bore."""
    g, deep, shallow = 9.81, 0.005, 0.001
    c0 = math.sqrt(g * deep)

    def mismatch(h):
        behind_bore = (h - shallow) * math.sqrt(g * (h + shallow) / (2 * h * shallow))
        return 2 * (c0 - math.sqrt(g * h)) - behind_bore

    h = brentq(mismatch, shallow, deep, xtol=1e-18)
    c, ray = math.sqrt(g * h), (x - 5) / t.clamp(min=1e-30)
    ahead = ray > 2 * (c0 - c) * h / (h - shallow)
    speed = ((2 * c0 - ray) / 3).clamp(c, c0)
    return [where(ahead, shallow, speed**2 / g), where(ahead, 0, 2 * (c0 - speed))]


def forced_beam(x, t):
    """The steady response, less the free modes that cancel its initial speed."""
    stiffness, mass, load, drive, n = 2e3 / 3, 3.14, 50000, 20 * pi, odd(200)
    b = (mass * drive**2 / stiffness) ** 0.25
    shape = cos(b * (x - 0.25)) / math.cos(b / 4) + cosh(b * (x - 0.25)) / math.cosh(b / 4)
    natural = (2 * pi * n) ** 2 * math.sqrt(stiffness / mass)
    amplitude = 4 * load / (pi * n * mass * (natural**2 - drive**2)) * drive / natural
    free = (amplitude * sin(2 * pi * n * x) * sin(natural * t)).sum(0)
    return [load / (mass * drive**2) * (shape / 2 - 1) * sin(drive * t) - free]


def breather(x, t):
    top = 4 * exp(0.5j * t) * (cosh(3 * x) + 3 * exp(4j * t) * cosh(x))
    h = top / (cosh(4 * x) + 4 * cosh(2 * x) + 3 * cos(4 * t))
    return [h.real, h.imag]


def supported_plate(x, y):
    """Levy's series: a strip's deflection, less the modes that support the other two edges."""
    n = (odd(100) + 1) / 2
    k = pi * n
    modes = (k * y * cosh(k * y) - (2 + k / k.tanh()) * sinh(k * y)) / sinh(k)
    series = ((-1) ** (n + 1) / k**5 * modes * sin(k * x)).sum(0)
    return [y * (x**5 / 120 - x**3 / 36 + 7 * x / 360) + series]


GALLERY = {
    "annular_pipe": lambda x, y: [(1 - x**2 - y**2) / 4 + 3 * (x**2 + y**2).log2() / 32],
    "black_scholes": black_scholes,
    "block_cooling": block_cooling,
    "cantilever_point_load": lambda x: [where(x < 0.5, x**2 * (x - 1.5) / 6, (0.5 - 3 * x) / 24)],
    "dam_break": dam_break,
    "forced_beam": forced_beam,
    "helmholtz_1d": lambda x: [sin(20 * x)],
    "inverse_coefficient_field": lambda x: [sin(pi * x), x**2],
    "inverse_rate_constant": lambda t: [1 / (1e-3 + 2e-6 * (t - 1))],
    "long_oscillator": lambda x: [cos(2**0.5 * x)],
    "neumann_balanced": lambda x, y: [cos(pi * x) * cos(pi * y)],
    "nonlinear_schrodinger": breather,
    "particle_in_box": lambda x: [2**0.5 * sin(pi * x)],
    "periodic_advection": lambda x, t: [sin(2 * pi * (x - t))],
    "supported_plate": supported_plate,
    "two_layer_wall": lambda x, y: [
        293.15 + where(y > 0.5, 100 / 1.38 + (y - 0.5) / 2, 200 * y / 1.38)
    ],
}
ODD_BUT_SOUND = {
    "advection_outflow": lambda x, t: [sin(pi * (x - t))],
    "bvp_in_time": lambda t: [sin(t)],
    "guarded_branch": lambda x: [1 + x**2],
    "keyword_labels_any_order": lambda x, t: [sin(pi * x) * exp(-(pi**2) * t / 2)],
    "lookalike_greek": lambda t: [exp(-2 * t)],
    "polar_origin": lambda r, angle: [r**2 * cos(2 * angle)],
    "zero_field": lambda x, y: [y * (1 - y), 0 * x, 1 - 2 * x],
}
UNKNOWNS = {"inverse_rate_constant": {"A": 7.8e8}, "particle_in_box": {"E": pi**2 / 2}}


def residuals(module, solution, unknowns):
    """The largest residual of each term."""
    layout, rng = module.layout, np.random.default_rng(0)
    known = {name: torch.tensor(value, dtype=torch.float64) for name, value in unknowns.items()}
    largest = {}
    for term in layout.terms:
        read = autograd_reader(lambda points: torch.stack(solution(*points.T), 1), layout)
        placed = place_form(term.form, layout.domain, sample(layout.domain, term.place, 48, rng))
        largest[term.label] = evaluate_form(module, placed, read, known).abs().max().item()
    return largest


@pytest.mark.parametrize("name", GALLERY | ODD_BUT_SOUND)
def test_each_residual_vanishes_on_the_solution_and_not_on_another(name):
    folder = "specs" if name in GALLERY else "tests/specs/accepted"
    module = load_text(compile_spec(ROOT / folder / f"{name}.pde").code)
    solution, unknowns = (GALLERY | ODD_BUT_SOUND)[name], UNKNOWNS.get(name, {})
    axes = module.layout.domain.axes

    def spoilt(*columns):
        s = sum((c - a.low) / (a.high - a.low) for c, a in zip(columns, axes, strict=True))
        kinked = exp(s) + where(s > 0.5, exp(2 * s), 0) + where(columns[-1] > 0.5, exp(s), 0)
        return [values + kinked for values in solution(*columns)]

    right, wrong = residuals(module, solution, unknowns), residuals(module, spoilt, unknowns)
    for label in right:
        assert right[label] < 1e-7 * wrong[label], label


@pytest.mark.parametrize("name", GALLERY)
def test_the_reference_file_is_the_closed_form(name):
    path = ROOT / "specs" / "reference" / f"{name}.csv"
    columns = torch.from_numpy(np.loadtxt(path, delimiter=",", skiprows=1)).T
    count = GALLERY[name].__code__.co_argcount
    for found, given in zip(GALLERY[name](*columns[:count]), columns[count:], strict=True):
        assert (found - given).abs().max() < 1e-6 * given.abs().max()
