"""The list of commands, and the exit on bad input that they share."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from pdec.cli.check import check
from pdec.cli.compile import compile_specs
from pdec.cli.eval import evaluate
from pdec.cli.exits import Exit
from pdec.cli.export import export
from pdec.cli.plot import plot
from pdec.cli.sweep import sweep
from pdec.cli.train import train
from pdec.errors import InputError

# Plain help, because importing Rich would take longer than all the rest of `pdec --help`.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"pdec {version('pdec')}")
        raise typer.Exit()


@app.callback()
def _main(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Compile partial differential equations to PyTorch, and solve them."""


def _without_traceback(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except InputError as error:
            message = str(error)
            # Editors look for a position at the start of a line.
            positioned = re.match(r".+:\d+:\d+: ", message)
            typer.echo(message if positioned else f"error: {message}", err=True)
            raise typer.Exit(Exit.BAD_INPUT) from None

    return run


app.command("compile")(_without_traceback(compile_specs))
app.command("check")(_without_traceback(check))
app.command("train")(_without_traceback(train))
app.command("eval")(_without_traceback(evaluate))
app.command("plot")(_without_traceback(plot))
app.command("export")(_without_traceback(export))
app.command("sweep")(_without_traceback(sweep))
