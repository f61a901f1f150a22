import math

import numpy as np
import pytest

from pdec.errors import InputError
from pdec.geometry import All, AnyOf, Axis, Compare, Domain, Not
from pdec.geometry.formula import OPERATIONS, evaluate, is_affine, is_formula, variables
from pdec.geometry.predicates import holds

X = {"x": np.array([0.25, 0.5])}


@pytest.mark.parametrize("name", sorted(set(OPERATIONS) & set(dir(math)) - {"pow", "atan2"}))
def test_functions_agree_with_math(name):
    assert is_formula((name, "x"))
    assert evaluate((name, "x"), X) == pytest.approx([getattr(math, name)(x) for x in X["x"]])


def test_nested_formula():
    formula = ("add", ("pow", "x", 2.0), ("mul", 2.0, 3.0, "x"), ("min", "x", 0.3, 1.0))
    assert is_formula(formula) and variables(formula) == {"x"}
    assert evaluate(formula, X) == pytest.approx([1.8125, 3.55])


def test_constants_fill_the_shape_and_undefined_is_nan():
    assert evaluate(2.0, X).tolist() == [2, 2]
    assert np.isnan(evaluate(("sqrt", ("mul", -1.0, "x")), X)).all()
    with pytest.raises(InputError, match="'gamma'"):
        evaluate(("gamma", "x"), X)


def test_affine():
    assert is_affine(("add", ("mul", ("sin", "y"), "x"), 1.0), "x")
    assert not is_affine(("mul", "x", "x"), "x")
    assert not is_affine(("abs", "x"), "x")


@pytest.mark.parametrize("size", [1e-12, 1.0, 1e9])
def test_conditions_do_not_depend_on_units(size):
    domain = Domain((Axis("x", "space", 0.0, size),))
    points = size * np.array([[0.1 + 0.2], [0.3001], [0.9]])
    equal, above = Compare("x", "=", 0.3 * size), Compare("x", ">", 0.5 * size)
    assert holds(equal, domain, points).tolist() == [True, False, False]
    assert holds(AnyOf((equal, above)), domain, points).tolist() == [True, False, True]
    assert holds(All((Not(equal), Not(above))), domain, points).tolist() == [False, True, False]
    edge = size * np.array([[1 + 1e-12], [1.001], [np.nan]])
    assert domain.contains(edge).tolist() == [True, False, False]


def test_a_clipped_axis_is_periodic_only_if_whole():
    domain = Domain((Axis("x", "space", 0.0, 1.0, True),))
    assert domain.clipped("x", -1, 2) == domain
    assert domain.clipped("x", 0.5, 2).axes == (Axis("x", "space", 0.5, 1.0),)
