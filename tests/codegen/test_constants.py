"""A constant is a keyword of the generated class only where the keyword takes full effect."""

import inspect

import pytest

import pdec

SPEC = """
const k = 2, mid = 0.5, a = 2*mid, twice = 2*a*k
space x in [0, {end}]
field u
k*u_xx = twice*{source}
u = 0 at x = 0
{condition}
"""
PLAIN = {"end": "1", "source": "1", "condition": "u = 1 at x = 1"}


def compiled(folder, **parts):
    path = folder / "rod.pde"
    path.write_text(SPEC.format(**PLAIN | parts))
    return type(pdec.compile(path).module)


@pytest.mark.parametrize(
    "parts",
    [
        {"end": "a"},
        {"source": "sum(x^i, i = 0..a)"},
        {"source": "diff(x^2, x, a)"},
        {"source": "(x, 1)[a]"},
        {"source": "(1 if x < a/2 else 0)"},
        {"condition": "u = 1 at x = a"},
        {"condition": "u = 1 on x > a/2"},
        {"condition": "u(a) = 1"},
        {"condition": "u(a) = u(0.5)"},
    ],
)
def test_a_constant_that_is_compiled_in_is_no_keyword(tmp_path, parts):
    rod = compiled(tmp_path, **parts)
    assert set(inspect.signature(rod).parameters) == {"k", "twice"}
    assert (rod(k=3).a, rod(k=3).twice) == (1, 6)
    with pytest.raises(TypeError, match="mid"):
        rod(mid=1)


def test_a_constant_in_formulas_alone_is_a_keyword(tmp_path):
    rod = compiled(tmp_path, source="exp(-a*x)")
    assert set(inspect.signature(rod).parameters) == {"k", "mid", "a", "twice"}
    assert rod(mid=2).twice == 16
