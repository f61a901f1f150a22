"""Conditions on coordinates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdec.geometry.formula import Array, Formula, evaluate, variables

if TYPE_CHECKING:
    from pdec.geometry.domain import Domain

Mask: TypeAlias = NDArray[np.bool_]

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


Predicate: TypeAlias = Compare | All | AnyOf | Not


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


def comparisons(predicate: Predicate) -> Iterator[Compare]:
    """The comparisons that the condition is built of, in order."""
    if isinstance(predicate, Compare):
        yield predicate
    else:
        for part in (predicate.part,) if isinstance(predicate, Not) else predicate.parts:
            yield from comparisons(part)
