"""Figures of a solution's fields."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from matplotlib.figure import Figure

from pdec.layout import Need
from pdec.results.plots.curves import line_panel, phase_panel
from pdec.results.plots.fields import Measured, panels_of
from pdec.results.plots.flows import flow_panel, solenoidal_pair
from pdec.results.plots.quantities import Quantity, View, fields_of
from pdec.results.plots.sheet import Panel, Row, arrange
from pdec.results.solution import Solution
from pdec.runtime.observations import Observed

_MOST_FIELDS, _MOST_PANELS = 6, 9


def titled(solution: Solution, groups: Sequence[Row], remark: str = "") -> Figure:
    """Every picture says how far its run can be trusted."""
    result = solution.result
    parts = [result.status if solution.succeeded else f"not converged ({result.status})"]
    if result.error_estimate is not None:
        parts.append(f"estimated error {result.error_estimate:.1e}")
    for name, found in result.unknowns.items():
        if found["value"] is not None:
            spread = f" ± {found['std']:.1g}" if found.get("std") else ""
            parts.append(f"{name} = {found['value']:.5g}{spread}")
    return arrange(solution.layout.name, ", ".join(filter(None, [*parts, remark])), groups)


def main_fields(solution: Solution) -> list[Quantity]:
    """A complex field is shown by its modulus and argument; on one axis, with its parts instead."""
    line = len(solution.axes) == 1
    return [
        quantity
        for quantity in fields_of(solution).values()
        if (quantity.kind != "angle" if line else not quantity.name.endswith((".re", ".im")))
    ]


def draw_overview(
    solution: Solution, observed: Sequence[Observed] = (), view: View | None = None
) -> Figure:
    view = view or View(resolution=200)
    fields = main_fields(solution)
    fields = [quantity for quantity in fields if view.free(quantity)] or fields
    groups: list[Row] = []
    for quantity in fields[:_MOST_FIELDS]:
        if sum(map(len, groups)) < _MOST_PANELS:
            groups.append(panels_of(quantity, view, _measured(quantity, observed)))
    shown = fields[: len(groups)]
    remark = f"{len(shown)} of {len(fields)} fields" if len(shown) < len(fields) else ""
    if len(groups) == 2 and len(groups[0]) > len(groups[1]) == 1:
        groups = [[*groups[0], *groups[1]]]
    extras = _phases(solution, shown, view)
    if pair := solenoidal_pair(shown, view):
        extras.append(flow_panel(pair[0], pair[1], view))
    extras += [] if view.at else _reports(solution)[:3]
    return titled(solution, [*groups, *([panel] for panel in extras)], remark)


def _measured(quantity: Quantity, observed: Sequence[Observed]) -> list[Measured]:
    """Observations of the field itself, not of some formula of it."""
    name = f"{quantity.name} in "
    return [(data.points, data.values) for data in observed if data.label.startswith(name)]


def _phases(solution: Solution, fields: Sequence[Quantity], view: View) -> list[Panel]:
    """For an ODE in time: the first field against another, or its own rate if second order."""
    domain = solution.layout.domain
    if domain.time is None or domain.axes != (domain.time,):
        return []
    fields = [quantity for quantity in fields if quantity.name in solution.fields]
    if len(fields) > 1:
        return [phase_panel(fields[0], fields[min(len(fields), 3) - 1], domain.time, view.at)]
    probes = (probe for term in solution.layout.terms for probe in term.form.probes)
    if all(need.orders[0] < 2 for probe in probes for need in probe.needs):
        return []
    need = Need(f"{fields[0].name}'", fields[0].name, (1,))
    rate = Quantity(
        need.name,
        domain,
        domain.axes,
        lambda points: solution.model.derivatives([need], torch.from_numpy(points))[0].numpy(),
    )
    return [phase_panel(fields[0], rate, domain.time, view.at)]


def _reports(solution: Solution) -> list[Panel]:
    """Those that are curves along one axis."""
    panels = []
    for name, curve in solution.result.reports.items():
        if isinstance(curve, dict) and len(curve) == 2:
            axis = next(key for key in curve if key != "values")
            x, y = (np.array(curve[key], dtype=float) for key in (axis, "values"))
            panels.append(line_panel(name, axis, x, y))
    return panels
