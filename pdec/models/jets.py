"""Taylor jets: values and their derivatives, carried together as `[..., streams, points]`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import torch
from torch import Tensor

from pdec.models.buffers import empty

Orders = tuple[int, ...]
Sum = tuple[tuple[Orders, float], ...]


class Algebra:
    """Arithmetic on the jets of one downward-closed set of derivatives, lowest orders first.

    The stream of the last derivative in `summed` carries the sum of them all, with those weights.
    """

    def __init__(self, streams: tuple[Orders, ...], summed: Sum = ()) -> None:
        self.streams = streams
        self.index = {orders: k for k, orders in enumerate(streams)}
        self.order = sum(streams[-1])
        self._first = [sum(sum(s) < m for s in streams) for m in range(self.order + 2)]
        self._held = [summed if summed and s == summed[-1][0] else ((s, 1.0),) for s in streams]
        # Leibniz's rule, less the terms that hold a plain value: (ab)[k] += count * a[i] * b[j].
        self._cross = [
            (k, self.index[part], self.index[_minus(whole, part)], weight * _binomial(whole, part))
            for k, held in enumerate(self._held)
            for whole, weight in held
            for part in _below(whole)
            if any(part) and part != whole
        ]
        self._readers = [[(k, k, 1.0) for k in range(1, len(streams))], *([] for _ in streams[1:])]
        for k, i, j, count in self._cross:
            self._readers[j].append((k, i, count))

    def coordinates(self, points: Tensor, slopes: Sequence[float]) -> Tensor:
        """Jets `[axes, streams, n]` of `points` `[axes, n]`, each linear in its own axis."""
        seeds = [
            [slope * sum(w for s, w in held if sum(s) == s[axis] == 1) for held in self._held[1:]]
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
        # NumPy's, because torch's would import SymPy.
        shape = np.broadcast_shapes(factor.shape, seeds.shape)
        return self.adjoint_(factor, empty(shape, seeds).copy_(seeds))

    def adjoint_(self, factor: Tensor, seeds: Tensor) -> Tensor:
        """In place, which works because each stream reads only those of higher order."""
        a, g = factor.unbind(-2), seeds.unbind(-2)
        for own, terms in zip(g, self._readers, strict=True):
            own.mul_(a[0])
            for k, i, count in terms:
                own.addcmul_(a[i], g[k], value=count)
        return seeds

    def tanh(self, z: Tensor, sloped: bool) -> tuple[Tensor, Tensor]:
        """The jets of y = tanh(z), and of its slope s = 1 - y^2.

        They give each other order by order, since dy = s dz, in half the passes of `compose`.
        Unless `sloped`, the highest order of s is left unset.
        """
        y, s = empty(z.shape, z), empty(z.shape, z)
        zs, ys, ss = z.unbind(-2), y.unbind(-2), s.unbind(-2)
        zero, one = z.new_zeros(()), z.new_ones(())
        value = torch.mul(z[..., :1, :], 2, out=y[..., :1, :]).sigmoid_()
        torch.add(-one, value, alpha=2, out=value)
        slope = torch.addcmul(one, value, value, value=-1, out=s[..., :1, :])
        for m in range(1, self.order + 1):
            level = slice(self._first[m], self._first[m + 1])
            terms = [term for term in self._cross if level.start <= term[0] < level.stop]
            torch.mul(slope, z[..., level, :], out=y[..., level, :])
            for k, i, j, count in terms:
                left, right = sum(self.streams[i]), sum(self.streams[j])
                ys[k].addcmul_(zs[i], ss[j], value=count * left / (left + right))
            if sloped or m < self.order:
                torch.addcmul(zero, value, y[..., level, :], value=-2, out=s[..., level, :])
                for k, i, j, count in terms:
                    if i <= j:
                        ss[k].addcmul_(ys[i], ys[j], value=-count * (1 + (i < j)))
        return y, s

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
        jet = empty((*value.shape[:-2], len(self.streams), value.shape[-1]), value)
        jet[..., :1, :] = value
        torch.mul(derivatives[1], powers[0], out=jet[..., 1:, :])
        for m in range(2, self.order + 1):
            jet[..., self._first[m] :, :].addcmul_(derivatives[m], powers[m - 1])
        return jet


def algebra_for(needed: Iterable[Orders], summed: Mapping[Orders, float] | None = None) -> Algebra:
    """No derivative in `summed` may lie below a needed one. The highest gets a weight of one."""
    needed, weights = frozenset(needed), summed or {}
    members = sorted(weights, key=_rank)
    if not (members and needed.issuperset(members) and (last := weights[members[-1]])):
        return _closure(needed, ())
    ratios = {orders: weights[orders] / last for orders in members}
    return _closure(needed, tuple(ratios.items()) if math.isfinite(sum(ratios.values())) else ())


@lru_cache(maxsize=256)
def _closure(needed: frozenset[Orders], summed: Sum) -> Algebra:
    streams = {part for whole in needed for part in _below(whole)}
    streams.difference_update(orders for orders, _ in summed[:-1])
    return Algebra(tuple(sorted(streams, key=_rank)), summed)


def _rank(orders: Orders) -> tuple[int, Orders]:
    return sum(orders), orders


def _below(orders: Orders) -> Iterator[Orders]:
    return product(*(range(order + 1) for order in orders))


def _minus(whole: Orders, part: Orders) -> Orders:
    return tuple(a - b for a, b in zip(whole, part, strict=True))


def _binomial(whole: Orders, part: Orders) -> int:
    return math.prod(map(math.comb, whole, part))
