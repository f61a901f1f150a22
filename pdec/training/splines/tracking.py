"""Windows that look ahead: their mesh and first guess move on with the fronts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from pdec.geometry.formula import Array
from pdec.layout import Need
from pdec.models.model import Model
from pdec.training.scales import Scales
from pdec.training.splines.fitting import fitted, grid_points
from pdec.training.splines.mesh import Mesh
from pdec.training.splines.refining import widths_for
from pdec.training.splines.start import affordable
from pdec.training.splines.windows import March, Window


@dataclass(frozen=True, eq=False)
class Tracking(March):
    """For one axis of space, along which no wave is faster than `speed`, and no front needs
    cells below `thinnest`. Finer ones have served a jump in the initial values, and stay behind."""

    speed: float
    thinnest: float

    def _following(self, window: Window) -> Mesh:
        plain, knots = super()._following(window), window.mesh.knots[0]
        before, after = (own.domain.axes[self.column].extent for own in (window.mesh, plain))
        wanted = widths_for(window.mesh, window.errors, self.aim, 0.6, 7)[0].clip(min=self.thinnest)
        velocity = self._velocity(window, knots.middles, max(before, after))
        moves = np.outer(velocity, [before, after])
        lows, highs = knots.breaks[:-1] + moves.min(1), knots.breaks[1:] + moves.max(1)
        edges = np.unique(np.concatenate([knots.breaks, self._inside(np.append(lows, highs))]))
        gaps = self._gaps((edges[:-1] + edges[1:]) / 2, (lows + highs) / 2)
        beyond = (np.abs(gaps) - (highs - lows) / 2).clip(min=0.0)
        widths = [(wanted + beyond).min(1), plain.knots[self.column].widths]
        ruler = replace(plain, knots=(replace(knots, breaks=edges), plain.knots[self.column]))
        moved = replace(plain, knots=(ruler.with_widths(widths).knots[0], plain.knots[self.column]))
        return moved if affordable(moved, window.model.layout) else plain

    def _started(self, mesh: Mesh, source: Model, scales: Scales, last: Window | None) -> Model:
        """The last state, carried along."""
        if last is None:
            return super()._started(mesh, source, scales, last)

        def values(index: int, lines: Sequence[Array]) -> Array:
            points = grid_points(mesh, source.pieces[index], lines)
            velocity = self._velocity(last, lines[0], mesh.domain.axes[self.column].extent)
            points[..., 0] = self._inside(points[..., 0] - np.outer(velocity, lines[1] - last.end))
            points[..., 1] = last.end
            found = source.values(torch.from_numpy(points.reshape(-1, 2)))
            return found.T.numpy().reshape(-1, *points.shape[:-1])

        return fitted(source, mesh, scales, values)

    def _velocity(self, window: Window, x: Array, duration: float) -> Array:
        """The v that best meets u_t + v u_x = 0, within the reach of a wave from each x."""
        nodes, knots = window.mesh.lines[0], window.mesh.knots[0]
        slopes, rates = (end_derivatives(window, orders) for orders in ((1, 0), (0, 1)))
        lengths = (knots.widths / window.mesh.counts[0])[knots.cell_of(nodes)]
        reach = np.maximum(self.speed * duration, lengths)
        near = lengths / (1 + (self._gaps(x, nodes) / reach) ** 8)
        velocity = -near @ (slopes * rates).sum(0) / (near @ (slopes**2).sum(0) + 1e-300)
        return np.asarray(velocity.clip(-self.speed, self.speed))

    def _inside(self, x: Array) -> Array:
        axis = self.run.module.layout.domain.axes[0]
        if axis.periodic:
            return axis.low + (x - axis.low) % axis.extent
        return x.clip(axis.low, axis.high)

    def _gaps(self, x: Array, others: Array) -> Array:
        """`[x, others]`, the short way round."""
        axis, gaps = self.run.module.layout.domain.axes[0], x[:, None] - others
        return gaps - axis.periodic * axis.extent * np.round(gaps / axis.extent)


def end_derivatives(window: Window, orders: tuple[int, ...]) -> Array:
    """`[fields, n]` on the lattice at the window's end, over the fields' sizes."""
    model, domain = window.model, window.mesh.domain
    lines = [
        np.array([window.end]) if axis.kind == "time" else line
        for axis, line in zip(domain.axes, window.mesh.lines, strict=True)
    ]
    points = np.stack(np.meshgrid(*lines, indexing="ij"), -1).reshape(-1, len(lines))
    needs = tuple(Need(field.name, field.name, orders) for field in model.layout.fields)
    found = model.derivatives(needs, torch.from_numpy(points[domain.contains(points)]))
    return np.asarray(found.numpy() / np.array(model.sizes)[:, None])
