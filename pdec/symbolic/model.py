"""A spec with its names resolved: what later stages check, derive from and lower."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from pdec.geometry import Place
from pdec.language.diagnostics import Span
from pdec.layout import Unknown
from pdec.layout.records import TermKind


@dataclass(frozen=True)
class Statement:
    """An equation or condition, as the components of its two sides.

    Fields are the symbols of the scope's `Jets`, and derivatives of compound expressions are still
    `Partial`. `rest` marks a place that is what the other conditions leave of the boundary.
    """

    span: Span
    label: str | None
    kind: TermKind
    place: Place
    left: tuple[sympy.Expr, ...]
    right: tuple[sympy.Expr, ...]
    rest: bool = False

    @property
    def residuals(self) -> tuple[sympy.Expr, ...]:
        return tuple(left - right for left, right in zip(self.left, self.right, strict=True))


@dataclass(frozen=True)
class Answer:
    """An `exact` or `guess` formula for one field or unknown, or a `report`."""

    span: Span
    name: str
    value: sympy.Expr


@dataclass(frozen=True)
class Column:
    """An observed quantity, and the axes that it changes with."""

    name: str
    value: sympy.Expr
    axes: tuple[str, ...]


@dataclass(frozen=True)
class DataFile:
    """`unused` holds the titles of the columns that mean nothing to the spec."""

    span: Span
    path: str
    columns: tuple[Column, ...]
    unused: tuple[str, ...]


@dataclass(frozen=True)
class Model:
    statements: tuple[Statement, ...]
    unknowns: tuple[Unknown, ...]
    guesses: tuple[Answer, ...]
    exact: tuple[Answer, ...]
    data: tuple[DataFile, ...]
    reference: str | None
    settings: tuple[tuple[str, str], ...]
    reports: tuple[Answer, ...] = ()
