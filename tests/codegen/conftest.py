import pytest
import sympy

from pdec.codegen.module import print_module
from pdec.codegen.stamp import FORMAT, Stamp
from pdec.geometry import Axis, Domain
from pdec.layout import Field, Layout
from pdec.symbolic.problem import Method, Problem

LINE = Domain((Axis("x", "space", 0.0, 1.0),))


def _printed(*outputs, constants=(), text="", name="example", layout=None):
    layout = layout or Layout(name, LINE, (Field("u", ("x",)),), ())
    method = Method("law", text, tuple(map(sympy.S, outputs)))
    problem = Problem(layout, tuple(constants), (method,), text)
    return print_module(problem, Stamp(FORMAT, f"{name}.pde", text))


@pytest.fixture(scope="session")
def printed():
    """Prints a module whose one method, `law`, gives the outputs."""
    return _printed
