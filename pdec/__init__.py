"""Compile partial differential equations to PyTorch, and solve them.

>>> solution = pdec.train(pdec.compile("specs/burgers.pde"), tol=1e-5)
>>> solution(x=0.5, t=1)["u"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pdec.api import Problem, compile, load, train
    from pdec.errors import InputError
    from pdec.results.solution import Solution
    from pdec.runtime.adapter import Adapter
    from pdec.training.outcome import Progress

__all__ = ["Adapter", "InputError", "Problem", "Progress", "Solution", "compile", "load", "train"]

_HOMES = {
    "Adapter": "pdec.runtime.adapter",
    "InputError": "pdec.errors",
    "Progress": "pdec.training.outcome",
    "Solution": "pdec.results.solution",
}


def _export(name: str) -> Any:
    # On first use, so that no command pays for torch or SymPy unless it needs them.
    if name not in __all__:
        raise AttributeError(f"module 'pdec' has no attribute '{name}'")
    return getattr(import_module(_HOMES.get(name, "pdec.api")), name)


if not TYPE_CHECKING:
    # A type checker that saw this would accept any misspelt name.
    __getattr__ = _export


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
