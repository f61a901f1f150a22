"""Python identifiers for users' names: as close as Python allows, and never two alike."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable

# What the bodies of generated methods refer to.
GLOBALS = frozenset(
    {"abs", "at", "float", "live", "math", "max", "min", "sech", "self", "super", "tensor"}
    | {"torch", "where"}
)

# The public attributes of `ResidualModule`, which the compiler cannot import without torch.
ATTRIBUTES = frozenset(
    """
    constants digests evaluate folder format layout overrides source spec
    T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda
    double dump_patches eval extra_repr float forward get_buffer get_extra_state get_parameter
    get_submodule half ipu load_state_dict modules mtia named_buffers named_children named_modules
    named_parameters parameters register_backward_hook register_buffer register_forward_hook
    register_forward_pre_hook register_full_backward_hook register_full_backward_pre_hook
    register_load_state_dict_post_hook register_load_state_dict_pre_hook register_module
    register_parameter register_state_dict_post_hook register_state_dict_pre_hook requires_grad_
    set_extra_state set_submodule share_memory state_dict to to_empty train training type xpu
    zero_grad
    """.split()  # noqa: SIM905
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
