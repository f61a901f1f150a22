"""From statements to a model: every declaration is checked, whether or not it is used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os.path import isfile
from pathlib import Path
from typing import Any, TypeVar

from pdec import settings
from pdec.errors import InputError
from pdec.geometry import Place
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal, Span, did_you_mean
from pdec.language.lines import STATEMENT_KEYWORDS
from pdec.layout import Field
from pdec.symbolic import cylindrical, declarations, tensors
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.complex_fields import real_fields
from pdec.symbolic.complex_values import Complex, pair, real
from pdec.symbolic.curves import check_ranges
from pdec.symbolic.derivatives import expand
from pdec.symbolic.equations import read_equations
from pdec.symbolic.expressions import Evaluator, is_condition
from pdec.symbolic.model import Answer, Model
from pdec.symbolic.observations import read_data
from pdec.symbolic.regions import region
from pdec.symbolic.reports import read_reports
from pdec.symbolic.scope import Scope

N = TypeVar("N", bound=syntax.Node)
R = TypeVar("R")

START = Span(0, 0)


def read(
    nodes: Sequence[syntax.Node], overrides: Mapping[str, str], folder: Path, errors: Errors
) -> tuple[Model, Scope]:
    """Stops early only where a fault would make the later messages wrong."""

    def each(kind: type[N], reader: Callable[[N], R]) -> list[R]:
        results = []
        for node in nodes:
            if isinstance(node, kind):
                with errors.gathering(node.span):
                    results.append(reader(node))
        return results

    scope = Scope(nodes, errors)
    scope.folder = folder
    evaluator = Evaluator(scope)
    chosen: dict[str, str] = {}
    each(syntax.Setting, lambda node: _setting(node, chosen))
    references: list[str] = []
    each(syntax.Reference, lambda node: _reference(node, folder, references))
    if any(isinstance(node, syntax.Broken) and _declares(node) for node in nodes):
        errors.raise_any()
    _override(scope, overrides)
    if not declarations.declare_domain(nodes, evaluator, errors):
        each(syntax.Const, lambda node: evaluator.value(node.name))
        errors.raise_any()
    each(syntax.Axisymmetric, lambda node: cylindrical.declare(node, scope.jets))
    _declare_fields(nodes, evaluator, errors)
    each(syntax.Const, lambda node: evaluator.value(node.name))
    each(syntax.Region, lambda node: region(node.name, evaluator))
    each(syntax.Let, lambda node: _check_let(node, evaluator))
    guesses: dict[str, Answer] = {}
    exact: dict[str, Answer] = {}
    each(syntax.Guess, lambda node: _answer(node, evaluator, guesses))
    each(syntax.Exact, lambda node: _answer(node, evaluator, exact))
    equations = [node for node in nodes if isinstance(node, syntax.Equation)]
    seen: set[Path] = set()
    model = Model(
        statements=read_equations(equations, evaluator, errors),
        unknowns=tuple(each(syntax.Unknown, lambda node: declarations.unknown(node, evaluator))),
        guesses=tuple(guesses.values()),
        exact=tuple(exact.values()),
        data=tuple(each(syntax.Data, lambda node: read_data(node, evaluator, folder, seen))),
        reference=next(iter(references), None),
        settings=tuple(chosen.items()),
        reports=read_reports(nodes, evaluator, errors),
    )
    cylindrical.warn_of_angle(scope, errors)
    return model, scope


def _declares(node: syntax.Broken) -> bool:
    """Whether it is a declaration, perhaps a misspelt one, whose names others would miss."""
    declaring = ("space", "time", "param", "field", "complex", "const", "let", "region", "unknown")
    if node.keyword in STATEMENT_KEYWORDS:
        return node.keyword in declaring
    return bool(did_you_mean(node.keyword, declaring))


def _override(scope: Scope, overrides: Mapping[str, str]) -> None:
    names = [name for name, node in scope.declarations.items() if isinstance(node, syntax.Const)]
    for name in overrides:
        if name not in names:
            hint = did_you_mean(name, names) or f"its constants are: {', '.join(names) or 'none'}"
            raise InputError(f"--set {name}: {scope.source.name} has no const '{name}'; {hint}")
    scope.overrides.update(overrides)


def _declare_fields(nodes: Sequence[syntax.Node], evaluator: Evaluator, errors: Errors) -> None:
    scope = evaluator.scope
    domain = scope.jets.domain
    for node in nodes:
        if isinstance(node, syntax.Field):
            scope.fields |= real_fields(Field(node.name.text, domain.names), node.complex)
            with errors.gathering(node.span):
                scope.fields |= real_fields(declarations.field(node, evaluator), node.complex)
    if not (domain.space or domain.time):
        errors.add(Refusal("the spec has no coordinates", "add one: space x in [0, 1]"), START)
    if not scope.fields:
        errors.add(Refusal("the spec has no field to solve for", "add one: field u"), START)
    if not scope.fields or not (domain.space or domain.time):
        errors.raise_any()
    for name, declaration in scope.declarations.items():
        for stem, _ in scope.readings(name):
            if isinstance(scope.declarations[stem], syntax.Field):
                message = f"'{name}' also reads as a derivative of '{stem}'"
                errors.add(Refusal(message, "choose another name"), declaration.span)


def _check_let(node: syntax.Let, evaluator: Evaluator) -> None:
    """A function's body is checked where it is called, since its shapes depend on the call."""
    if node.parameters is None:
        (evaluator.condition if is_condition(node.value) else evaluator.value)(node.name)
    elif len({name.text for name in node.parameters}) < len(node.parameters):
        raise Refusal(f"'{node.name.text}' has two parameters of one name")
    elif "table" not in evaluator.scope.declarations:
        match node.value:
            case syntax.Call(callee=syntax.Name(text="table")):
                bound = {p.text: tensors.tensor(symbol(f"{p.text}.")) for p in node.parameters}
                evaluator.binding(bound).value(node.value)


def _answer(
    node: syntax.Exact | syntax.Guess, evaluator: Evaluator, answers: dict[str, Answer]
) -> None:
    """A `let` that lists fields, such as `U = (u, v)`, stands for each of them."""
    scope = evaluator.scope
    sides = [evaluator.value(node.name), evaluator.value(node.value)]
    targets, values = tensors.alike(sides, "the two sides")
    rows: list[tuple[Any, Any]] = []
    for target, value in zip(targets.flat, values.flat, strict=True):
        if isinstance(target, Complex):
            rows += zip(pair(target), pair(value), strict=True)
        else:
            rows.append((target, real(value, f"the value of '{target}'")))
    for target, value in rows:
        name = str(target)
        if not (name in scope.fields or isinstance(scope.declarations.get(name), syntax.Unknown)):
            raise Refusal(f"'{node.name.text}' is not a field or an unknown", span=node.name.span)
        if name in answers:
            line, _ = scope.source.position(answers[name].span)
            raise Refusal(f"this is already given for '{name}' on line {line}")
        value = expand(value, scope.jets)
        allowed = {*scope.values, *(scope.fields[name].axes if name in scope.fields else ())}
        if others := sorted({free.name for free in value.free_symbols} - allowed):
            raise Refusal(f"this cannot depend on '{others[0]}'", span=node.value.span)
        check_ranges([value], Place(), scope)
        answers[name] = Answer(node.span, name, value)


def _setting(node: syntax.Setting, chosen: dict[str, str]) -> None:
    if node.name in chosen:
        raise Refusal(f"'{node.name}' is set twice")
    try:
        settings.parse({node.name: node.value})
    except InputError as error:
        raise Refusal(str(error)) from None
    chosen[node.name] = node.value


def _reference(node: syntax.Reference, folder: Path, references: list[str]) -> None:
    if references:
        raise Refusal("there can be only one reference file")
    references.append(node.path.text)
    if not isfile(folder / node.path.text):
        hint = "paths are relative to the spec"
        raise Refusal(f"there is no file {folder / node.path.text}", hint, node.path.span)
