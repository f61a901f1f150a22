"""The base class of generated modules."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch

from pdec.errors import InputError
from pdec.geometry.formula import evaluate
from pdec.geometry.meshes import look_in
from pdec.layout import Layout
from pdec.layout.records import Summed

Inputs = Mapping[str, torch.Tensor]
Outputs = tuple[torch.Tensor | float, ...]


class ResidualModule(torch.nn.Module):
    """A problem's formulas, one method for each form of its `layout`.

    `source` is the spec's text, `spec` its path from the generated file, and `overrides` the
    `--set` values compiled in. `folder` holds the files that the spec names. `constants` pairs
    the name of each `const` with its attribute, which is also the constructor's keyword unless
    the layout depends on it.
    """

    layout: ClassVar[Layout]
    source: ClassVar[str] = ""
    spec: ClassVar[str] = ""
    overrides: ClassVar[tuple[tuple[str, str], ...]] = ()
    constants: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __init__(self) -> None:
        super().__init__()
        # Not through the class' module, which is not registered when a file is run by its path.
        file = Path(inspect.getfile(self._generated().__init__))
        self.folder = (file.resolve().parent / self.spec).parent.resolve() if self.spec else Path()
        look_in(self.folder)

    @classmethod
    def _generated(cls) -> type[ResidualModule]:
        """The class that the compiler wrote, even if this is a user's subclass of it."""
        return next(base for base in cls.__mro__ if "spec" in vars(base))

    def sum_weights(self, summed: Summed) -> dict[tuple[int, ...], float]:
        """With today's constants. None for a subclass, whose formulas may weigh otherwise."""
        if not summed or type(self) is not self._generated():
            return {}
        values = {name: np.array(value) for name, value in self.constant_values().items()}
        return {orders: float(evaluate(weight, values)) for orders, weight in summed}

    def constant_values(self) -> dict[str, float]:
        return {name: float(getattr(self, attribute)) for name, attribute in self.constants}

    def changed_constants(self) -> dict[str, str]:
        """Where the constants differ from the spec's: by `--set`, a keyword or an assignment."""
        compiled = self._generated()()
        values = self.constant_values()
        changed = dict(self.overrides)
        for name, attribute in self.constants:
            if values[name] != getattr(compiled, attribute):
                stem, _, part = name.partition(".")
                whole = f"{values[f'{stem}.re']} + {values[f'{stem}.im']}*1j" if part else ""
                changed[stem] = whole or repr(values[name])
        return changed

    def evaluate(self, method: str, at: Inputs) -> torch.Tensor:
        """A method's outputs `[size, n]`, in the shape, dtype and device of the tensors in `at`."""
        like = next(iter(at.values()), torch.zeros(1, dtype=torch.float64))
        try:
            values = getattr(self, method)(at)
        except (ArithmeticError, ValueError) as error:
            # Tensors give NaN; only the floats that constants are held in can raise.
            raise InputError(
                f"'{method}' has no finite value with these constants ({error.args[-1]})"
            ) from error
        outputs = [torch.as_tensor(value, dtype=like.dtype, device=like.device) for value in values]
        return torch.stack(torch.broadcast_tensors(*outputs, like, *at.values())[: len(outputs)])
