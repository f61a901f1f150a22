"""`NAME=VALUE` arguments."""

from collections.abc import Iterable
from typing import Annotated

import typer

from pdec.errors import InputError

SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a const. May be repeated."),
]


def assignments(flag: str, items: Iterable[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in items or ():
        name, _, value = (part.strip() for part in item.partition("="))
        if not (name and value):
            raise InputError(f"{flag} takes NAME=VALUE, not '{item}'")
        if name in pairs:
            raise InputError(f"{flag} gives {name} twice")
        pairs[name] = value
    return pairs
