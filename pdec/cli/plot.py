"""`pdec plot`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from pdec.cli.assignments import assignments
from pdec.cli.completion import outputs
from pdec.errors import InputError

_MOST_TIMES = 24
# The flags that each kind of picture takes, besides -o.
_CUTS = {"--at", "--times", "--resolution"}
_TAKES = {
    "plot": {"--field", "--expr", *_CUTS},
    "stream": {"--expr", "--at", "--resolution"},
    "phase": {"--expr", "--at"},
    "animate": {"--field", "--expr", "--frames", *_CUTS},
    "error": _CUTS,
    "residual": _CUTS,
    "basis": {"--field", "--at", "--resolution"},
}


def _switch(name: str, text: str) -> Any:
    return typer.Option(f"--{name}", help=text)


def _flag(name: str, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=text, **limits)


def plot(
    context: typer.Context,
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--out",
            metavar="FILE",
            help="A .png, .svg, .pdf or .gif. Default: in RUN.",
            autocompletion=outputs(".png", ".svg", ".pdf", ".gif"),
        ),
    ] = None,
    field: Annotated[list[str] | None, _flag("field", "NAME,...", "Only these fields.")] = None,
    expr: Annotated[list[str] | None, _flag("expr", "EXPR", "A derived quantity.")] = None,
    at: Annotated[list[str] | None, _flag("at", "z=0.5,t=1", "Hold these coordinates.")] = None,
    times: Annotated[str | None, _flag("times", "T,T,...", "The moments to show.")] = None,
    resolution: Annotated[
        int | None, _flag("resolution", "N", "Points along a map. Default: 300.", min=16, max=1000)
    ] = None,
    frames: Annotated[
        int | None, _flag("frames", "N", "Of an animation. Default: 41.", min=2, max=300)
    ] = None,
    stream: Annotated[str | None, _flag("stream", "U,V", "Streamlines of two quantities.")] = None,
    phase: Annotated[str | None, _flag("phase", "A,B", "One quantity against another.")] = None,
    animate: Annotated[bool, _switch("animate", "A GIF along time or a parameter.")] = False,
    error: Annotated[bool, _switch("error", "The error against the known answer.")] = False,
    residual: Annotated[bool, _switch("residual", "Each equation's residual.")] = False,
    convergence: Annotated[bool, _switch("convergence", "Loss and estimate over time.")] = False,
    data: Annotated[bool, _switch("data", "Observations against the fit.")] = False,
    basis: Annotated[bool, _switch("basis", "The spline mesh, or the RBF centres.")] = False,
    ntk: Annotated[bool, _switch("ntk", "The tangent kernel's spectrum, term by term.")] = False,
) -> None:
    """Draw a run: its fields, or one other kind of picture."""
    given = [name for name, value in context.params.items() if value]
    kind = _kind(given + ["animate"] * bool(out and out.suffix.lower() == ".gif"))
    request: dict[str, Any] = {
        "pair": stream or phase or "",
        "fields": tuple(name.strip() for text in field or () for name in text.split(",")),
        "expressions": tuple(expr or ()),
        "at": _coordinates(at or ()),
        "times": _times(times),
    }
    sizes = {"resolution": resolution, "frames": frames}
    request |= {name: size for name, size in sizes.items() if size}

    from pdec.cli.drawing import Request, draw

    out = out or run / ("animation.gif" if kind == "animate" else f"{kind}.png")
    draw(run, Request(kind, **request), out)
    typer.echo(f"wrote {out}")


def _kind(given: list[str]) -> str:
    kinds = [name for name in (*_TAKES, "convergence", "data", "ntk") if name in given]
    if len(kinds) > 1:
        raise InputError(f"--{kinds[0]} and --{kinds[1]} are different pictures; choose one")
    kind = kinds[0] if kinds else "plot"
    flags = {f"--{name}" for name in given if name not in (kind, "run", "out")}
    if unused := sorted(flags - _TAKES.get(kind, set())):
        other = f"go with --{kind}" if kinds else "apply without --animate"
        raise InputError(f"{unused[0]} does not {other}")
    return kind


def _coordinates(texts: Sequence[str]) -> dict[str, float]:
    pairs = assignments("--at", (item for text in texts for item in text.split(",")))
    return {name: _number("--at", text) for name, text in pairs.items()}


def _times(text: str | None) -> tuple[float, ...]:
    moments = () if text is None else tuple(_number("--times", item) for item in text.split(","))
    if len(moments) > _MOST_TIMES:
        raise InputError(f"--times takes at most {_MOST_TIMES} moments; try --animate --frames N")
    return moments


def _number(flag: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{flag} needs a number, not '{text}'") from None
