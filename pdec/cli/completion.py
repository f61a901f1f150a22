"""What Tab offers. Typer keeps the offers that start with the typed text."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from pdec.settings import CHOICES

Completer: TypeAlias = Callable[[str], list[str]]

_OPEN_CHOICES = {"device": ("auto", "cpu", "cuda")}


def choices(setting: str) -> Completer:
    def complete(incomplete: str) -> list[str]:
        return list((CHOICES | _OPEN_CHOICES).get(setting, ()))

    return complete


def files(*endings: str) -> Completer:
    """Files with these endings, and the folders that may lead to one."""

    def complete(incomplete: str) -> list[str]:
        found = _paths(incomplete, endings)
        return [] if _better_by_shell(found) else found

    return complete


def outputs(*endings: str) -> Completer:
    """As `files`, and after the dot of a name, each ending that can be written."""

    def complete(incomplete: str) -> list[str]:
        stem, dot, _ = incomplete.rpartition(".")
        named = dot and stem.rpartition("/")[2].strip(".") and shlex.quote(stem) == stem
        new = [stem + end for end in endings if named and (stem + end).startswith(incomplete)]
        return new or files(*endings)(incomplete)

    return complete


def _paths(incomplete: str, endings: tuple[str, ...]) -> list[str]:
    folder, slash, start = incomplete.rpartition("/")
    try:
        return sorted(
            folder + slash + path.name + ("/" if path.is_dir() else "")
            for path in Path(folder + slash).iterdir()
            if path.name.startswith(start)
            and (start or not path.name.startswith("."))
            and (path.is_dir() or path.suffix.lower() in endings)
        )
    except OSError:
        return []


def _better_by_shell(found: list[str]) -> bool:
    """Offered nothing, a shell completes paths itself.

    Typer's scripts would end a lone folder with a space, and leave a name unquoted.
    """
    lone_folder = len(found) == 1 and found[0].endswith("/")
    return lone_folder or any(shlex.quote(path) != path for path in found)
