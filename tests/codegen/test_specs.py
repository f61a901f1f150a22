"""Every spec's module: against the committed file, against SymPy, and on the exact solution.

After a deliberate change, refresh the files with `pdec compile specs/*.pde`.
"""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import sympy
import torch

from pdec.codegen.stamp import module_path
from pdec.compiler import compile_spec
from pdec.runtime.adapter import Adapter
from pdec.runtime.loading import load_file, load_text

ROOT = Path(__file__).parents[2]
GENERATED = ROOT / "generated"
SPECS = sorted((ROOT / "specs").glob("*.pde"))

# Closed forms that the specs leave to their reference files.
CLOSED_FORMS = {
    "kovasznay": """
exact u = 1 - exp(l*x)*cos(2*pi*y)
exact v = l*exp(l*x)*sin(2*pi*y)/(2*pi)
exact p = (1 - exp(2*l*x))/2
""",
}
SOLVED = [
    spec for spec in SPECS if spec.stem in CLOSED_FORMS or "\nexact u " in spec.read_text("utf-8")
]


def each(specs):
    return pytest.mark.parametrize("spec", specs, ids=lambda spec: spec.stem)


@cache
def compiled(spec):
    return compile_spec(spec, target=module_path(spec, GENERATED))


class ExactSolution(torch.nn.Module):
    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, points):
        layout = self.module.layout
        at = dict(zip(layout.domain.names, points.T, strict=True))
        methods = [dict(layout.exact)[field.name] for field in layout.fields]
        return torch.cat([self.module.evaluate(method, at) for method in methods]).T


def test_generated_holds_one_module_for_each_spec():
    assert {path.stem for path in GENERATED.glob("*.py")} == {spec.stem for spec in SPECS}


@each(SPECS)
def test_the_committed_module_is_what_the_spec_compiles_to(spec):
    assert compiled(spec).code == module_path(spec, GENERATED).read_text("utf-8")


def test_another_process_gives_the_same_bytes_without_torch():
    script = """
import sys
from pathlib import Path
from pdec.codegen.stamp import module_path
from pdec.compiler import compile_spec

for spec in Path("specs").glob("*.pde"):
    target = module_path(spec, "generated")
    assert compile_spec(spec, target=target).code == target.read_text("utf-8"), spec
assert "torch" not in sys.modules
"""
    environment = {**os.environ, "PYTHONHASHSEED": "12345"}
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, check=True)


@each(SPECS)
def test_each_method_agrees_with_sympy(spec):
    problem, module = compiled(spec).problem, load_file(module_path(spec, GENERATED))
    assert module.layout == problem.layout
    constants = {constant.name: constant.value for constant in problem.constants}
    rng = np.random.default_rng(0)
    for method in problem.methods:
        symbols = sympy.Tuple(*method.outputs).free_symbols
        names = sorted({symbol.name for symbol in symbols} - constants.keys())
        for _ in range(3):
            inputs = dict(zip(names, rng.uniform(0.1, 0.9, len(names)), strict=True))
            values = {
                symbol: sympy.Float((constants | inputs)[symbol.name], 30) for symbol in symbols
            }
            expected = [float(output.xreplace(values)) for output in method.outputs]
            at = {
                name: torch.tensor([value], dtype=torch.float64) for name, value in inputs.items()
            }
            found = module.evaluate(method.name, at)[:, 0].tolist()
            assert found == pytest.approx(expected, rel=1e-12, abs=1e-13), method.source


@each(SOLVED)
def test_the_exact_solution_and_no_other_gives_zero(spec):
    text = spec.read_text("utf-8")
    if spec.stem in CLOSED_FORMS:
        text = text.replace("\nreference ", "\n# reference ") + CLOSED_FORMS[spec.stem]
    module = load_text(compile_spec(spec, text=text).code)
    exact = ExactSolution(module)
    right = Adapter(module, exact, points=64).residuals()
    exact.register_forward_hook(lambda _, given, values: values + given[0].sum(1, True).sin() + 1)
    wrong = Adapter(module, exact, points=64).residuals()
    assert len(right) == len(module.layout.terms)
    for name, rows in right.items():
        assert rows.abs().max() < 1e-11 * wrong[name].abs().max(), name


def test_burgers_on_a_travelling_front():
    """u = a - b tanh(b (x - a t) / (2 nu)) solves the equation, though not its conditions."""

    class Front(torch.nn.Module):
        def forward(self, points):
            return 0.3 - 0.02 * torch.tanh((points[:, :1] - 0.3 * points[:, 1:]) * torch.pi)

    module = load_file(GENERATED / "burgers.py")
    (equation,) = [term.form.method for term in module.layout.terms if term.kind == "equation"]
    assert Adapter(module, Front()).residuals()[equation].abs().max() < 1e-15
    assert Adapter(type(module)(nu=0.01), Front()).residuals()[equation].abs().max() > 1e-4
