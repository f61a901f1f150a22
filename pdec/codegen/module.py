"""The text of a problem's residual module."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from pathlib import Path

import jinja2

from pdec.codegen.bodies import constructor, method_body
from pdec.codegen.expressions import RUNTIME_FUNCTIONS
from pdec.codegen.literals import WIDTH, RecordPrinter, bracketed, comment, long_string, string
from pdec.codegen.lowering import TABLE
from pdec.codegen.names import GLOBALS, Scope, class_name
from pdec.codegen.stamp import HEADER, Stamp
from pdec.errors import InputError
from pdec.symbolic.curves import curves_in
from pdec.symbolic.naming import RESERVED
from pdec.symbolic.problem import Method, Problem

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)


def print_module(problem: Problem, stamp: Stamp) -> str:
    scope = Scope({*GLOBALS, *RESERVED, *(method.name for method in problem.methods)})
    attributes = {constant.name: scope.claim(constant.name) for constant in problem.constants}
    parameters, assignments = constructor(problem.constants, attributes)
    readable = dict(attributes)
    for curve in curves_in(output for method in problem.methods for output in method.outputs):
        readable[TABLE + curve.name] = attribute = scope.claim(curve.name)
        columns = ", ".join(map(string, (curve.path, curve.argument, curve.name)))
        assignments += f"\nself.{attribute} = Curve(self, {columns})"
    methods = "\n".join(_method(method, readable) for method in problem.methods)
    records = RecordPrinter()
    layout = records.print(problem.layout)
    return TEMPLATES.get_template("module.py.jinja").render(
        header=HEADER,
        imports=_imports(f"{assignments}\n{methods}", records.types),
        name=class_name(problem.layout.name),
        format=stamp.format,
        spec=string(stamp.spec),
        source=long_string(stamp.source),
        overrides=records.print(stamp.overrides, WIDTH - 16),
        digests=records.print(stamp.digests, WIDTH - 16),
        constants=records.print(tuple(attributes.items()), WIDTH - 16),
        parameters=parameters,
        assignments=assignments,
        methods=methods.rstrip("\n"),
        layout=layout,
    )


def _method(method: Method, attributes: Mapping[str, str]) -> str:
    try:
        body = method_body(method.outputs, attributes)
    except InputError as error:
        raise InputError(f"cannot compile `{method.source}`: {error}") from None
    return TEMPLATES.get_template("method.py.jinja").render(
        comment="\n".join(comment(method.source or method.name)), name=method.name, body=body
    )


def _imports(code: str, records: Mapping[str, type]) -> str:
    """Just what the code and the layout use."""
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    packages = {"pdec.runtime": ["Inputs", "Outputs", "ResidualModule"]}
    for name in used & {*RUNTIME_FUNCTIONS, "tensor"}:
        packages.setdefault("pdec.runtime.functions", []).append(name)
    if "Curve" in used:
        packages["pdec.runtime.curves"] = ["Curve"]
    for name, kind in records.items():
        entry = name if name == kind.__name__ else f"{kind.__name__} as {name}"
        packages.setdefault(kind.__module__, []).append(entry)
    libraries = [f"import {name}" for name in ("math", "torch") if name in used]
    ours = "\n".join(_import_from(package, packages[package]) for package in sorted(packages))
    return "\n\n".join([*libraries, ours])


def _import_from(package: str, names: Iterable[str]) -> str:
    opening, names = f"from {package} import ", sorted(names, key=str.lower)
    flat = opening + ", ".join(names)
    stacked = bracketed(f"{opening}(", [f"{name}," for name in names], ")")
    return flat if len(flat) <= WIDTH else stacked
