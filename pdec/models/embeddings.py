"""Embeddings: the features that a network makes of its inputs, which lie in [-1, 1]."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.models import functions
from pdec.models.kernels import KERNELS, WENDLAND, Kernel
from pdec.models.tape import Jet, Parameter, Tape

Parameters = Mapping[str, Parameter]


@dataclass(frozen=True)
class Embedding:
    """Passes its inputs on. `frequencies` are those expected along each input, in radians.

    With `paper`, it is as in the RBF-PINN paper, and works on inputs moved to [0, 1].
    `options` are the settings that it reads.
    """

    name: ClassVar[str] = "none"
    frozen: ClassVar[tuple[str, ...]] = ()
    options: ClassVar[tuple[str, ...]] = ()

    frequencies: tuple[float, ...]
    features: int = 16
    kernel: str = "gaussian"
    polynomials: int = 1
    paper: bool = False

    @property
    def inputs(self) -> int:
        return len(self.frequencies)

    @property
    def smoothness(self) -> float:
        """The highest order of derivative that the features have."""
        return math.inf

    @property
    def _low(self) -> float:
        return 0.0 if self.paper else -1.0

    @property
    def _rates(self) -> Array:
        return np.array(self.frequencies) * 2 / (1 - self._low)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {}

    def __call__(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        if self.paper:
            half = x.data.new_full((self.inputs,), 0.5)
            x = tape.linear(x, Parameter(half.diag()), Parameter(half))
        return self._embed(tape, x, parameters)

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        return x


class Fourier(Embedding):
    """Sines and cosines of fixed random frequencies."""

    name = "fourier"
    frozen = ("frequencies",)
    options: ClassVar[tuple[str, ...]] = ("features",)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        pairs = max(self.features // 2, 1)
        return {"frequencies": rng.normal(size=(pairs, self.inputs)) * self._rates}

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        phase = tape.linear(x, parameters["frequencies"])
        return tape.join(tape.apply(functions.cos, phase), tape.apply(functions.sin, phase))


class Basic(Fourier):
    """One pair of each input. Its period is twice the box, so that the two ends differ.

    The paper's period is the box.
    """

    name = "basic"
    options: ClassVar[tuple[str, ...]] = ()

    @property
    def _lowest(self) -> float:
        return 2 * math.pi if self.paper else math.pi / 2

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {"frequencies": self._lowest * np.eye(self.inputs)}


class Positional(Basic):
    """Pairs of each input, rising geometrically from the basic one past the expected frequency."""

    name = "positional"
    options = ("features",)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        count = max(self.features // (2 * self.inputs), 1)
        top = np.maximum(2 * self._rates / self._lowest, max(count / 4, 2))
        multiples = top ** (np.arange(count)[:, None] / count)
        rows = self._lowest * (multiples.round() if self.paper else multiples)
        return {"frequencies": np.concatenate([np.diag(row) for row in rows])}


class Sinusoidal(Embedding):
    """Sines with trainable frequencies and phases."""

    name = "sinusoidal"
    options = ("features",)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {
            "frequencies": rng.normal(size=(self.features, self.inputs)) * self._rates,
            "phases": rng.uniform(-math.pi, math.pi, self.features),
        }

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        phase = tape.linear(x, parameters["frequencies"], parameters["phases"])
        return tape.apply(functions.sin, phase)


class Triangle(Embedding):
    """Evenly spaced hats along each input."""

    name = "triangle"
    frozen = ("slopes", "shifts")
    options = ("features",)

    @property
    def smoothness(self) -> float:
        return 1

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        count = max(self.features // self.inputs, 2)
        # The outer knots lie past the box, so that slopes on its sides are those inside it.
        margin = 0.1 / count
        knots, spacing = np.linspace(self._low - margin, 1 + margin, count, retstep=True)
        return {
            "slopes": np.repeat(np.eye(self.inputs), count, axis=0) / spacing,
            "shifts": np.tile(-knots / spacing, self.inputs),
        }

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        return tape.apply(functions.hat, tape.linear(x, parameters["slopes"], parameters["shifts"]))


class Gaussian(Embedding):
    """The Kronecker product of evenly spaced Gaussians along each input.

    With too few features for two along each input, it keeps a random part of that product.
    """

    name = "gaussian"
    frozen = ("centres", "sharpness")
    options = ("features",)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        counts = _split(self.features, self._rates)
        if math.prod(counts) <= self.features:
            cells = np.array(list(product(*map(range, counts))))
        else:
            cells = _strata(self.features, self.inputs, rng) % 2
        spacing = (1 - self._low) / (np.array(counts) - 1)
        # A fine grid is accurate up to the sides of the box only if its Gaussians overlap more.
        widths = spacing * np.clip(np.array(counts) / 6, 1.0, 2.0)
        sharpness = np.tile(-np.log(math.sqrt(2) * widths), (len(cells), 1))
        return {"centres": self._low + cells * spacing, "sharpness": sharpness}

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        squares = tape.distances(x, parameters["centres"], parameters["sharpness"])
        return tape.apply(functions.decay, squares)


class Rbf(Embedding):
    """Radial basis functions that sum to one, with trainable centres and widths."""

    name = "rbf"
    options: ClassVar[tuple[str, ...]] = ("features", "kernel")
    # The distance that the kernel takes as one, in widths of a Gaussian.
    reach: ClassVar[float] = 1.0

    @property
    def radial(self) -> Kernel:
        return KERNELS[self.kernel]

    @property
    def smoothness(self) -> float:
        return self.radial.smoothness

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        if self.paper:
            centres = rng.normal(size=(self.features, self.inputs))
            sharpness = 1 / rng.uniform(0.5, 1.5, (self.features, 1))
        else:
            centres = 2 * (_strata(self.features, self.inputs, rng) + 0.5) / self.features - 1
            sharpness = np.tile(self._sharpness(), (self.features, 1))
        return {"centres": centres, "sharpness": np.log(sharpness / self.reach)}

    def _sharpness(self) -> Array:
        """Along each input: enough for its frequency, or for the spacing of the centres."""
        wanted = centres_along(self.frequencies)
        spare = self.features / wanted.prod()
        spaced = 0.4 * wanted * spare ** (1 / self.inputs) / math.sqrt(self.inputs / 2)
        if spare < 1:
            wanted = wanted ** (math.log(self.features) / math.log(wanted.prod()))
            spaced = 0.4 * wanted / math.sqrt(self.inputs / 2)
        return np.maximum(0.6 * (wanted - 1), spaced)

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        squares = tape.distances(x, parameters["centres"], parameters["sharpness"])
        bumps = tape.apply(self.radial.function, squares)
        inverse = tape.apply(functions.power(-1, self.radial.floor), tape.total(bumps))
        return tape.product(bumps, inverse)


class RbfCompact(Rbf):
    """Wendland's kernel, which has a Gaussian's curvature and ends at 3.3 of its widths."""

    name = "rbf-compact"
    options = ("features",)
    reach = math.sqrt(11)

    @property
    def radial(self) -> Kernel:
        return WENDLAND


class RbfPolynomial(Rbf):
    """Radial basis functions beside powers of each input; in the paper, 1 and each power's sum."""

    name = "rbf-p"
    options = ("features", "kernel", "polynomials")

    def _embed(self, tape: Tape, x: Jet, parameters: Parameters) -> Jet:
        powers = [x][: self.polynomials]
        while len(powers) < self.polynomials:
            powers.append(tape.product(powers[-1], x))
        if self.paper:
            one = torch.zeros_like(x.data[:1])
            one[:, 0] = 1
            powers = [Jet(one), *map(tape.total, powers)]
        return tape.join(super()._embed(tape, x, parameters), *powers)


def centres_along(frequencies: tuple[float, ...]) -> Array:
    """About four centres for each wave along an input. Layers follow half a wave unaided."""
    return np.maximum(1.25 * (np.array(frequencies) - math.pi / 2), 1.0)


def _strata(count: int, inputs: int, rng: np.random.Generator) -> Array:
    """A Latin hypercube's cells `[count, inputs]`."""
    return np.stack([rng.permutation(count) for _ in range(inputs)], axis=1)


def _split(features: int, rates: Array) -> list[int]:
    """Counts from two up, in proportion to `rates`, whose product is within `features`."""
    counts = [2] * len(rates)
    while room := [k for k, n in enumerate(counts) if math.prod(counts) // n * (n + 1) <= features]:
        counts[min(room, key=lambda k: counts[k] / rates[k])] += 1
    return counts


EMBEDDINGS = {
    kind.name: kind
    for kind in (
        Embedding, Basic, Positional, Fourier, Sinusoidal, Triangle, Gaussian,
        Rbf, RbfPolynomial, RbfCompact,
    )
}  # fmt: skip
