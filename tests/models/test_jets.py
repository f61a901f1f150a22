"""`Algebra` against exact polynomials, and the scalar functions against SymPy."""

import math

import pytest
import sympy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.models import functions
from pdec.models.jets import algebra_for

RING, *_ = sympy.ring("x,y,z", sympy.ZZ)
Z = sympy.Symbol("z")

orders = st.lists(st.integers(0, 2), max_size=5).map(lambda axes: tuple(map(axes.count, range(3))))
algebras = st.lists(orders, min_size=1, max_size=3).map(algebra_for)
quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)


def integers(count):
    return st.lists(st.integers(-3, 3), min_size=count, max_size=count)


def polynomial(data, algebra):
    coefficients = data.draw(integers(len(algebra.streams)))
    return RING.from_dict(dict(zip(algebra.streams, coefficients, strict=True)))


def jet(algebra, p):
    """The derivatives of `p` at the origin."""
    rows = [[int(p.get(s, 0)) * math.prod(map(math.factorial, s))] for s in algebra.streams]
    return torch.tensor(rows, dtype=torch.float64)


@quick
@given(algebras, st.data())
def test_product_is_the_jet_of_the_product(algebra, data):
    a, b = polynomial(data, algebra), polynomial(data, algebra)
    assert torch.equal(algebra.product(jet(algebra, a), jet(algebra, b)), jet(algebra, a * b))


@quick
@given(algebras, st.data())
def test_adjoint_is_the_transpose_of_the_product(algebra, data):
    a, b = polynomial(data, algebra), polynomial(data, algebra)
    seeds = jet(algebra, polynomial(data, algebra))
    pulled = algebra.adjoint(jet(algebra, a), seeds)
    assert (pulled * jet(algebra, b)).sum() == (seeds * jet(algebra, a * b)).sum()


@quick
@given(algebras, integers(6), st.data())
def test_compose_is_the_jet_of_the_composition(agree, algebra, taylor, data):
    inner = polynomial(data, algebra)
    change, composed = inner - inner.get((0, 0, 0), 0), RING.zero
    for coefficient in reversed(taylor):
        whole = composed * change + coefficient
        composed = RING.from_dict({s: c for s, c in whole.items() if s in algebra.index})
    tower = [
        torch.tensor([[c * math.factorial(m)]], dtype=torch.float64) for m, c in enumerate(taylor)
    ]
    agree(algebra.compose(tower, algebra.powers(jet(algebra, inner))), jet(algebra, composed))


@quick
@given(algebras, st.data())
def test_the_recurrence_for_tanh_agrees_with_composition(agree, algebra, data):
    z = jet(algebra, polynomial(data, algebra)) / 4
    tower, powers = functions.tanh(z[:1], algebra.order + 1), algebra.powers(z)
    value, slope = algebra.tanh(z, sloped=True)
    agree(value, algebra.compose(tower, powers))
    agree(slope, algebra.compose(tower[1:], powers))
    agree(algebra.tanh(z, sloped=False)[0], value)


@quick
@given(algebras, integers(3), integers(3))
def test_coordinates_are_linear_in_their_own_axes(algebra, values, slopes):
    found = algebra.coordinates(torch.tensor(values, dtype=torch.float64)[:, None], slopes)
    lines = [v + s * axis for v, s, axis in zip(values, slopes, RING.gens, strict=True)]
    assert torch.equal(found, torch.stack([jet(algebra, line) for line in lines]))


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (functions.tanh, sympy.tanh(Z)),
        (functions.sin, sympy.sin(Z)),
        (functions.cos, sympy.cos(Z)),
        (functions.exp, sympy.exp(Z)),
        (functions.gaussian, sympy.exp(-(Z**2) / 2)),
        (functions.power(-1.5, 4.0), (Z + 4) ** -1.5),
    ],
    ids=["tanh", "sin", "cos", "exp", "gaussian", "power"],
)
def test_functions_give_their_first_six_derivatives(agree, function, formula):
    z = torch.tensor([-3.0, -0.4, 0.0, 1.3], dtype=torch.float64)
    tower = function(z, 6)
    assert len(tower) == 7
    for found in tower:
        agree(found, z.new_tensor([float(formula.subs(Z, value)) for value in z.tolist()]))
        formula = formula.diff(Z)
