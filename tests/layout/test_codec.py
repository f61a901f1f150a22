import json
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdec.errors import InputError
from pdec.geometry import All, AnyOf, Axis, Compare, Domain, Not, Place
from pdec.layout import (
    Field,
    Form,
    Integral,
    Layout,
    Need,
    Observations,
    Probe,
    Report,
    Term,
    Unknown,
)
from pdec.layout.codec import decode, encode

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

LEFT = Compare(("add", "x", ("sin", 0.1)), "<", 0.5)
PLACE = Place(True, AnyOf((Not(LEFT), All((LEFT,)))), (("t", 0.0),))
PROBE = Probe((Need("u_x", "u", (1, 0)),), (("x", ("mul", 2.0, "t")),), -1)
FORM = Form("heat", (PROBE,), (Integral("I", Form("inner"), ("t",), PLACE, "s", 0.0, "t"),))
LAYOUT = Layout(
    name="rod",
    domain=Domain((Axis("x", "space", 0, 1 / 3, True), Axis("t", "time", 0.0, 1e-300))),
    fields=(Field("u", ("x", "t")),),
    terms=(Term("heat", "equation", PLACE, FORM, "u_t = ν*u_xx", 3),),
    unknowns=(Unknown("ν", np.float64(0.1), -inf, inf),),
    observations=(Observations("obs.csv", (("u", FORM),)),),
    jumps=(LEFT,),
    reports=(Report("top", FORM, (), "maximum", PLACE),),
    settings=(("tol", "1e-6"),),
)


def stored(record):
    return json.loads(json.dumps(encode(record), allow_nan=False))


def slots(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from slots(data[key])


@pytest.mark.parametrize("record", [LAYOUT, LAYOUT.domain, PLACE, LAYOUT.jumps])
def test_round_trip(record):
    assert decode(stored(record)) == record
    assert hash(decode(stored(record))) == hash(record)


def test_missing_fields_take_their_defaults():
    assert decode({"@": "Unknown", "name": "k"}) == Unknown("k")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "no record"),
        ({}, "no kind of record"),
        ({"@": "Settings"}, "no kind of record 'Settings'"),
        ({"@": "Field", "name": "u"}, "missing .* 'axes'"),
        ({"@": "Unknown", "name": "k", "colour": 1}, "no field 'colour'"),
        ({"@": "Unknown", "name": "k", "start": "1"}, "Unknown.start"),
        ({"@": "Unknown", "name": "k", "start": True}, "Unknown.start"),
        ({**encode(LEFT), "relation": "~"}, "Compare.relation"),
        ({**encode(LEFT), "left": ["print", 1.0]}, "Compare.left"),
        ({**encode(LEFT), "left": ["sin", 1.0, 2.0]}, "Compare.left"),
        ({**encode(LEFT), "left": []}, "Compare.left"),
        ({**encode(PLACE), "fixed": [["t"]]}, "Place.fixed"),
        ({**encode(PLACE), "where": encode(PROBE)}, "Place.where"),
        (json.loads("[" * 200 + "]" * 200), "nested"),
    ],
)
def test_damage_is_named(data, message):
    with pytest.raises(InputError, match=f"damaged.*{message}"):
        decode(data)


def test_only_records_are_stored():
    with pytest.raises(TypeError, match="list"):
        encode(Field("u", ["x"]))


@seeded
@given(st.integers(0, 10**6), st.sampled_from([None, True, 7, 0.5, "x", [], [[1]], {}, {"@": []}]))
def test_any_change_is_kept_or_refused(position, value):
    data = stored(LAYOUT)
    found = list(slots(data))
    parent, key = found[position % len(found)]
    parent[key] = value
    try:
        assert stored(decode(data)) == data
    except InputError as error:
        assert "damaged" in str(error)
