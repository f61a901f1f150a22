"""What a spec's names stand for. Definitions are worked out on first use, so order is free."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import sympy

from pdec.geometry import Domain, Region
from pdec.language import syntax
from pdec.language.diagnostics import Errors, Refusal
from pdec.layout import Field
from pdec.symbolic.jets import MOST_ORDER, Jets
from pdec.symbolic.problem import Constant
from pdec.symbolic.tensors import Tensor

if TYPE_CHECKING:
    from pdec.symbolic.curves import Curve

MOST_STEPS = 100_000
_NAMED = (syntax.Field, syntax.Const, syntax.Let, syntax.Region, syntax.Unknown)


class Scope:
    """`coordinates`, `fields` and `jets` are filled in once the domain is known."""

    def __init__(self, statements: Sequence[syntax.Node], errors: Errors) -> None:
        self.source = errors.source
        self.declarations: dict[str, syntax.Node] = {}
        self.overrides: dict[str, str] = {}
        self.constants: list[Constant] = []
        self.values: dict[str, float] = {}
        self.coordinates: dict[str, Tensor] = {}
        self.first_indices: dict[str, int] = {}
        self.fields: dict[str, Field] = {}
        self.jets = Jets(Domain(()))
        self.folder = Path()
        self.regions: dict[str, Region] = {}
        self.outlines: set[str] = set()
        self.curves: dict[str, Curve] = {}
        self.complex = False  # Whether any complex value has been met.
        self._known: dict[str, Tensor | Refusal] = {}
        self._active: list[str] = []
        self._steps = 0
        self._exhausted = Refusal(
            f"written out, the spec is past the limit of {MOST_STEPS:,} steps"
        )
        for statement in statements:
            for name in _declared(statement):
                with errors.gathering(name.span):
                    self.declare(name.text, statement)

    def declare(self, name: str, statement: syntax.Node) -> None:
        if name in ("boundary", "rest"):
            raise Refusal(f"'{name}' is a keyword, and cannot be a name", "choose another name")
        if name in self.declarations:
            line, _ = self.source.position(self.declarations[name].span)
            raise Refusal(f"'{name}' is already declared on line {line}", "rename or remove one")
        self.declarations[name] = statement

    def once(self, name: str, define: Callable[[], Tensor]) -> Tensor:
        """A definition's value. A faulty one fails the same way each time, so is reported once."""
        if name not in self._known:
            with self.defining(name):
                try:
                    self._known[name] = define()
                except Refusal as refusal:
                    refusal.span = refusal.span or self.declarations[name].span
                    self._known[name] = refusal
        known = self._known[name]
        if isinstance(known, Refusal):
            raise known
        return known

    @contextmanager
    def defining(self, name: str) -> Iterator[None]:
        if name in self._active:
            cycle = " -> ".join([*self._active[self._active.index(name) :], name])
            raise Refusal(f"'{name}' is defined in terms of itself: {cycle}")
        self._active.append(name)
        try:
            yield
        finally:
            self._active.pop()

    def fix(self, expression: sympy.Basic) -> dict[str, float]:
        """The values to put into `expression` for good. Marks each constant that it is built on."""
        names = {free.name for free in expression.free_symbols} & self.values.keys()
        for index in reversed(range(len(self.constants))) if names else ():
            if (constant := self.constants[index]).name in names and not constant.fixed:
                self.constants[index] = replace(constant, fixed=True)
                names |= {free.name for free in constant.definition.free_symbols}
        return self.values

    def step(self) -> None:
        """Counts work, since nested sums and functions can ask for any amount of it."""
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise self._exhausted.with_traceback(None)

    def repeated(self, work: Callable[[int], Tensor], indices: range) -> list[Tensor]:
        """The work for each index. It stops as soon as its pace would use up the steps."""
        start, results = self._steps, []
        for done, index in enumerate(indices, 1):
            results.append(work(index))
            # Half the pace so far allows for terms that shrink, as in a triangular sum.
            if start + (self._steps - start) * len(indices) / (2 * done) > MOST_STEPS:
                raise self._exhausted.with_traceback(None)
        return results

    def readings(self, name: str) -> list[tuple[str, tuple[str, ...]]]:
        """The ways to read a name like `u_xt` as a field or `let`, and the axes after it."""
        return [
            (stem, axes)
            for stem in (name[:end] for end in range(len(name) - 1) if name[end] == "_")
            if isinstance(self.declarations.get(stem), syntax.Field | syntax.Let)
            for axes in _spellings(name[len(stem) + 1 :], self.jets.domain.names)
        ]


def _declared(statement: syntax.Node) -> list[syntax.Name]:
    if isinstance(statement, syntax.Extent):
        return [coordinate.name for coordinate in statement.coordinates]
    return [statement.name] if isinstance(statement, _NAMED) else []


def _spellings(suffix: str, axes: Sequence[str]) -> list[tuple[str, ...]]:
    """Up to two ways to spell the suffix with names of axes."""
    ways: dict[int, list[tuple[str, ...]]] = {0: [()]}
    for start in range(len(suffix)):
        for axis in axes:
            if start in ways and suffix.startswith(axis, start):
                longer = [(*way, axis) for way in ways[start][:2] if len(way) <= MOST_ORDER]
                ways.setdefault(start + len(axis), []).extend(longer)
    return ways.get(len(suffix), [])[:2]
