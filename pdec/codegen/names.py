"""Python identifiers for users' names: as close as Python allows, and never two alike."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable

# What the bodies of generated methods refer to.
GLOBALS = frozenset(
    {"abs", "at", "float", "live", "math", "max", "min", "sech", "self", "super", "tensor"}
    | {"torch", "where", "Curve"}
)


class Scope:
    """Hands out identifiers that differ from each other and from those already taken."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*taken, *keyword.kwlist}
        self._temporaries = 0

    def claim(self, name: str) -> str:
        stem = identifier(name)
        candidate, number = stem, 0
        while candidate in self._taken:
            number += 1
            candidate = f"{stem}_{number if number > 1 else ''}"
        self._taken.add(candidate)
        return candidate

    def temporary(self) -> str:
        """A name for an intermediate value. No user's identifier starts with an underscore."""
        self._temporaries += 1
        return f"_{self._temporaries}"


def identifier(name: str) -> str:
    # Python reads identifiers in NFKC, where the two forms of phi are one letter.
    name = unicodedata.normalize("NFKC", name.replace("'", "_prime"))
    letters = (letter if f"a{letter}".isidentifier() else "_" for letter in name)
    word = re.sub("_+", "_", "".join(letters)).strip("_")
    return unicodedata.normalize("NFKC", word if word.isidentifier() else f"v{word}")


def class_name(problem: str) -> str:
    words = identifier(problem).split("_")
    return identifier("".join(word[:1].upper() + word[1:] for word in words) + "Residuals")
