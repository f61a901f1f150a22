"""A user's choice of quantities and cuts, checked against the run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pdec.errors import InputError
from pdec.geometry import Domain
from pdec.results.plots.quantities import Quantity, View

MOST_QUANTITIES = 24


def checked_view(
    domain: Domain, at: Mapping[str, float], times: Sequence[float], resolution: int
) -> View:
    given = list(at.items())
    if times:
        if domain.time is None or domain.time.name in at or len(domain.axes) == len(at) + 1:
            raise InputError("--times needs a time axis and another, which --at does not hold")
        given += [(domain.time.name, moment) for moment in times]
    for name, value in given:
        if name not in domain.names:
            raise InputError(f"there is no axis {name}; the axes are {', '.join(domain.names)}")
        axis = domain.axes[domain.index(name)]
        if not axis.low - axis.tolerance <= value <= axis.high + axis.tolerance:
            raise InputError(f"{name} = {value:g} is outside [{axis.low:g}, {axis.high:g}]")
    return View(at, tuple(times), resolution)


def named(known: Mapping[str, Quantity], names: Sequence[str]) -> list[Quantity]:
    """The name of a complex field stands for its modulus, argument and parts."""
    found: list[Quantity] = []
    for name in names:
        parts = (
            [name] if name in known else [f"|{name}|", f"arg {name}", name + ".re", name + ".im"]
        )
        if parts[0] not in known:
            raise InputError(f"there is no field {name}; the choices are {', '.join(known)}")
        found += [known[part] for part in parts]
    return found


def pair(flag: str, known: Mapping[str, Quantity], text: str) -> list[Quantity]:
    """Two names, or the name of a vector with two components."""
    names = [name.strip() for name in text.split(",")]
    if names == [text] and f"{text}[2]" in known:
        names = [f"{text}[1]", f"{text}[2]"]
    if len(found := named(known, names)) != 2:
        raise InputError(f"{flag} takes two real quantities, like {flag} u,v, not '{text}'")
    return found
