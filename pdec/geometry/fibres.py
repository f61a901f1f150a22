"""The stretches of straight fibres that a shape keeps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pdec.geometry.formula import Array, Mask
from pdec.geometry.polygons import Indices

Crossings = tuple[Indices, Array, Indices]

# The pattern of a fibre that is kept whole. One that is dropped whole has 0.
FULL = 3
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Shape:
    """`crossings` gives the segment, the `t` and a label of the edge for `origin + t*span`.

    `landmarks` are points at which an edge has a corner or a tangent along an axis.
    """

    keeps: Callable[[Array], Mask]
    crossings: Callable[[Array, Array], Crossings]
    landmarks: Array


def divided(count: int, owners: Indices, marks: Array) -> tuple[Indices, Array, Array, Indices]:
    """[0, 1] for each of `count` owners, cut at their marks; last, each start's rank in `marks`."""
    owners, marks = np.append(owners, np.arange(count)), np.append(marks, np.zeros(count))
    order = np.lexsort((marks, owners))
    owners, starts = owners[order], marks[order]
    return owners, starts, np.where(np.diff(owners, append=-1), 1.0, np.roll(starts, -1)), order


def chords(shape: Shape, low: Array, high: Array) -> tuple[Indices, Array, Array, Indices]:
    """The kept stretches of fibres, and each fibre's pattern: a hash of its edges in order."""
    rows, marks, labels = shape.crossings(low, high - low)
    inner = (marks > _ROUNDING) & (marks < 1 - _ROUNDING)
    owners, starts, ends, order = divided(len(low), rows[inner], marks[inner])
    labels = np.append(labels[inner] + 1, np.zeros(len(low), int))[order]
    long = ends - starts > _ROUNDING
    probes = low[owners] + (0.618 * starts + 0.382 * ends)[:, None] * (high - low)[owners]
    kept = shape.keeps(probes) & long
    firsts = np.flatnonzero(labels == 0)
    # Edges that coincide get one rank, in whichever order rounding has put them.
    ranks: np.ndarray = np.cumsum(long) - long
    ranks -= ranks[firsts][owners]
    codes = mixed(labels * 1021 + ranks) + FULL * kept * (1 + ranks) ** 3
    return owners[kept], starts[kept], ends[kept], np.add.reduceat(codes, firsts)


def mixed(values: Indices) -> Indices:
    """A hash that keeps 0."""
    values = values * 0x2545F4914F6CDD1D
    return (values ^ (values >> 29)) * 0x5851F42D4C957F2D
