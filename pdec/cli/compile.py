"""`pdec compile`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pdec.cli.assignments import SetOption, assignments
from pdec.cli.completion import files
from pdec.cli.exits import Exit
from pdec.cli.garbage import uncollected
from pdec.cli.recent import remember
from pdec.errors import InputError

if TYPE_CHECKING:
    from pdec.compiler import Compiled

GENERATED = Path("generated")


def compile_specs(
    specs: Annotated[
        list[Path],
        typer.Argument(metavar="SPEC", help="The .pde files.", autocompletion=files(".pde")),
    ],
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="DIR", help="Where the modules go.")
    ] = GENERATED,
    constants: SetOption = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if a module is stale.")
    ] = False,
) -> None:
    """Compile specs to PyTorch modules, generated/NAME.py."""
    with uncollected():
        from pdec.compiler import check_target, write

        modules = _compile_all(specs, assignments("--set", constants), out)
    if check:
        fresh = [_check(compiled, path) for path, compiled in modules.items()]
        raise typer.Exit(Exit.DONE if all(fresh) else Exit.STALE)
    for path in modules:
        check_target(path)
    for compiled in modules.values():
        typer.echo(f"wrote {write(compiled, out)}")
    remember(modules)


def compile_aloud(
    spec: Path, overrides: Mapping[str, str], target: Path | None, text: str | None = None
) -> "Compiled":
    """Compile in memory, and show the compiler's warnings."""
    from pdec.compiler import compile_spec

    compiled = compile_spec(spec, overrides, text, target)
    for warning in compiled.problem.warnings:
        typer.echo(f"warning: {warning}", err=True)
    return compiled


def _compile_all(
    specs: list[Path], overrides: Mapping[str, str], out: Path
) -> dict[Path, "Compiled"]:
    """Every spec's errors come at once, and before anything is written."""
    modules, errors = {}, []
    for target, spec in _targets(specs, out).items():
        try:
            modules[target] = compile_aloud(spec, overrides, target)
        except InputError as error:
            errors.append(str(error))
            continue
        for note in modules[target].problem.layout.notes:
            typer.echo(f"{spec}: note: {note}", err=True)
    if errors:
        raise InputError("\n\n".join(errors))
    return modules


def _targets(specs: list[Path], out: Path) -> dict[Path, Path]:
    from pdec.codegen.stamp import module_path

    targets: dict[Path, Path] = {}
    for spec in specs:
        target = module_path(spec, out)
        if targets.setdefault(target, spec).resolve() != spec.resolve():
            raise InputError(f"{targets[target]} and {spec} would both be {target}; rename one")
    return targets


def _check(compiled: "Compiled", path: Path) -> bool:
    from pdec.tables import read_text

    fresh = path.is_file() and read_text(path) == compiled.code
    typer.echo(f"{path} is {'up to date' if fresh else 'stale' if path.exists() else 'missing'}")
    return fresh
