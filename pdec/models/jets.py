"""Taylor jets: values and their derivatives, carried together as `[..., streams, points]`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

import torch
from torch import Tensor

Orders = tuple[int, ...]


class Algebra:
    """Arithmetic on the jets of one downward-closed set of derivatives, lowest orders first."""

    def __init__(self, streams: tuple[Orders, ...]) -> None:
        self.streams = streams
        self.index = {orders: k for k, orders in enumerate(streams)}
        self.order = sum(streams[-1])
        self._first = [sum(sum(s) < m for s in streams) for m in range(self.order + 1)]
        # Leibniz's rule, less the terms that hold a plain value: (ab)[k] += count * a[i] * b[j].
        self._cross = [
            (k, self.index[part], self.index[_minus(whole, part)], _binomial(whole, part))
            for k, whole in enumerate(streams)
            for part in _below(whole)
            if any(part) and part != whole
        ]

    def coordinates(self, points: Tensor, slopes: Sequence[float]) -> Tensor:
        """Jets `[axes, streams, n]` of `points` `[axes, n]`, each linear in its own axis."""
        seeds = [
            [slope * (sum(s) == s[axis] == 1) for s in self.streams[1:]]
            for axis, slope in enumerate(slopes)
        ]
        if not self.order:
            return points[:, None]
        rest = points.new_tensor(seeds)[..., None].expand(-1, -1, points.shape[-1])
        return torch.cat([points[:, None], rest], dim=1)

    def product(self, a: Tensor, b: Tensor) -> Tensor:
        jet = a[..., :1, :] * b
        if self.order:
            jet[..., 1:, :].addcmul_(a[..., 1:, :], b[..., :1, :])
        for k, i, j, count in self._cross:
            jet.select(-2, k).addcmul_(a.select(-2, i), b.select(-2, j), value=count)
        return jet

    def adjoint(self, factor: Tensor, seeds: Tensor) -> Tensor:
        """The transpose of multiplication by `factor`, applied to `seeds`."""
        pulled = factor[..., :1, :] * seeds
        out, a, g = pulled.unbind(-2), factor.unbind(-2), seeds.unbind(-2)
        for k in range(1, len(self.streams)):
            out[0].addcmul_(a[k], g[k])
        for k, i, j, count in self._cross:
            out[j].addcmul_(a[i], g[k], value=count)
        return pulled

    def powers(self, jet: Tensor) -> list[Tensor]:
        """`(jet - value)^m / m!` for m from 1, each without the streams below order m."""
        powers = [jet[..., 1:, :]] if self.order else []
        for m in range(2, self.order + 1):
            start, before = self._first[m], self._first[m - 1]
            streams: dict[int, Tensor] = {}
            for k, i, j, count in self._cross:
                if j >= before:
                    a, b = jet.select(-2, i), powers[-1].select(-2, j - before)
                    if k in streams:
                        streams[k].addcmul_(a, b, value=count / m)
                    else:
                        streams[k] = a * b if count == m else (a * b).mul_(count / m)
            parts = [streams[k] for k in range(start, len(self.streams))]
            powers.append(torch.stack(parts, dim=-2) if parts[1:] else parts[0].unsqueeze(-2))
        return powers

    def compose(self, derivatives: Sequence[Tensor], powers: Sequence[Tensor]) -> Tensor:
        """Faà di Bruno's rule: the jet of f(z), from f, f', … at z's value and z's `powers`."""
        value = derivatives[0]
        if not self.order:
            return value
        jet = value.new_empty((*value.shape[:-2], len(self.streams), value.shape[-1]))
        jet[..., :1, :] = value
        torch.mul(derivatives[1], powers[0], out=jet[..., 1:, :])
        for m in range(2, self.order + 1):
            jet[..., self._first[m] :, :].addcmul_(derivatives[m], powers[m - 1])
        return jet


def algebra_for(needed: Iterable[Orders]) -> Algebra:
    return _closure(frozenset(needed))


@cache
def _closure(needed: frozenset[Orders]) -> Algebra:
    streams = {part for whole in needed for part in _below(whole)}
    return Algebra(tuple(sorted(streams, key=lambda orders: (sum(orders), orders))))


def _below(orders: Orders) -> Iterator[Orders]:
    return product(*(range(order + 1) for order in orders))


def _minus(whole: Orders, part: Orders) -> Orders:
    return tuple(a - b for a, b in zip(whole, part, strict=True))


def _binomial(whole: Orders, part: Orders) -> int:
    return math.prod(map(math.comb, whole, part))
