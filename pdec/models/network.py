"""An embedding, any number of hidden layers, and a linear head."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pdec.geometry import Axis
from pdec.models import functions
from pdec.models.embeddings import EMBEDDINGS, Embedding
from pdec.models.jets import Algebra, algebra_for
from pdec.models.tape import Jet, Parameter, Tape

_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Network:
    """Periodic axes enter as a cosine and a sine, so the outputs are periodic exactly."""

    axes: tuple[Axis, ...]
    embedding: Embedding
    activation: str
    arrays: Mapping[str, Tensor]

    @classmethod
    def create(
        cls,
        axes: tuple[Axis, ...],
        embedding: Embedding,
        layers: Sequence[int],
        activation: str,
        outputs: int,
        rng: np.random.Generator,
    ) -> Network:
        arrays = {name: torch.from_numpy(a) for name, a in embedding.initial(rng).items()}
        width = _width(embedding, arrays)
        for depth, size in enumerate([*layers, outputs]):
            matrix, bias = _random_layer(size, width, rng)
            head = depth == len(layers)
            arrays[f"matrix{depth}"] = matrix * (0.1 if head else 1.0)
            arrays[f"bias{depth}"] = bias * (0.0 if head else 1.0)
            width = size
        return cls(axes, embedding, activation, arrays)

    @cached_property
    def layers(self) -> tuple[int, ...]:
        """The widths of the hidden layers."""
        depth = sum(name.startswith("bias") for name in self.arrays) - 1
        return tuple(len(self.arrays[f"bias{k}"]) for k in range(depth))

    @cached_property
    def _starts(self) -> dict[str, int]:
        trained = sorted(name for name in self.arrays if name not in self.embedding.frozen)
        ends = np.cumsum([self.arrays[name].numel() for name in trained]).tolist()
        return dict(zip(trained, [0, *ends], strict=False))

    @cached_property
    def weights(self) -> Tensor:
        return torch.cat([self.arrays[name].flatten() for name in self._starts])

    def with_weights(self, weights: Tensor) -> Network:
        arrays = {name: array.to(weights.device) for name, array in self.arrays.items()}
        for name, start in self._starts.items():
            arrays[name] = weights[start : start + arrays[name].numel()].view(arrays[name].shape)
        return replace(self, arrays=arrays)

    def widened(self, layers: Sequence[int], rng: np.random.Generator) -> Network:
        """The same function, with new units that nothing listens to yet."""
        arrays = dict(self.arrays)
        for depth, (old, new) in enumerate(zip(self.layers, layers, strict=True)):
            names = f"matrix{depth}", f"bias{depth}"
            added = _random_layer(new - old, arrays[names[0]].shape[1], rng)
            for name, more in zip(names, added, strict=True):
                arrays[name] = torch.cat([arrays[name], more.to(arrays[name])])
            after = f"matrix{depth + 1}"
            arrays[after] = torch.nn.functional.pad(arrays[after], (0, new - old))
        return replace(self, arrays=arrays)

    def fitted(self, points: Tensor, values: Tensor) -> Network:
        """With the head that best gives `values` `[n, outputs]`, by ridge regression."""
        matrix, bias = f"matrix{len(self.layers)}", f"bias{len(self.layers)}"
        unit = torch.eye(self.arrays[matrix].shape[1] + 1, dtype=points.dtype)
        bare = replace(self, arrays={**self.arrays, matrix: unit[:, :-1], bias: unit[:, -1]})
        algebra = algebra_for([(0,) * len(self.axes)])
        features = bare.jets(bare.locate(points, algebra), Tape(algebra))[:, 0]
        gram = features @ features.T + _RIDGE * len(points) * unit
        head = torch.linalg.solve(gram, features @ values).T
        arrays = {matrix: head[:, :-1].contiguous(), bias: head[:, -1].contiguous()}
        return replace(self, arrays={**self.arrays, **arrays})

    def locate(self, points: Tensor, algebra: Algebra) -> Tensor:
        """The inputs' jets at `points` `[n, axes]`: all that does not depend on the weights."""
        middles = points.new_tensor([(axis.low + axis.high) / 2 for axis in self.axes])
        slopes = [2 / axis.extent for axis in self.axes]
        unit = (points.T - middles[:, None]) * points.new_tensor(slopes)[:, None]
        jets = algebra.coordinates(unit, slopes)
        if not any(axis.periodic for axis in self.axes):
            return jets
        tape, inputs = Tape(algebra), []
        for axis, jet in zip(self.axes, jets.split(1), strict=True):
            waves = (functions.cos, functions.sin) if axis.periodic else ()
            inputs += [tape.apply(wave, Jet(math.pi * jet)).data for wave in waves] or [jet]
        return torch.cat(inputs)

    def jets(self, located: Tensor, tape: Tape) -> Tensor:
        """The outputs' jets `[outputs, streams, n]`."""
        named = {name: Parameter(a, self._starts.get(name)) for name, a in self.arrays.items()}
        x = self.embedding(tape, Jet(located), named)
        for depth in range(len(self.layers) + 1):
            if depth:
                x = tape.apply(functions.ACTIVATIONS[self.activation], x)
            x = tape.linear(x, named[f"matrix{depth}"], named[f"bias{depth}"])
        return x.data

    def structure(self) -> dict[str, Any]:
        embedding = {"name": self.embedding.name, **asdict(self.embedding)}
        return {"embedding": embedding, "activation": self.activation}

    @classmethod
    def restore(
        cls, axes: tuple[Axis, ...], structure: Mapping[str, Any], arrays: Mapping[str, Tensor]
    ) -> Network:
        options = dict(structure["embedding"])
        options["frequencies"] = tuple(options["frequencies"])
        embedding = EMBEDDINGS[options.pop("name")](**options)
        return cls(axes, embedding, structure["activation"], arrays)


def weight_count(embedding: Embedding, layers: Sequence[int], outputs: int) -> int:
    """How many weights such a network would train, without making it."""
    initial = embedding.initial(np.random.default_rng(0))
    arrays = {name: torch.from_numpy(array) for name, array in initial.items()}
    own = sum(array.numel() for name, array in arrays.items() if name not in embedding.frozen)
    widths = [_width(embedding, arrays), *layers, outputs]
    return own + sum((before + 1) * after for before, after in pairwise(widths))


def _width(embedding: Embedding, arrays: Mapping[str, Tensor]) -> int:
    origin = Jet(torch.zeros(embedding.inputs, 1, 1, dtype=torch.float64))
    parameters = {name: Parameter(array) for name, array in arrays.items()}
    return len(embedding(Tape(algebra_for([(0,)])), origin, parameters).data)


def _random_layer(size: int, width: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    matrix = rng.normal(size=(size, width)) / math.sqrt(width)
    return torch.from_numpy(matrix), torch.from_numpy(0.2 * rng.normal(size=size))
