"""The pictures that `pdec plot` is asked for. Matplotlib and torch load with this module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from pdec.cli.opening import open_run
from pdec.errors import InputError
from pdec.results.plots import checks
from pdec.results.plots.animation import FRAMES, animate
from pdec.results.plots.basis import basis_panel
from pdec.results.plots.canvas import check_ending, save, write
from pdec.results.plots.choices import MOST_QUANTITIES, checked_view, named, pair
from pdec.results.plots.convergence import convergence_panels
from pdec.results.plots.curves import phase_panel
from pdec.results.plots.fields import panels_of
from pdec.results.plots.flows import flow_panel
from pdec.results.plots.overview import draw_overview, main_fields, titled
from pdec.results.plots.quantities import Quantity, View, columns_of, fields_of, held
from pdec.results.plots.sheet import Row
from pdec.results.plots.spectra import draw_spectra
from pdec.results.solution import Solution
from pdec.runtime.observations import read_observations
from pdec.training.tangent_kernel import spectra


@dataclass(frozen=True)
class Request:
    """`kind` is the flag that chose the picture, or `plot` for the fields."""

    kind: str
    pair: str = ""
    fields: tuple[str, ...] = ()
    expressions: tuple[str, ...] = ()
    at: Mapping[str, float] = field(default_factory=dict)
    times: tuple[float, ...] = ()
    resolution: int = 300
    frames: int = FRAMES


def draw(run: Path, request: Request, out: Path) -> None:
    if request.kind != "animate":
        check_ending(out)
    elif out.suffix.lower() != ".gif":
        raise InputError(f"cannot draw {out}: an animation's name must end in .gif")
    solution = open_run(run)
    view = checked_view(solution.layout.domain, request.at, request.times, request.resolution)
    plain = request.kind == "plot" and not (request.fields or request.expressions)
    if request.kind in ("ntk", "error", "residual", "data") or (
        plain and solution.layout.observations
    ):
        save(_with_spec(run, solution, request.kind, view), out)
    elif plain:
        save(draw_overview(solution, (), view), out)
    elif request.kind == "animate":
        write(animate(solution, _chosen(solution, request), view, request.frames), out)
    else:
        save(titled(solution, _rows(solution, request, view)), out)


def _with_spec(run: Path, solution: Solution, kind: str, view: View) -> Figure:
    from pdec.cli.stored import stored_module

    model = solution.model
    with stored_module(run) as module:
        stored, trained = module.layout, solution.layout
        if (stored.fields, stored.domain.axes) != (trained.fields, trained.domain.axes):
            raise InputError(f"the spec stored in {run} is not the one that was trained")
        if kind == "ntk":
            return draw_spectra(trained.name, spectra(module, model))
        if kind == "plot":
            return draw_overview(solution, read_observations(module), view)
        if kind == "data":
            return titled(solution, checks.data_rows(module, model))
        rows = checks.error_rows if kind == "error" else checks.residual_rows
        return titled(solution, rows(module, model, view))


def _rows(solution: Solution, request: Request, view: View) -> Sequence[Row]:
    if request.kind == "convergence":
        return [convergence_panels(solution)]
    if request.kind == "basis":
        return [[basis_panel(solution.model, _chosen(solution, request)[0], view)]]
    if request.kind == "plot":
        return [panels_of(quantity, view) for quantity in _chosen(solution, request)]
    known = fields_of(solution) | {own.name: own for own in _derived(solution, request)}
    first, second = pair(f"--{request.kind}", known, request.pair)
    if request.kind == "stream":
        return [[flow_panel(first, second, view)]]
    free = view.free(first)
    if not free:
        raise InputError(f"--at holds every axis of {first.name}")
    axis = next((axis for axis in free if axis.kind == "time"), free[0])
    return [[phase_panel(first, second, axis, held(first, (axis,), view.at))]]


def _chosen(solution: Solution, request: Request) -> list[Quantity]:
    chosen = named(fields_of(solution), request.fields) + _derived(solution, request)
    chosen = chosen or main_fields(solution)
    if len(chosen) > MOST_QUANTITIES and request.kind != "basis":
        raise InputError(f"a picture holds at most {MOST_QUANTITIES} quantities; use --field")
    return chosen


def _derived(solution: Solution, request: Request) -> list[Quantity]:
    if not request.expressions:
        return []
    from pdec.derived import derive

    derived = derive(solution, request.expressions)
    return columns_of(solution.layout.domain, derived.names, derived)
