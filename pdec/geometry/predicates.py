"""Conditions on coordinates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from pdec.geometry.formula import Formula


@dataclass(frozen=True)
class Compare:
    left: Formula
    relation: Literal["=", "<", "<=", ">", ">="]
    right: Formula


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
