"""VTK's XML formats: an unstructured grid (.vtu), and a series of them in time (.pvd)."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from pdec.errors import InputError
from pdec.geometry import Domain
from pdec.results.exports.cells import Cells, cells_of
from pdec.results.exports.columns import Columns
from pdec.results.exports.grid import Grid

MOST_FRAMES = 10_000

# VTK's numbers for a line, a quadrilateral and a hexahedron, by their corners.
_CELL_TYPES = {2: 3, 4: 9, 8: 12}
_TYPES = {"f": ("Float64", "<f8"), "i": ("Int64", "<i8"), "u": ("UInt8", "u1")}


def write_vtu(columns: Columns, grid: Grid, path: Path) -> None:
    domain = columns.solution.layout.domain
    cells = cells_of(domain, grid, _spanned(domain, grid))
    if domain.time and len(grid[domain.time.name]) > 1:
        raise InputError("a .vtu file holds one time; for several, write a .pvd")
    _write_frame(columns, cells, path)


def write_pvd(columns: Columns, grid: Grid, path: Path) -> None:
    """The frames go in a folder beside `path`."""
    domain = columns.solution.layout.domain
    spanned = _spanned(domain, grid)
    times = grid[domain.time.name].tolist() if domain.time else [0.0]
    if len(times) > MOST_FRAMES:
        raise InputError(f"{len(times):,} times are past the limit of {MOST_FRAMES:,} frames")
    cells = cells_of(domain, grid, spanned)
    root = Element("VTKFile", type="Collection", version="0.1")
    collection = SubElement(root, "Collection")
    (path.parent / f"{path.stem}_frames").mkdir()
    for number, time in enumerate(times):
        if domain.time:
            cells.points[:, domain.index(domain.time.name)] = time
        file = f"{path.stem}_frames/{number:04}.vtu"
        _write_frame(columns, cells, path.parent / file)
        SubElement(collection, "DataSet", timestep=repr(time), part="0", file=file)
    _save(root, path)


def _spanned(domain: Domain, grid: Grid) -> list[str]:
    spanned = [axis.name for axis in domain.space if len(grid[axis.name]) > 1]
    if not spanned:
        raise InputError("VTK files need an axis of space to span; write a .csv or .npz")
    loose = [a.name for a in domain.axes if a.kind == "param" and len(grid[a.name]) > 1]
    if loose := spanned[3:] + loose:
        example = ",".join(f"{name}={grid[name][-1]:g}" for name in loose)
        raise InputError(
            f"VTK files span up to three axes of space; fix the others, as in --at {example}"
        )
    return spanned


def _write_frame(columns: Columns, cells: Cells, path: Path) -> None:
    domain, (count, size) = columns.solution.layout.domain, cells.corners.shape
    root = Element("VTKFile", type="UnstructuredGrid", version="1.0", byte_order="LittleEndian")
    root.set("header_type", "UInt64")
    body = SubElement(root, "UnstructuredGrid")
    piece = SubElement(
        body, "Piece", NumberOfPoints=str(len(cells.points)), NumberOfCells=str(count)
    )
    places = cells.points[:, : len(domain.space)]
    if len(domain.space) > 3:
        places = places[:, np.ptp(places, axis=0) > 0]
    _add(SubElement(piece, "Points"), "Points", _padded(places))
    topology = SubElement(piece, "Cells")
    _add(topology, "connectivity", cells.corners.ravel())
    _add(topology, "offsets", size * np.arange(1, count + 1))
    _add(topology, "types", np.full(count, _CELL_TYPES[size], np.uint8))
    data = SubElement(piece, "PointData")
    for title, array in columns.arrays(cells.points).items():
        for name, part in _real_parts(title, array):
            _add(data, name, _padded(part))
    _save(root, path)


def _real_parts(title: str, array: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    if np.iscomplexobj(array):
        yield from ((f"{title}.re", array.real), (f"{title}.im", array.imag))
    else:
        yield title, array


def _padded(array: np.ndarray) -> np.ndarray:
    """VTK's vectors have 3 components and its tensors 3 by 3, whatever the dimension."""
    if max(array.shape[1:], default=0) > 3:
        return array
    return np.pad(array, [(0, 0), *((0, 3 - size) for size in array.shape[1:])])


def _add(parent: Element, name: str, array: np.ndarray) -> None:
    kind, stored = _TYPES[array.dtype.kind]
    element = SubElement(parent, "DataArray", type=kind, Name=name, format="binary")
    if array.ndim > 1:
        element.set("NumberOfComponents", str(array[0].size))
    content = array.astype(stored).tobytes()
    element.text = b64encode(len(content).to_bytes(8, "little") + content).decode()


def _save(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
