"""STL files, binary or ASCII, as closed surfaces whose normals point outward."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from pdec.errors import InputError
from pdec.geometry.cube import kronecker
from pdec.geometry.formula import Array
from pdec.geometry.polygons import Indices
from pdec.geometry.shell import Shell
from pdec.tables.text import read_bytes

MOST_TRIANGLES = 200_000
MOST_BYTES = 64 * 2**20
_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_VERTEX = re.compile(rb"[\r\n][ \t]*vertex[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)", re.IGNORECASE)
# Coordinates closer than this share of the part's size differ only by a CAD tool's rounding.
_WELD = 2e-7
_PROBES = 4096


def read_stl(path: Path) -> Shell:
    corners = _corners(read_bytes(path, MOST_BYTES), path)
    if not (np.abs(corners) < np.finfo(np.float32).max).all():
        raise InputError(f"{path} has a coordinate that is not a finite number")
    shell = _welded(corners)
    _check_closed(shell, path)
    if not np.ptp(shell.vertices, axis=0).all() or not shell.areas.any():
        raise InputError(f"{path} is flat, so it encloses nothing")
    shell = _turned_outward(shell)
    _check_one_sided(shell, path)
    return shell


def _corners(content: bytes, path: Path) -> Array:
    """A binary file's header may begin with `solid` too, but only its count fits its length."""
    count = int.from_bytes(content[_HEADER - 4 : _HEADER], "little")
    if count and len(content) >= _HEADER + count * _FACET.itemsize:
        _check_count(count, path)
        return np.frombuffer(content, _FACET, count, _HEADER)["corners"]
    found = _VERTEX.findall(content)
    _check_count(len(found) // 3, path)
    if not found or len(found) % 3:
        raise InputError(f"{path} is not an STL file, or is cut short; export it again as STL")
    try:
        return np.array(found).astype(float).reshape(-1, 3, 3)
    except ValueError:
        reason = "a vertex that is not three numbers with decimal points"
        raise InputError(f"{path} has {reason}; export it as binary STL") from None


def _check_count(count: int, path: Path) -> None:
    if count > MOST_TRIANGLES:
        limit = f"and the limit is {MOST_TRIANGLES:,}"
        raise InputError(f"{path} has {count:,} triangles, {limit}; export it more coarsely")


def _welded(corners: Array) -> Shell:
    """With each vertex once, and with neighbours close in order, so that samples are even."""
    points = corners.reshape(-1, 3)
    slack = _WELD * float(np.ptp(points.astype(float), axis=0).max())
    levels, ranks = zip(*(_levels(values, slack) for values in points.T), strict=True)
    keys = np.ravel_multi_index(ranks, [len(own) for own in levels])
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    vertices = np.column_stack([own[rank[firsts]] for own, rank in zip(levels, ranks, strict=True)])
    faces = np.sort(numbers.reshape(-1, 3), axis=1)
    proper = np.diff(faces, axis=1).all(axis=1)
    faces = faces[proper] if proper.any() else faces
    return Shell(vertices, faces[np.lexsort((*faces.T, _z_order(vertices[faces].mean(axis=1))))])


def _levels(values: Array, slack: float) -> tuple[Array, Indices]:
    """The distinct values, each the commonest of its close neighbours, and every value's rank."""
    distinct, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    groups = np.cumsum(np.diff(distinct.astype(float), prepend=-np.inf) > slack) - 1
    order = np.lexsort((-counts, groups))
    chosen = distinct[order[np.diff(groups, prepend=-1) > 0]]
    # By way of its shortest decimal, a single-precision 0.1 becomes the 0.1 that a spec writes.
    exact = chosen.astype(str).astype(float) if chosen.dtype == np.float32 else chosen
    return np.where(np.abs(exact) <= slack / 2, 0.0, exact), groups[ranks]


def _z_order(points: Array) -> Indices:
    cells = (1023 * (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)).astype(int)
    return np.sum([(cells >> bit & 1) @ [1, 2, 4] << 3 * bit for bit in range(10)], axis=0)


def _check_closed(shell: Shell, path: Path) -> None:
    count, (a, b, c) = len(shell.vertices), shell.faces.T
    edges, uses = np.unique([a * count + b, b * count + c, a * count + c], return_counts=True)
    if len(open_ := edges[uses % 2 == 1]):
        start, end = (_written(shell.vertices[vertex]) for vertex in divmod(open_[0], count))
        raise InputError(
            f"{path} is not a closed surface: {len(open_):,} edges lack a triangle on one side, "
            f"such as that from {start} to {end}; repair it, or export it as a solid"
        )


def _turned_outward(shell: Shell) -> Shell:
    """The file's normals and winding are not trusted."""
    inward = shell.inside(shell.corners.mean(axis=1) + shell.rounding * shell.normals)
    return Shell(shell.vertices, np.where(inward[:, None], shell.faces[:, ::-1], shell.faces))


def _check_one_sided(shell: Shell, path: Path) -> None:
    """Where bodies overlap or share a face, some triangle has the inside on its outer side."""
    unit, totals = kronecker(_PROBES, 3), np.cumsum(shell.areas)
    chosen = np.searchsorted(totals, unit[:, 0] * totals[-1])
    shares = np.diff(np.sort(unit[:, 1:]), prepend=0.0, append=1.0)
    points = np.einsum("ij,ijk->ik", shares, shell.corners[chosen])
    steps = shell.rounding * shell.normals[chosen]
    wrong = points[shell.inside(points + steps) | ~shell.inside(points - steps)]
    if len(wrong := np.vstack([wrong, _between_opposed(shell)])):
        raise InputError(
            f"the surface in {path} crosses or lies on itself near {_written(wrong[0])}; "
            "unite its bodies in the CAD tool, or export each by itself and join them with '+'"
        )


def _between_opposed(shell: Shell) -> Array:
    """A vertex of each edge that its triangles do not run along in opposite directions."""
    count = len(shell.vertices)
    # A triangle without area has no outer side to go by.
    unsure = shell.faces[shell.areas <= shell.rounding * shell.size]
    starts, ends = shell.faces.ravel(), np.roll(shell.faces, 1, axis=1).ravel()
    keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
    edges, numbers = np.unique(keys, return_inverse=True)
    opposed = edges[np.bincount(numbers, np.sign(ends - starts)) != 0] // count
    return shell.vertices[np.setdiff1d(opposed, unsure)]


def _written(point: Array) -> str:
    return f"({', '.join(f'{value:g}' for value in point)})"
