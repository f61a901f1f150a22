"""From a model to methods, and the terms and probes that say how to feed them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import sympy

from pdec.geometry import Axis, Formula, Place
from pdec.language.diagnostics import Refusal, not_implemented
from pdec.layout import Form, Integral, Need, Probe, Term
from pdec.symbolic import ranges, reductions
from pdec.symbolic.arithmetic import symbol
from pdec.symbolic.curves import check_ranges
from pdec.symbolic.derivatives import Delta, expand
from pdec.symbolic.ends import end_power
from pdec.symbolic.finite import check_constants
from pdec.symbolic.formulas import formula
from pdec.symbolic.jets import Jet
from pdec.symbolic.model import Answer, Statement
from pdec.symbolic.naming import identifier, unique
from pdec.symbolic.panels import dummy_axis, with_walls
from pdec.symbolic.problem import Method
from pdec.symbolic.scope import Scope
from pdec.symbolic.simplifying import simplified
from pdec.symbolic.sums import summed_derivatives

Moves = tuple[tuple[str, Formula], ...]


class Lowering:
    """Gathers the methods of one module. `labels` are the user's, which others must avoid."""

    def __init__(self, scope: Scope, labels: Sequence[str]) -> None:
        self.scope = scope
        self.methods: list[Method] = []
        # The statements whose integrals may miss a spike, each with its share.
        self.elusive: list[tuple[str, float]] = []
        self._axes = scope.jets.domain.axes
        self._names: set[str] = set()
        self._labels = set(labels)
        self._unused_labels = set(labels)

    def term(self, statement: Statement) -> Term:
        source = self.scope.source
        residuals = [simplified(expand(part, self.scope.jets)) for part in statement.residuals]
        if not self.scope.jets.within(*reductions.bodies(self.scope.jets, *residuals)):
            raise Refusal(
                "this says nothing about any field", "use 'const' or 'let' to name a value"
            )
        for part in residuals:
            for name, reduction in reductions.within(self.scope.jets, part).items():
                if reduction.operation != "integral":
                    raise Refusal(f"'{reduction.operation}' can be used only in a 'report'")
                ranges.check_arguments(name, statement.place, self.scope)
        label = self._label(statement.label, self._default_label(statement))
        text = source.quote(statement.span)
        check_ranges(residuals, statement.place, self.scope)
        form = self.form(label, text, residuals, statement.place)
        line, _ = source.position(statement.span)
        return Term(label, statement.kind, statement.place, form, text, line)

    def periodic(self, axis: Axis, terms: Sequence[Term]) -> list[Term]:
        """Ties each field's derivatives along the axis, below the order of the equations."""
        jets = self.scope.jets
        column = jets.domain.index(axis.name)
        needs = [n for t in terms if t.kind == "equation" for p in t.form.probes for n in p.needs]
        ties = []
        for field in self.scope.fields.values():
            highest = max([1, *(need.orders[column] for need in needs if need.field == field.name)])
            for order in range(highest if axis.name in field.axes else 0):
                near = Jet(field, tuple(order * (a == axis) for a in jets.domain.axes))
                far = replace(near, moves=((axis.name, sympy.Float(axis.high)),))
                ties.append(jets.symbol(near) - jets.symbol(far))
        if not ties:
            return []
        label, text = self._label(None, f"periodic_{axis.name}"), f"periodic {axis.name}"
        place = Place(fixed=((axis.name, axis.low),))
        return [Term(label, "periodic", place, self.form(label, text, ties, place), text)]

    def answer(self, keyword: str, answer: Answer) -> tuple[str, str]:
        text = f"{keyword} {self.scope.source.quote(answer.span)}"
        return answer.name, self._method(f"{keyword}_{answer.name}", text, [answer.value])

    def form(self, label: str, text: str, outputs: Sequence[sympy.Expr], place: Place) -> Form:
        """Needs at the form's own points come first; those of moved probes are `u@1`, `u@2`..."""
        jets = self.scope.jets
        probes: dict[tuple[Moves, int], dict[Need, None]] = {((), 0): {}}
        renamed = {}
        for old, jet in jets.within(*outputs).items():
            probe = self._moves(jet, place), jet.side
            needs = probes.setdefault(probe, {})
            name = jets.name(jet, list(probes).index(probe))
            needs[Need(name, jet.field.name, jet.orders)] = None
            renamed[old] = symbol(name)
        changed = {old: new for old, new in renamed.items() if old != new}
        integrals: list[Integral] = []
        for old, reduction in reductions.within(jets, *outputs).items():
            if reduction.operation == "integral":
                parts = self._integrals(label, text, old, len(integrals))
                changed[old] = sympy.Add(*(symbol(part.name) for part in parts))
                integrals += parts
        outputs = [output.xreplace(changed) for output in outputs]
        method = self._method(label, text, outputs)
        read = tuple(
            Probe(tuple(needs), *probe, summed_derivatives(outputs, needs, self.scope.values))
            for probe, needs in probes.items()
            if needs
        )
        return Form(method, read, tuple(integrals), len(outputs))

    def _integrals(self, label: str, text: str, name: sympy.Symbol, before: int) -> list[Integral]:
        """One for each stretch on which the integrand is smooth: `integral.1`, `integral.2`..."""
        jets = self.scope.jets
        reduction = jets.reductions[name]
        body = simplified(reduction.body)
        stretches = [
            [formula(limit, self.scope.fix(limit)) for limit in limits]
            for limits in (ranges.stretches(reduction, self.scope) if reduction.limits else ())
        ]
        outer, variable = self._axes, reduction.bound[0] if stretches else None
        own = [dummy_axis(variable, chain(*stretches), outer)] if variable else []
        axes = (*(axis for axis in outer if axis.name != variable), *own)
        self._axes = axes
        try:
            integrand = self.form(f"{label}_integrand", f"an integrand of {text}", [body], Place())
        finally:
            self._axes = outer
        dummies = sorted(reductions.variables(jets, name) & jets.dummies)
        whole = Integral("", integrand, (*reductions.axes(jets, name), *dummies))
        whole, lost = with_walls(whole, body, axes, reduction.bound, self.scope.values)
        self.elusive += [(text, lost)] if lost else []
        places = () if reduction.limits else ranges.portions(reduction, self.scope)
        parts = [replace(whole, place=place) for place in places]
        for low, high in stretches:
            powers = tuple(
                end_power(body, own[0].name, limits, outer, self.scope)
                for limits in ((low, high), (high, low))
            )
            parts.append(replace(whole, variable=variable, low=low, high=high, powers=powers))
        numbered = enumerate(parts, before + 1)
        return [replace(part, name=f"integral.{number}") for number, part in numbered]

    def _moves(self, jet: Jet, place: Place) -> Moves:
        moves = ((axis, formula(value, self.scope.fix(value))) for axis, value in jet.moves)
        return tuple(move for move in moves if move not in place.fixed)

    def _method(self, label: str, text: str, outputs: Sequence[sympy.Expr]) -> str:
        for output in outputs:
            check_constants(output, self.scope.values)
        if any(output.has(Delta) for output in outputs):
            hint = "write it as a term of an equation that holds in the domain"
            raise not_implemented("'delta' in a condition, an integral or an answer", hint=hint)
        name = unique(identifier(label), self._names)
        self.methods.append(Method(name, text, tuple(outputs)))
        return name

    def _label(self, given: str | None, default: str) -> str:
        if given is not None and given in self._unused_labels:
            self._unused_labels.remove(given)
            return given
        return unique(given or default, self._labels)

    def _default_label(self, statement: Statement) -> str:
        time = self.scope.jets.domain.time
        if time and (time.name, time.low) in statement.place.fixed:
            return "initial"
        return "boundary" if statement.place.boundary else statement.kind
