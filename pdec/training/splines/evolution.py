"""Whether a problem evolves from one end of an axis, and what one window hands to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pdec.geometry import Axis, Place
from pdec.layout import Form, Layout, Need, Probe
from pdec.models.model import Model
from pdec.models.pieces import evolving_axis
from pdec.training.goals import Goal


@dataclass(frozen=True, eq=False)
class Evolution:
    """`state` is each field's derivatives along the axis, below the highest that is read."""

    axis: Axis
    forward: bool
    initial: tuple[Goal, ...]
    lasting: tuple[Goal, ...]
    state: tuple[Need, ...]
    switches: tuple[float, ...]

    @property
    def start(self) -> float:
        return self.axis.low if self.forward else self.axis.high

    @property
    def end(self) -> float:
        return self.axis.high if self.forward else self.axis.low

    def stop_after(self, at: float) -> float:
        """Where a window from `at` must end at the latest: its next switch, or the end."""
        ahead = [stop for stop in self.switches if (stop - at) * (self.end - self.start) > 0]
        return min([*ahead, self.end], key=lambda stop: abs(stop - at))

    def goals(self, at: float, before: Model | None) -> list[Goal]:
        """Those of the window that starts `at` the end of the model `before`."""
        if before is None:
            return [*self.lasting, *self.initial]
        place = Place(fixed=((self.axis.name, at),))
        forms = [Form("", (Probe((need,)),)) for need in self.state]
        handed = [Goal("continuity", "handover", form, place, source=before) for form in forms]
        return [*self.lasting, *handed]


def evolution_of(layout: Layout, goals: Sequence[Goal]) -> Evolution | None:
    axis = evolving_axis(layout)
    if axis is None or axis.periodic or layout.unknowns or layout.observations:
        return None
    if any(axis.name not in field.axes for field in layout.fields):
        return None
    forms = [form for goal in goals for form in _nested(goal.form)]
    probes = [probe for form in forms for probe in form.probes]
    if any(name == axis.name for probe in probes for name, _ in probe.moves):
        return None
    if axis.kind == "space" and (layout.jumps or len(forms) > len(goals)):
        return None
    times = {goal: dict(goal.place.fixed).get(axis.name) for goal in goals}
    lasting = tuple(goal for goal in goals if times[goal] is None)
    if axis.kind == "space" and any(goal.place.boundary for goal in lasting):
        return None
    column = layout.domain.index(axis.name)
    state = tuple(_state([need for probe in probes for need in probe.needs], column))
    initial = tuple(goal for goal in goals if times[goal] is not None)
    switches = tuple(at for name, at in layout.switches if name == axis.name)
    for end in (axis.low, axis.high):
        if state and {times[goal] for goal in initial} == {end}:
            return Evolution(axis, end == axis.low, initial, lasting, state, switches)
    return None


def _nested(form: Form) -> Iterator[Form]:
    yield form
    for integral in form.integrals:
        yield from _nested(integral.integrand)


def _state(needs: Sequence[Need], column: int) -> Iterator[Need]:
    for field in dict.fromkeys(need.field for need in needs):
        for order in range(max(need.orders[column] for need in needs if need.field == field)):
            orders = tuple(order * (k == column) for k in range(len(needs[0].orders)))
            yield Need("state", field, orders)
