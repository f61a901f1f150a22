"""Conditions on coordinates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from pdec.geometry.formula import Array, Formula, Mask, evaluate, variables
from pdec.geometry.regions import Region, closure, on_edge, solids
from pdec.geometry.solids import Solid

if TYPE_CHECKING:
    from pdec.geometry.domain import Domain

_ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


@dataclass(frozen=True)
class Compare:
    left: Formula
    relation: Literal["=", "<", "<=", ">", ">="]
    right: Formula

    @property
    def gap(self) -> Formula:
        """The left side minus the right."""
        return ("add", self.left, ("mul", -1.0, self.right))


@dataclass(frozen=True)
class All:
    parts: tuple[Predicate, ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Predicate, ...]


@dataclass(frozen=True)
class Not:
    part: Predicate


@dataclass(frozen=True)
class Inside:
    """In the region or on its edge."""

    region: Region


@dataclass(frozen=True)
class OnEdge:
    region: Region


Atom: TypeAlias = Compare | Inside | OnEdge
Predicate: TypeAlias = Atom | All | AnyOf | Not


def holds(predicate: Predicate, domain: Domain, points: Array) -> Mask:
    """Which points meet the condition: `=` within the axes' tolerances, inequalities exactly."""
    return _holds(predicate, domain, domain.columns(points), np.ones(points.shape[:-1], bool))


def _holds(predicate: Predicate, domain: Domain, columns: Mapping[str, Array], true: Mask) -> Mask:
    if isinstance(predicate, Not):
        return ~_holds(predicate.part, domain, columns, true)
    if isinstance(predicate, Compare):
        gap = evaluate(predicate.gap, columns)
        if predicate.relation == "=":
            return np.abs(gap) <= _slack(predicate.gap, gap, domain, columns)
        return np.asarray(_ORDERS[predicate.relation](gap, 0.0))
    if isinstance(predicate, Inside | OnEdge):
        points = np.column_stack([columns[axis.name].ravel() for axis in domain.space])
        test = closure if isinstance(predicate, Inside) else on_edge
        return test(predicate.region, points, domain.nudge).reshape(true.shape)
    parts = [_holds(part, domain, columns, true) for part in predicate.parts]
    if isinstance(predicate, All):
        return np.asarray(np.all([true, *parts], axis=0))
    return np.asarray(np.any([~true, *parts], axis=0))


def _slack(formula: Formula, values: Array, domain: Domain, columns: Mapping[str, Array]) -> Array:
    """How far the formula moves when each coordinate moves by its axis' tolerance."""
    slack = np.zeros_like(values)
    read = variables(formula)
    for axis in domain.axes:
        if axis.name in read:
            moved = evaluate(formula, {**columns, axis.name: columns[axis.name] + axis.tolerance})
            with np.errstate(invalid="ignore"):
                slack += np.nan_to_num(np.abs(moved - values), posinf=0.0)
    return slack


def atoms(predicate: Predicate) -> Iterator[Atom]:
    """The tests that the condition is built of, in order."""
    if isinstance(predicate, Atom):
        yield predicate
    else:
        for part in (predicate.part,) if isinstance(predicate, Not) else predicate.parts:
            yield from atoms(part)


def comparisons(predicate: Predicate) -> Iterator[Compare]:
    return (atom for atom in atoms(predicate) if isinstance(atom, Compare))


def shapes(predicate: Predicate) -> list[Solid]:
    """The solids of the regions that the condition names."""
    named = (atom.region for atom in atoms(predicate) if not isinstance(atom, Compare))
    return list(dict.fromkeys(solid for region in named for solid in solids(region)))


def settled(where: Predicate, truth: Callable[[Atom], bool | None]) -> Predicate | bool:
    """The condition without the tests whose truth is known."""
    if isinstance(where, Atom):
        known = truth(where)
        return where if known is None else known
    if isinstance(where, Not):
        part = settled(where.part, truth)
        return (not part) if isinstance(part, bool) else Not(part)
    decisive = isinstance(where, AnyOf)
    parts = [settled(part, truth) for part in where.parts]
    if any(part is decisive for part in parts):
        return decisive
    undecided = tuple(part for part in parts if not isinstance(part, bool))
    if len(undecided) > 1:
        return replace(where, parts=undecided)
    return undecided[0] if undecided else not decisive
