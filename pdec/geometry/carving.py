"""A region's interior, slices and faces as patches: exact cells wherever only boxes meet."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pdec.geometry import regions, sweeps
from pdec.geometry.domain import Domain
from pdec.geometry.formula import Array, Mask
from pdec.geometry.meshes import Mesh
from pdec.geometry.patches import Cell, Patch
from pdec.geometry.polygons import Polygon
from pdec.geometry.portions import Portion
from pdec.geometry.regions import Combined, Region
from pdec.geometry.solids import Box, Solid, box
from pdec.geometry.sweeps import Slab, Sweep

Keeps = Callable[[Array], Mask]


def interior(domain: Domain, region: Region, cell: Cell) -> Iterator[Patch]:
    """The part of the cell that is in the region. A slice includes the edge."""
    window, every = _window(domain, cell), regions.solids(region)
    if np.any(window.bounds[0] == window.bounds[1]):
        touches = partial(regions.closure, region, slack=domain.nudge)
        yield from _boxed(domain, cell, touches, every)
        return
    hosts = _hosts(Combined("&", (region, window)), window)
    for index, host in enumerate(hosts):
        earlier = [other for other in hosts[:index] if _overlaps(other, host.bounds, 0.0)]
        own = Combined("-", (Combined("&", (region, host, window)), *earlier))
        keeps = partial(regions.inside, own)
        if (clipped := _clipped(cell, host, 0.0)) is None:
            continue
        if isinstance(host, Box | Mesh):
            yield from _boxed(domain, clipped, keeps, every)
        else:
            cutters = _cutters(domain, host, every, window)
            yield from _filled(Portion(sweeps.body(host), host, clipped, keeps, cutters))


def surface(domain: Domain, region: Region, cell: Cell, more: Sequence[Solid]) -> Iterator[Patch]:
    """The boundary, in any dimension but two, with flat faces split at `more` boxes too."""
    every = regions.solids(region)
    for solid in every:
        for sign in (1.0, -1.0) if len(every) > 1 else (1.0,):
            if isinstance(solid, Box):
                for side, face in _sides(domain, solid, cell, sign):
                    keeps = partial(_faces_out, domain, region, solid, face, sign)
                    yield from _boxed(domain, side, keeps, [*every, *more])
            elif not isinstance(solid, Polygon):
                cutters = _cutters(domain, solid, every, _window(domain, cell))
                for curved in sweeps.faces(solid):
                    keeps = partial(_faces_out, domain, region, solid, curved, sign)
                    yield from _filled(Portion(curved, solid, cell, keeps, cutters, sign))


def narrowed(domain: Domain, portion: Portion, cell: Cell) -> list[Patch]:
    """The part of a face that is in a cell within its own."""
    window = _window(domain, cell)
    if isinstance(portion.sweep, Slab):
        return list(_boxed(domain, cell, portion.keeps, portion.cutters))
    wider = box(window.bounds[0] - domain.nudge, window.bounds[1] + domain.nudge)

    def keeps(points: Array) -> Mask:
        return portion.keeps(points) & wider.inside(points)

    return _filled(replace(portion, cell=cell, keeps=keeps, cutters=(*portion.cutters, window)))


def _hosts(region: Region, window: Box) -> list[Solid]:
    """Solids that cover the region, as small as can be found."""
    if not isinstance(region, Combined):
        return [region] if _overlaps(region, window.bounds, 0.0) else []
    covers = [_hosts(part, window) for part in region.parts]
    if region.operator == "+":
        return list(dict.fromkeys(solid for cover in covers for solid in cover))
    return covers[0] if region.operator == "-" else min(covers, key=lambda c: sum(map(_volume, c)))


def _volume(solid: Solid) -> float:
    if isinstance(solid, Box):
        return float(np.subtract(solid.high, solid.low).prod())
    return solid.shell.volume if isinstance(solid, Mesh) else sweeps.body(solid).measure


def _boxed(domain: Domain, whole: Cell, keeps: Keeps, solids: Sequence[Solid]) -> Iterator[Patch]:
    pending = [(whole, solids)]
    while pending:
        cell, solids = pending.pop()
        window = _window(domain, cell)
        solids = [solid for solid in solids if _overlaps(solid, window.bounds, domain.nudge)]
        curved = tuple(solid for solid in solids if not isinstance(solid, Box))
        low, high = window.bounds
        if halves := _halves(cell, solids, domain.nudge):
            pending += [(half, solids) for half in reversed(halves)]
        elif curved and (high > low).any():
            sign = None if cell.normal is None else 1.0
            slabs = [Slab(low, high, int(a), cell.normal) for a in np.flatnonzero(high > low)[:3]]
            portions = [Portion(slab, window, cell, keeps, curved, sign) for slab in slabs]
            # Fibres should run across a thin part, so that each keeps about as much.
            yield from _filled(min(portions, key=lambda p: p.pilot.std() if p.share else np.inf))
        elif keeps((low + high)[None] / 2)[0]:
            yield cell


def _halves(cell: Cell, solids: Sequence[Solid], slack: float) -> list[Cell]:
    for solid in solids:
        for ends in (solid.low, solid.high) if isinstance(solid, Box) else ():
            for column, end in enumerate(ends):
                low, high = cell.low[column], cell.high[column]
                if low + slack < end < high - slack:
                    return [cell.between(column, low, end), cell.between(column, end, high)]
    return []


def _sides(domain: Domain, solid: Box, cell: Cell, sign: float) -> Iterator[tuple[Cell, Sweep]]:
    for column, direction in enumerate(np.eye(len(solid.low))):
        for end, normal in zip(solid.bounds, (-direction, direction), strict=True):
            low, high = (np.where(direction, end, bound) for bound in solid.bounds)
            if side := _clipped(cell, box(low, high), domain.nudge):
                yield replace(side, normal=sign * normal + 0.0), Slab(low, high, column, normal)


def _faces_out(
    domain: Domain, region: Region, solid: Solid, face: Sweep, sign: float, points: Array
) -> Mask:
    steps = domain.nudge * sweeps.normals(face, points)
    return np.asarray(regions.facing(region, solid, points, steps) == sign)


def _filled(portion: Portion) -> list[Patch]:
    return [portion] if portion.share > 1e-9 else []


def _window(domain: Domain, cell: Cell) -> Box:
    return box(cell.low[: len(domain.space)], cell.high[: len(domain.space)])


def _cutters(
    domain: Domain, solid: Solid, every: Sequence[Solid], window: Box
) -> tuple[Solid, ...]:
    others = [s for s in every if s != solid and _overlaps(s, solid.bounds, -domain.nudge)]
    return tuple(others if window.inside(np.array(solid.bounds)).all() else [*others, window])


def _overlaps(solid: Solid, bounds: tuple[Array, Array], slack: float) -> bool:
    """By more than the slack; along a flat axis, touching is enough."""
    (low, high), (least, most) = bounds, solid.bounds
    margins = np.where(high > low, slack, -abs(slack))
    return bool(((least <= high - margins) & (most >= low + margins)).all())


def _clipped(cell: Cell, solid: Solid, slack: float) -> Cell | None:
    """The cell within the solid's bounds, unless they only touch."""
    (least, most), low, high = solid.bounds, cell.low.copy(), cell.high.copy()
    space = slice(len(least))
    if not _overlaps(box(low[space], high[space]), solid.bounds, slack):
        return None
    low[space], high[space] = low[space].clip(least, most), high[space].clip(least, most)
    return replace(cell, low=low, high=high) if (high > low)[space][most > least].all() else None
