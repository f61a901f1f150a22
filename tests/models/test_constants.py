from dataclasses import replace

import pytest

from pdec.layout import Unknown
from pdec.models.constants import Constant

FREE = [Unknown("a", 0.0), Unknown("a", -3e-9), Unknown("a", 2e11)]
BOUNDED = [
    Unknown("a", 1.0, 0.0, 5.0),
    Unknown("a", 0.5, -2.0, 3.0),
    Unknown("a", 3e7, 1e6, 1e10),
    Unknown("a", -4.0, -100.0, -0.1),
]


@pytest.mark.parametrize("unknown", FREE + BOUNDED)
def test_a_constant_starts_where_it_is_told(unknown):
    assert Constant.start(unknown).value == pytest.approx(unknown.start, rel=1e-12, abs=0)


@pytest.mark.parametrize("weight", [-2.0, 0.0, 0.7, 4.0])
@pytest.mark.parametrize("unknown", FREE + BOUNDED)
def test_the_slope_is_the_derivative_of_the_value(unknown, weight):
    below, at, above = (
        replace(Constant.start(unknown), weight=weight + h) for h in (-1e-6, 0, 1e-6)
    )
    assert at.slope == pytest.approx((above.value - below.value) / 2e-6, rel=1e-7, abs=0)


@pytest.mark.parametrize("unknown", BOUNDED)
def test_no_weight_leaves_the_bounds(unknown):
    values = [replace(Constant.start(unknown), weight=w / 3).value for w in range(-30, 30)]
    assert unknown.low <= min(values) < max(values) <= unknown.high


@pytest.mark.parametrize("start", [0.0, 5.0])
def test_a_start_on_a_bound_can_still_move(start):
    constant = Constant.start(Unknown("a", start, 0.0, 5.0))
    assert constant.value == pytest.approx(start, abs=0.05)
    assert constant.slope > 0.01
