"""The places that a problem's conditions hold on, each with its conditions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from pdec.geometry import All, AnyOf, Compare, Domain, Not, Place, Predicate
from pdec.geometry.sampling import dimension, measure
from pdec.layout import Layout, Term

_MEASURES = {1: "length", 2: "area"}


@dataclass(frozen=True)
class Piece:
    place: Place
    lines: tuple[str, ...]


def pieces(terms: Iterable[Term]) -> list[Piece]:
    found: dict[Place, dict[str, None]] = {}
    for term in terms:
        found.setdefault(term.place, {})[cited(term)] = None
    return [Piece(place, tuple(lines)) for place, lines in found.items()]


def cited(term: Term) -> str:
    text = printable(term.source or term.label)
    return f"line {term.line}: {text}" if term.line else text


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(text.split()))


def described(domain: Domain, place: Place) -> str:
    """What kind of place it is, and how large it is in space."""
    at = ", ".join(f"{name} = {value:g}" for name, value in place.fixed)
    kind = "the boundary" if place.boundary else "the domain"
    name = f"part of {kind}" if place.where is not None else kind
    name += f" at {at}" if at else ""
    return f"{name} ({size})" if (size := _size(domain, place)) else name


def _size(domain: Domain, place: Place) -> str:
    fixed = dict(place.fixed)
    sweeping = [a for a in domain.axes if a.kind != "space" and a.name not in fixed]
    free, size = dimension(domain, place) - len(sweeping), measure(domain, place)
    for axis in sweeping:
        size /= axis.extent
    return f"{_MEASURES.get(free, 'volume')} {size:.3g}" if free > 0 else ""


def bare_boundary(layout: Layout) -> Place | None:
    """The part of the boundary that no condition holds on or reads a value from."""
    domain = layout.domain
    space = {axis.name for axis in domain.space}
    named: list[Predicate] = []
    for term in layout.terms:
        if term.kind != "condition":
            continue
        place = term.place
        for moves in ((), *(probe.moves for probe in term.form.probes)):
            fixed = dict(place.fixed) | {n: v for n, v in moves if isinstance(v, float)}
            sides = [Compare(name, "=", value) for name, value in fixed.items() if name in space]
            if (place.boundary or sides) and space.issuperset(fixed):
                named.append(All((*sides, *([] if place.where is None else [place.where]))))
    bare = Place(True, Not(AnyOf(tuple(dict.fromkeys(named)))) if named else None)
    return bare if space and dimension(domain, bare) >= 0 else None
