"""The syntax tree. A line that declares several things gives one statement for each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pdec.language.diagnostics import Span


@dataclass(frozen=True)
class Node:
    span: Span


@dataclass(frozen=True)
class Number(Node):
    text: str


@dataclass(frozen=True)
class Name(Node):
    text: str


@dataclass(frozen=True)
class String(Node):
    text: str


@dataclass(frozen=True)
class Vector(Node):
    """`(a, b)`; a matrix is a vector of vectors."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Interval(Node):
    low: Node
    high: Node


@dataclass(frozen=True)
class Negative(Node):
    operand: Node


@dataclass(frozen=True)
class Sum(Node):
    """Operands joined by `+`, `-` or, for regions, `&`."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Product(Node):
    """Operands joined by `*` or `/`."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True)
class Call(Node):
    callee: Node
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Index(Node):
    base: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True)
class Primed(Node):
    base: Node
    order: int


@dataclass(frozen=True)
class Comparison(Node):
    """A chain such as `0 < x <= 1`."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Logic(Node):
    operator: Literal["and", "or", "not"]
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Choice(Node):
    then: Node
    condition: Node
    otherwise: Node


@dataclass(frozen=True)
class Where(Node):
    """A place: `on`, `in` or `at`, and what follows."""

    keyword: str
    condition: Node


@dataclass(frozen=True)
class Placed(Node):
    """The argument in `integral(EXPR on PLACE)`."""

    operand: Node
    where: Where


@dataclass(frozen=True)
class Sweep(Node):
    """The argument `i = 1..d`."""

    variable: Name
    low: Node
    high: Node


@dataclass(frozen=True)
class Coordinate(Node):
    """`x`, `x[2]` or `x[1..d]`."""

    name: Name
    first: Node | None
    last: Node | None


@dataclass(frozen=True)
class Extent(Node):
    """Coordinates, and the interval or region that they lie in."""

    kind: Literal["space", "time", "param"]
    coordinates: tuple[Coordinate, ...]
    region: Node


@dataclass(frozen=True)
class Periodic(Node):
    coordinate: Coordinate


@dataclass(frozen=True)
class Axisymmetric(Node):
    radius: Name


@dataclass(frozen=True)
class Field(Node):
    name: Name
    axes: tuple[Name, ...] | None
    complex: bool


@dataclass(frozen=True)
class Const(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Let(Node):
    name: Name
    parameters: tuple[Name, ...] | None
    value: Node


@dataclass(frozen=True)
class Region(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Unknown(Node):
    name: Name
    start: Node | None
    bounds: Interval | None


@dataclass(frozen=True)
class Guess(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Exact(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Report(Node):
    name: Name
    value: Node


@dataclass(frozen=True)
class Data(Node):
    path: String


@dataclass(frozen=True)
class Reference(Node):
    path: String


@dataclass(frozen=True)
class Setting(Node):
    """One `name = value` of a `train` line."""

    name: str
    value: str


@dataclass(frozen=True)
class Equation(Node):
    label: str | None
    left: Node
    right: Node
    where: Where | None


@dataclass(frozen=True)
class Broken(Node):
    """A statement that did not parse, and its first word."""

    keyword: str
