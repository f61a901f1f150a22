"""`pdec plot`."""

from pathlib import Path
from typing import Annotated

import typer

from pdec import api
from pdec.errors import InputError


def plot(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    ntk: Annotated[
        bool, typer.Option("--ntk", help="The tangent kernel's spectrum, term by term.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            "-o", "--out", metavar="FILE", help="A .png, .svg or .pdf. Default: RUN/ntk.png."
        ),
    ] = None,
) -> None:
    """Draw a run."""
    if not ntk:
        raise InputError("plots other than --ntk are not implemented yet")
    _plot_spectra(run, out or run / "ntk.png")


def _plot_spectra(run: Path, out: Path) -> None:
    from pdec.cli.stored import stored_module
    from pdec.results.plots.canvas import check_ending, save
    from pdec.results.plots.spectra import draw_spectra
    from pdec.training.tangent_kernel import spectra

    check_ending(out)
    model = api.load(run).model
    with stored_module(run) as module:
        if (module.layout.fields, module.layout.domain.axes) != (
            model.layout.fields,
            model.layout.domain.axes,
        ):
            raise InputError(f"the spec stored in {run} is not the one that was trained")
        found = spectra(module, model)
    save(draw_spectra(model.layout.name, found), out)
    typer.echo(f"wrote {out}")
