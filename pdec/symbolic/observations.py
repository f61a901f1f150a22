"""`data` files: which columns are observed, and the formula that predicts each."""

from __future__ import annotations

from collections.abc import Sequence
from os.path import isfile
from pathlib import Path

from pdec.errors import InputError
from pdec.geometry import Place
from pdec.language import syntax
from pdec.language.diagnostics import Refusal, located, not_implemented
from pdec.layout import Observations
from pdec.layout.measurements import NOISE_SUFFIX, measure, titles
from pdec.symbolic import reductions
from pdec.symbolic.complex_values import PARTS, Complex, pair
from pdec.symbolic.derivatives import expand
from pdec.symbolic.expressions import Evaluator, is_condition
from pdec.symbolic.lowering import Lowering
from pdec.symbolic.model import Column, DataFile
from pdec.symbolic.scope import Scope
from pdec.symbolic.simplifying import simplified
from pdec.tables import Table, read_table


def read_data(node: syntax.Data, evaluator: Evaluator, folder: Path, seen: set[Path]) -> DataFile:
    """The values are checked, but only the header shapes the result."""
    path = folder / node.path.text
    with located(node.path.span):
        if not isfile(path):
            raise Refusal(f"there is no file {path}", "paths are relative to the spec")
        if path.resolve() in seen:
            raise Refusal("this file is already given as data", "remove one of the two lines")
        seen.add(path.resolve())
        try:
            return _data_file(node, evaluator, read_table(path))
        except InputError as error:
            raise Refusal(str(error)) from None


def lower_data(file: DataFile, lowering: Lowering) -> Observations:
    forms = {
        column.name: lowering.form(
            f"data_{column.name}", f'{column.name} in data "{file.path}"', [column.value], Place()
        )
        for column in file.columns
    }
    depends = tuple((column.name, column.axes) for column in file.columns)
    return Observations(file.path, tuple(forms.items()), depends)


def data_notes(files: Sequence[DataFile]) -> tuple[str, ...]:
    return tuple(
        f"these columns of {file.path} are not used: {', '.join(file.unused)}"
        for file in files
        if file.unused
    )


def _data_file(node: syntax.Data, evaluator: Evaluator, table: Table) -> DataFile:
    scope = evaluator.scope
    domain = scope.jets.domain
    namable = [name + part for name in _namable(scope) for part in ("", *PARTS)]
    named = [name for name in titles(table, namable) if name in namable]
    columns = tuple(column for name in named if (column := _column(name, evaluator)))
    if not columns:
        raise Refusal(
            f"{table.path} has no observed column; its columns are {', '.join(table.names)}",
            f"name a column after a field ({', '.join(scope.fields)}), or a 'let' that uses one",
        )
    depends = {column.name: column.axes for column in columns}
    measure(table, domain, scope.fields, depends)
    found = titles(table, (*domain.names, *scope.fields, *depends))
    read = (*domain.names, *depends, *(name + NOISE_SUFFIX for name in depends))
    used = {found.get(name) for name in read}
    unused = tuple(title for title in table.names if title not in used)
    return DataFile(node.span, node.path.text, columns, unused)


def _namable(scope: Scope) -> list[str]:
    kinds = (syntax.Extent, syntax.Field, syntax.Let)
    return [name for name, node in scope.declarations.items() if isinstance(node, kinds)]


def _column(name: str, evaluator: Evaluator) -> Column | None:
    """`None` for a name that says nothing about any field or unknown."""
    scope = evaluator.scope
    stem, _, half = name.partition(".")
    if (node := _mention(scope.declarations[stem], scope)) is None:
        return None
    value = evaluator.value(node)
    chosen = [pair(part)[half == "im"] if half else part for part in value.flat]
    parts = [simplified(expand(part, scope.jets)) for part in chosen]
    free = reductions.variables(scope.jets, *parts)
    unknown = any(isinstance(scope.declarations.get(each), syntax.Unknown) for each in free)
    if not (unknown or scope.jets.within(*reductions.bodies(scope.jets, *parts))):
        return None
    if value.ndim:
        hint = "give each component a column, named after a field or a scalar 'let'"
        raise Refusal(f"the column '{name}' holds numbers, but '{name}' is not a scalar", hint)
    if isinstance(parts[0], Complex):
        hint = f"give it as the columns {name}.re and {name}.im"
        raise Refusal(f"the column '{name}' holds real numbers, but '{name}' is complex", hint)
    if any(each.startswith("normal.") for each in free):
        hint = "write the derivative along a coordinate, such as u_x"
        raise not_implemented(f"observing '{name}', which uses the normal,", hint=hint)
    return Column(name, parts[0], reductions.axes(scope.jets, parts[0]))


def _mention(declaration: syntax.Node, scope: Scope) -> syntax.Node | None:
    """How an equation would use it. A function of the coordinates is taken at them."""
    match declaration:
        case syntax.Let(value=value) if is_condition(value):
            return None
        case syntax.Field(name=name) | syntax.Let(name=name, parameters=None):
            return name
        case syntax.Let(name=name, parameters=tuple() as parameters):
            if all(parameter.text in scope.coordinates for parameter in parameters):
                return syntax.Call(name.span, name, parameters)
    return None
