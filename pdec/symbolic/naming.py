"""Names for the methods of a generated module."""

from __future__ import annotations

import keyword
import re
import unicodedata
from itertools import count

# The public attributes of `torch.nn.Module` and `ResidualModule`, which compiling cannot import.
_INHERITED = """
    changed_constants constant_values sum_weights
    T_destination add_module apply bfloat16 buffers call_super_init children compile constants cpu
    cuda double dump_patches eval evaluate extra_repr float folder forward get_buffer
    get_extra_state get_parameter get_submodule half ipu layout load_state_dict modules mtia
    named_buffers named_children named_modules named_parameters overrides parameters
    register_backward_hook register_buffer register_forward_hook register_forward_pre_hook
    register_full_backward_hook register_full_backward_pre_hook register_load_state_dict_post_hook
    register_load_state_dict_pre_hook register_module register_parameter
    register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state
    set_submodule share_memory source spec state_dict to to_empty train training type xpu zero_grad
"""
RESERVED = frozenset([*_INHERITED.split(), *keyword.kwlist])


def unique(name: str, taken: set[str]) -> str:
    """The name, or else the first of `name_2`, `name_3`... that is free; it is then taken."""
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    taken.add(free := next(candidate for candidate in candidates if candidate not in taken))
    return free


def identifier(label: str) -> str:
    """An ASCII identifier that reads like the label."""
    spelt = "".join(map(_spelt, unicodedata.normalize("NFKD", label)))
    name = re.sub(r"\W", "_", spelt).strip("_")
    if not name[:1].isalpha():
        return f"term_{name}".rstrip("_")
    return f"{name}_term" if name in RESERVED else name


def _spelt(letter: str) -> str:
    if letter.isascii():
        return letter
    words = unicodedata.name(letter, "").split()
    return words[-1].lower() if words[:1] == ["GREEK"] else ""
