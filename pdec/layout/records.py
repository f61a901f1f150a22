"""Terms over probes: where each residual holds, and which derivatives it reads there."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pdec.geometry import Domain, Formula, Place, Predicate

TermKind = Literal["equation", "condition", "periodic", "interface", "constraint", "gauge"]

# Derivatives by their orders, each with its weight.
Summed = tuple[tuple[tuple[int, ...], Formula], ...]


@dataclass(frozen=True)
class Field:
    """A real scalar unknown function of the named axes."""

    name: str
    axes: tuple[str, ...]


@dataclass(frozen=True)
class Unknown:
    """A constant to find."""

    name: str
    start: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Need:
    """One derivative of one field, with an order for each axis of the domain."""

    name: str
    field: str
    orders: tuple[int, ...]


@dataclass(frozen=True)
class Probe:
    """Derivatives taken at a form's points, or at points derived from them.

    `moves` replaces coordinates by formulas of the form's coordinates and dummy variables, as in
    `u(0, t)`. `side` is +1 or -1 for the limit from the side of an interface that the normal
    points to, or away from. The form reads the derivatives whose orders are in `summed` only
    through their sum with those weights, which are formulas of the constants, and none above them.
    """

    needs: tuple[Need, ...]
    moves: tuple[tuple[str, Formula], ...] = ()
    side: int = 0
    summed: Summed = ()


@dataclass(frozen=True)
class Form:
    """A method of the residual module, and the inputs that it reads.

    The method maps a dictionary of tensors of one shape to a tuple of `size` tensors. The keys
    are the axes, enclosing dummy variables, unknowns, needs and integrals, by name; and, on a
    boundary or interface, `normal.x` for each space axis `x`.
    """

    method: str
    probes: tuple[Probe, ...] = ()
    integrals: tuple[Integral, ...] = ()
    size: int = 1


@dataclass(frozen=True)
class Integral:
    """A scalar integral: over a place in space, or over `variable` from `low` to `high`.

    `depends` names the outer coordinates that its value changes with. Points that agree in those
    share one set of nodes. `walls` fence in the integrand's spikes, along each variable.
    Near `low` and `high`, it goes as the distance to the `powers`.
    """

    name: str
    integrand: Form
    depends: tuple[str, ...] = ()
    place: Place | None = None
    variable: str | None = None
    low: Formula = 0.0
    high: Formula = 0.0
    powers: tuple[Formula, ...] = (0.0, 0.0)
    walls: tuple[tuple[str, tuple[float, ...]], ...] = ()


@dataclass(frozen=True)
class Term:
    """A residual that must vanish on a place.

    A `periodic` term ties two sides for models that are not periodic by construction. A `gauge`
    term gives zero mean to a field that is fixed only up to a constant. Where shocks can form,
    `viscous` is the equation with diffusion added; it reads `viscosity.x` for each space axis.
    `thresholds` are formulas that read the solution, at whose zeros an equation may have a spike.
    """

    label: str
    kind: TermKind
    place: Place
    form: Form
    source: str = ""
    line: int = 0
    viscous: Form | None = None
    thresholds: tuple[Formula, ...] = ()


@dataclass(frozen=True)
class Observations:
    """A data file, and the form that predicts each column of it that is observed.

    `depends` names the axes that a column changes with; for a column not in it, all of them.
    """

    path: str
    columns: tuple[tuple[str, Form], ...]
    depends: tuple[tuple[str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Report:
    """A number to report, or a curve if it changes with the axes in `depends`.

    With `extremum`, it is the largest or smallest value of the form over `place`, and over time
    unless it depends on that. The form reads the values of `extrema` by their names.
    """

    name: str
    form: Form
    depends: tuple[str, ...] = ()
    extremum: Literal["maximum", "minimum"] | None = None
    place: Place | None = None
    extrema: tuple[Report, ...] = ()


@dataclass(frozen=True)
class Layout:
    """A problem without its formulas. Paths are relative to the spec.

    `jumps` are the conditions on coordinates across which the solution is not smooth: points that
    agree in all of them are one material. `guesses` and `exact` pair a field or an unknown with
    the method that gives it. `settings` holds the `train` line as text. `switches` are the values
    of single coordinates at which some formula changes its branch, or a spike begins or ends.
    `elusive` are the statements with a spike that those cannot fence in, so points may miss it,
    each with the share of its integral that lies there.
    """

    name: str
    domain: Domain
    fields: tuple[Field, ...]
    terms: tuple[Term, ...]
    unknowns: tuple[Unknown, ...] = ()
    observations: tuple[Observations, ...] = ()
    jumps: tuple[Predicate, ...] = ()
    reports: tuple[Report, ...] = ()
    guesses: tuple[tuple[str, str], ...] = ()
    exact: tuple[tuple[str, str], ...] = ()
    reference: str | None = None
    files: tuple[str, ...] = ()
    settings: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    switches: tuple[tuple[str, float], ...] = ()
    elusive: tuple[tuple[str, float], ...] = ()
