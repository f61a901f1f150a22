"""The manual's examples compile, its limits are the compiler's, and the gallery is complete."""

import re
from pathlib import Path

import pytest

from pdec.compiler import compile_spec
from pdec.geometry import stl
from pdec.language import diagnostics, limits, lines
from pdec.runtime.loading import load_text
from pdec.symbolic import (
    analysis,
    arithmetic,
    builtins,
    declarations,
    integrals,
    jets,
    regions,
    scope,
    surfaces,
    tensors,
)

ROOT = Path(__file__).parents[1]
MANUAL = (ROOT / "docs" / "language.md").read_text("utf-8")
EXAMPLES = re.findall(r"^```\w*\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
LIMITS = {
    "the file": [analysis.MOST_BYTES // 1024, limits.MOST_TOKENS],
    "a name or number": [limits.MOST_LETTERS],
    "brackets": [lines.MOST_NESTING],
    "coordinates": [declarations.MOST_AXES],
    "the order": [jets.MOST_ORDER],
    "terms": [builtins.MOST_TERMS],
    "integrals": [integrals.MOST_NESTING],
    "components": [tensors.MOST_COMPONENTS, tensors.MOST_PRODUCTS],
    "a `let` function": [limits.MOST_WRITTEN_OUT],
    "one formula": [arithmetic.MOST_NODES, arithmetic.MOST_DEPTH],
    "the whole spec": [scope.MOST_STEPS],
    "a region": [regions.MOST_SOLIDS, regions.MOST_DEPTH, regions.MOST_VERTICES],
    "an STL file": [stl.MOST_BYTES // 2**20, stl.MOST_TRIANGLES],
    "surfaces": [surfaces.MOST_SURFACES],
    "errors": [diagnostics.MOST_ERRORS],
}


@pytest.mark.parametrize("text", EXAMPLES, ids=lambda text: text.splitlines()[0][2:])
def test_each_example_compiles_without_a_warning(text):
    compiled = compile_spec(ROOT / "specs" / "example.pde", text=text)
    assert not compiled.problem.warnings
    assert load_text(compiled.code).layout == compiled.problem.layout


@pytest.mark.parametrize("what", LIMITS)
def test_the_stated_limits_are_the_compilers(what):
    (stated,) = re.findall(rf"^\| {what}[^|]*\|(.*)", MANUAL.partition("## Limits")[2], re.M)
    assert list(map(int, re.findall(r"\d+", stated.replace(",", "")))) == LIMITS[what]


def test_the_gallery_lists_each_spec_once():
    listed = re.findall(r"\(\.\./specs/(\w+)\.pde\)", (ROOT / "docs/gallery.md").read_text("utf-8"))
    assert sorted(listed) == sorted(spec.stem for spec in ROOT.glob("specs/*.pde"))
