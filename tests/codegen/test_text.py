"""Users' names and text, and records of any type, come through a generated module unchanged."""

import ast
from dataclasses import dataclass, field

import numpy as np
import sympy as sp
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pdec.codegen.literals import RecordPrinter
from pdec.geometry import Axis, Compare, Domain, Not, Place
from pdec.layout import Form, Layout, Need, Probe, Term
from pdec.runtime import ResidualModule
from pdec.runtime.loading import load_file, load_text
from pdec.symbolic.naming import RESERVED
from pdec.symbolic.problem import Constant

AWKWARD = [
    "torch", "self", "math", "lambda", "None", "at", "super", "float", "where", "max", "ϕ", "φ",
    "training", "layout", "law", "evaluate", "__debug__", "_1", "x[1]", "x_1", "y''", "normal.x",
    "2", "ª", "a", "Inputs",
]  # fmt: skip


def weighted(names):
    symbols = [sp.Symbol(name, real=True) for name in names]
    return sum(sp.sin(sp.pi * symbol / 7) * n for n, symbol in enumerate(symbols, 1))


def test_any_name_can_be_a_constant_or_an_input(printed):
    values = {name: float(n) for n, name in enumerate(AWKWARD)}
    expected = sum(np.sin(np.pi * value / 7) * (value + 1) for value in values.values())
    constants = [Constant(name, sp.S(value), value) for name, value in values.items()]
    module = load_text(printed(weighted(AWKWARD), constants=constants))
    assert {name: getattr(module, attribute) for name, attribute in module.constants} == values
    assert abs(module.evaluate("law", {}).item() - expected) < 1e-12
    at = {name: torch.tensor([value], dtype=torch.float64) for name, value in values.items()}
    assert abs(load_text(printed(weighted(AWKWARD))).evaluate("law", at).item() - expected) < 1e-12


def test_the_compiler_knows_every_attribute_of_the_base_class():
    public = {name for name in dir(ResidualModule()) if not name.startswith("_")}
    assert public <= RESERVED


def shape(code):
    nodes = ast.walk(ast.parse(code))
    return [type(node) for node in nodes if isinstance(node, ast.stmt | ast.Call)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters()))
@example("# C:\\users\\N{x}\\")
@example("# -*- encoding: rot13 -*-")
@example("\"\"\"\nraise SystemExit\r'''\x0c\x00\u2028{{ 1 }}\udc80")
def test_text_stays_text(printed, text):
    code = printed(1, text=text, name=text)
    module = load_text(code.encode())  # As bytes, so that Python looks for an encoding comment.
    assert (module.source, module.layout.name) == (text, text)
    assert shape(code) == shape(printed(1))


def test_the_layout_reads_back_equal(printed, tmp_path):
    domain = Domain((Axis("x", "space", -1 / 3, float("inf"), periodic=True),))
    place = Place(True, Not(Compare(("add", "x", 0.1), "<", 1e-300)), (("x", 0.5),))
    form = Form("law", (Probe((Need("u_x", "u", (1,)),), side=-1),))
    layout = Layout("field", domain, (), (Term("a", "condition", place, form),) * 3)
    (tmp_path / "field.py").write_text(printed(0, layout=layout), encoding="utf-8")
    assert load_file(tmp_path / "field.py").layout == layout


@dataclass(frozen=True)
class Axle:
    ends: tuple
    spare: tuple = field(default_factory=tuple)
    length: float = field(kw_only=True)


def test_a_new_kind_of_record_needs_no_change_to_the_printer():
    record = Axle(tuple(np.linspace(0, 1, 50)), (Axle((np.int64(2),), length=1.0),), length=0.1)
    printer = RecordPrinter()
    text = printer.print(record)
    assert eval(text, dict(printer.types)) == record
    assert max(map(len, text.splitlines())) <= 100
