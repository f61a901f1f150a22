from math import inf, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.settings import NAMES, Settings, parse


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("tol", " 1e-6 ", 1e-6),
        ("time", "60", 60.0),
        ("steps", "2e4", 20_000),
        ("seed", "0", 0),
        ("embedding", "RBF-P", "rbf-p"),
        ("optimizer", "adam+lbfgs", "adam+lbfgs"),
        ("device", "CUDA:1", "cuda:1"),
        ("layers", "50", (50,)),
        ("layers", "50,40", (50, 40)),
        ("layers", "[ 50, 40 ]", (50, 40)),
        ("layers", "50 40", (50, 40)),
        ("layers", "None", ()),
    ],
)
def test_text_becomes_a_typed_value(name, text, value):
    found = getattr(Settings(**parse({name: text})), name)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("embeding", "rbf", "did you mean 'embedding'"),
        ("kernel", "gausian", "did you mean 'gaussian'"),
        ("tol", "nan", "tol must be"),
        ("tol", "small", "not 'small'"),
        ("time", "0", "above 0"),
        ("steps", "1.5", "whole number"),
        ("points", "inf", "whole number"),
        ("seed", "-1", "whole number"),
        ("layers", "50,,50", "whole widths"),
        ("layers", "50,0", "each width"),
        ("layers", "1," * 33, "at most 32"),
        ("device", "gpu", "no device 'gpu'"),
    ],
)
def test_bad_text_is_explained(name, text, message):
    with pytest.raises(InputError, match=message):
        parse({name: text})


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", [True, nan, inf, -1, "?", [0.5], np.array([0.5, 2])], ids=repr)
def test_python_values_are_checked_too(name, value):
    with pytest.raises(InputError, match=name):
        Settings(**{name: value})


def test_python_values_become_plain_and_hashable():
    chosen = Settings(layers=[np.int64(8)], seed=np.int64(3), steps=1e3)
    assert {chosen} == {Settings(layers=(8,), seed=3, steps=1000)}
    assert {type(chosen.layers[0]), type(chosen.seed), type(chosen.steps)} == {int}


def test_none_is_only_for_what_the_trainer_chooses():
    assert Settings(steps=None) == Settings()
    with pytest.raises(InputError, match="tol"):
        Settings(tol=None)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.sampled_from(NAMES), st.text("0159e.,- []naif", max_size=6))
def test_any_text_is_taken_or_refused(name, text):
    try:
        values = parse({name: text})
    except InputError as error:
        assert name in str(error)
    else:
        assert getattr(Settings(**values), name) == values[name]
