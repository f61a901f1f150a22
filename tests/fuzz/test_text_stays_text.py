"""From spec to running module, a comment, label, name or file name changes no code and no value."""

import ast
import builtins
import keyword
import re

import pytest
import torch

from pdec.compiler import compile_spec, write
from pdec.runtime.loading import load_file, load_text

SPEC = """# {comment}
space {axis} in [0, 1]
field {field}
const {const} = 3
unknown {unknown}
data "{data}"
reference "{data}"
{label}: {field}'' = {const}*{field} + {unknown}*sin({axis}) + max({field}, 0)  # {comment}
{field} = 0 on boundary
report {report} = {field}(0.5)
"""
PLAIN = {
    "comment": "", "axis": "x", "field": "u", "const": "c", "unknown": "k", "data": "obs.csv",
    "label": "law", "report": "Q",
}  # fmt: skip
TEXTS = [
    "'''); raise SystemExit; ('''", '"""; raise SystemExit; """', "\\", "\\N{x} \\u12 \\x",
    "-*- coding: utf-7 -*- +AAo-raise SystemExit", "{{ 7*7 }} {% raise %} {#", "{0} %s $(x)",
    "a\x0craise SystemExit", "a\u2028raise SystemExit", "a\x85b\u202ec", "__import__('os')",
]  # fmt: skip
NAMES = [
    "class", "lambda", "None", "import",
    "self", "torch", "math", "super", "float", "tensor", "where", "__class__", "__init__",
    "__debug__", "_", "forward", "layout", "source", "training", "Inputs", "FORMAT", "ｔｏｒｃｈ",
    "ﬁ", "温度", "a½",
]  # fmt: skip


def compiled(folder, stem="plain", **changes):
    words = PLAIN | changes
    table = f"{words['axis']},{words['field']}\n0.25,1\n0.5,2\n"
    (folder / words["data"]).write_text(table, encoding="utf-8")
    (folder / f"{stem}.pde").write_text(SPEC.format(**words), encoding="utf-8")
    return compile_spec(folder / f"{stem}.pde")


def skeleton(code):
    """Its statements and calls, but for the reading of inputs, which wraps with longer names."""
    nodes = ast.walk(ast.parse(re.sub(r'(?m)^[\w, ]+ = (at\["\w+"\](, )?)+$', "", code).encode()))
    return [type(node) for node in nodes if isinstance(node, ast.stmt | ast.Call)]


def check(folder, stem="plain", **changes):
    plain, result = compiled(folder), compiled(folder, stem, **changes)
    assert skeleton(result.code) == skeleton(plain.code)
    module = load_file(write(result, folder / "generated"))
    assert module.layout == result.problem.layout
    assert module.source == result.problem.text
    words = PLAIN | changes
    x, u = words["axis"], words["field"]
    given = {x: torch.pi / 2, u: 2.0, f"{u}_{x}{x}": 20.0, words["unknown"]: 5.0}
    at = {name: torch.tensor([value], dtype=torch.float64) for name, value in given.items()}
    assert module.evaluate(module.layout.terms[0].form.method, at).item() == 20 - 3 * 2 - 5 - 2


@pytest.mark.parametrize("text", TEXTS)
def test_a_comment(tmp_path, text):
    check(tmp_path, comment=text)


@pytest.mark.parametrize("text", [*TEXTS, "a\nraise SystemExit", "a\rb", "2 d", "class", "torch"])
def test_the_name_of_the_spec(tmp_path, text):
    check(tmp_path, stem=text)


@pytest.mark.parametrize("text", [text for text in TEXTS if '"' not in text] + ["a#b"])
def test_the_name_of_a_table(tmp_path, text):
    check(tmp_path, data=f"{text}.csv")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_each_role(tmp_path, name):
    for role in ("axis", "field", "const", "unknown"):
        check(tmp_path, **{role: name}, label=name)
    check(tmp_path, report=name)


def test_any_word_of_python_or_of_a_module_as_a_label():
    words = {*keyword.kwlist, *dir(builtins), *dir(torch.nn.Module), "1", "a-b", "a_b", "é", "e"}
    labels = sorted(word for word in words if re.fullmatch(r"[\w-]+", word))
    text = "\n".join(
        ["time t in [0, 1]", "field " + ", ".join(f"y{i}" for i in range(len(labels)))]
        + [f"{label}: y{i} = {i}" for i, label in enumerate(labels)]
    )
    module = load_text(compile_spec("labels.pde", text=text).code)
    at = {f"y{i}": torch.zeros(1, dtype=torch.float64) for i in range(len(labels))}
    found = {t.label: module.evaluate(t.form.method, at).item() for t in module.layout.terms}
    assert found == {label: -i for i, label in enumerate(labels)}
