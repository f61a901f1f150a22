"""`pdec check`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from pdec.cli.assignments import SetOption, assignments
from pdec.cli.completion import files, outputs


def check(
    spec: Annotated[
        Path, typer.Argument(metavar="SPEC", help="A .pde file.", autocompletion=files(".pde"))
    ],
    constants: SetOption = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            "--plot",
            metavar="FILE",
            help="Draw the domain to a .png, .svg or .pdf.",
            autocompletion=outputs(".png", ".svg", ".pdf"),
        ),
    ] = None,
) -> None:
    """Show what was understood of a spec, without training."""
    from pdec.compiler import compile_spec
    from pdec.inspection.listing import sections

    if plot is not None:
        from pdec.results.plots.canvas import check_ending

        check_ending(plot)
    compiled = compile_spec(spec, assignments("--set", constants))
    for title, lines in sections(compiled.problem):
        _show(title, lines)

    # Only now, since importing torch takes longer than all of the above.
    from pdec.inspection.scales import scale_lines
    from pdec.runtime.loading import load_text

    module = load_text(compiled.code, spec.parent)
    _show("Scales", scale_lines(module))
    if plot is not None:
        from pdec.inspection.picture import draw_domain
        from pdec.results.plots.canvas import save
        from pdec.runtime.observations import read_observations

        save(draw_domain(module.layout, read_observations(module)), plot)
        typer.echo(f"wrote {plot}")


def _show(title: str, lines: Iterable[str]) -> None:
    typer.echo("\n  ".join([title, *lines]) + "\n")
