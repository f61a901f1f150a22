"""Embeddings: the features that a network makes of its inputs, which lie in [-1, 1]."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor

from pdec.geometry.formula import Array
from pdec.models import functions
from pdec.models.tape import Jet, Parameter, Tape

Parameters = Mapping[str, Parameter]


@dataclass(frozen=True)
class Embedding:
    """Passes its inputs on. `frequencies` are those expected along each input, in radians."""

    name: ClassVar[str] = "none"
    frozen: ClassVar[tuple[str, ...]] = ()

    frequencies: tuple[float, ...]
    features: int = 16
    kernel: str = "gaussian"
    polynomials: int = 1

    @property
    def inputs(self) -> int:
        return len(self.frequencies)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {}

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        return x


class Fourier(Embedding):
    """Sines and cosines of fixed random frequencies."""

    name = "fourier"
    frozen = ("frequencies",)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        pairs = max(self.features // 2, 1)
        return {"frequencies": rng.normal(size=(pairs, self.inputs)) * self.frequencies}

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        phase = tape.linear(x, parameters["frequencies"])
        return tape.join(tape.apply(functions.cos, phase), tape.apply(functions.sin, phase))


class Sinusoidal(Embedding):
    """Sines with trainable frequencies and phases."""

    name = "sinusoidal"

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {
            "frequencies": rng.normal(size=(self.features, self.inputs)) * self.frequencies,
            "phases": rng.uniform(-math.pi, math.pi, self.features),
        }

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        phase = tape.linear(x, parameters["frequencies"], parameters["phases"])
        return tape.apply(functions.sin, phase)


class Rbf(Embedding):
    """Radial basis functions that sum to one, with trainable centres and widths."""

    name = "rbf"

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        strata = [rng.permutation(self.features) for _ in range(self.inputs)]
        centres = 2 * (np.stack(strata, axis=1) + 0.5) / self.features - 1
        sharpness = 0.4 * self.features ** (1 / self.inputs) / math.sqrt(self.inputs / 2)
        return {"centres": centres, "sharpness": np.full((self.features, 1), math.log(sharpness))}

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        squares = tape.distances(x, parameters["centres"], parameters["sharpness"])
        bumps = tape.apply(_decay, squares)
        return tape.product(bumps, tape.apply(functions.power(-1), tape.total(bumps)))


def _decay(z: Tensor, order: int) -> list[Tensor]:
    """exp(-z), times a factor that normalising cancels, so that the sum cannot underflow."""
    value = (z.amin(0, keepdim=True).detach() - z).exp()
    return [value if m % 2 == 0 else -value for m in range(order + 1)]


class RbfPolynomial(Rbf):
    """Radial basis functions beside powers of each input."""

    name = "rbf-p"

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        powers = [x][: self.polynomials]
        while len(powers) < self.polynomials:
            powers.append(tape.product(powers[-1], x))
        return tape.join(super().__call__(tape, x, parameters), *powers)


EMBEDDINGS = {kind.name: kind for kind in (Embedding, Fourier, Sinusoidal, Rbf, RbfPolynomial)}
