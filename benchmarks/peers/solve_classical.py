"""The floor: the method of lines or finite elements, at rising resolutions, each timed alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
import skfem
from problems import CENTRES, RADIUS, Array, Problem, clearance
from scipy.integrate import solve_ivp
from scipy.interpolate import make_interp_spline
from scipy.spatial import Delaunay, KDTree
from skfem.models.poisson import laplace
from trail import Trail, main

Predictor = Callable[[Array], Array]


def lines(problem: Problem, cells: int) -> Predictor:
    """Fourth-order differences and LSODA. The ends are zero, so `u` continues as odd past them."""
    x, h = np.linspace(problem.low[0], problem.high[0], cells + 1, retstep=True)
    at = np.column_stack([x[1:-1], np.zeros(cells - 1)])

    def rate(t: float, u: Array) -> Array:
        at[:, 1] = t
        wide = np.concatenate([[-u[0], 0], u, [0, -u[-1]]])
        found = problem.diffusivity * np.correlate(wide, [-1, 16, -30, 16, -1]) / (12 * h**2)
        if problem.convective:
            found -= np.correlate(wide**2 / 2, [1, -8, 0, 8, -1]) / (12 * h)
        return found + problem.source(at, np)

    span, start = (problem.low[1], problem.high[1]), problem.given(at, np)
    options = {"lband": 2, "uband": 2, "rtol": 1e-6, "atol": 1e-8}
    history = solve_ivp(rate, span, start, "LSODA", dense_output=True, **options).sol

    def predict(points: Array) -> Array:
        profiles = make_interp_spline(x, np.pad(history(points[:, 1]), [(1, 1), (0, 0)]), k=5)
        return profiles(points[:, 0]).diagonal().copy()

    return predict


def triangulate(problem: Problem, cells: int) -> skfem.MeshTri:
    """A grid, with rings of nodes at half its spacing on each hole."""
    x, h = np.linspace(problem.low[0], problem.high[0], cells + 1, retstep=True)
    grid = np.stack(np.meshgrid(x, x), axis=-1).reshape(-1, 2)
    angles = np.linspace(0, 2 * np.pi, int(4 * np.pi * RADIUS / h), endpoint=False)
    rims = CENTRES[:, None] + RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    nodes = np.vstack([grid[clearance(grid) > h / 3], *rims])
    triangles = Delaunay(nodes).simplices
    outside = (clearance(nodes)[triangles] > h / 4).any(axis=1)
    return skfem.MeshTri(nodes.T.copy(), triangles[outside].T.copy())


def elements(problem: Problem, cells: int) -> Predictor:
    """Quadratic triangles, curved to fit the holes, and a sparse direct solve."""
    straight = triangulate(problem, cells)
    mesh = skfem.MeshTri2.from_mesh(straight)
    border = mesh.dofs.get_facet_dofs(mesh.boundary_facets()).flatten()
    rim = border[clearance(mesh.doflocs[:, border].T) < RADIUS / 2]
    centres = CENTRES[KDTree(CENTRES).query(mesh.doflocs[:, rim].T)[1]].T
    spokes = mesh.doflocs[:, rim] - centres
    mesh.doflocs[:, rim] = centres + RADIUS * spokes / np.linalg.norm(spokes, axis=0)
    basis = skfem.Basis(mesh, skfem.ElementTriP2())
    given = problem.given(basis.doflocs.T, np)
    u = skfem.solve(*skfem.condense(laplace.assemble(basis), x=given, D=basis.get_dofs()))

    def predict(points: Array) -> Array:
        owners = straight.element_finder()(*points.T)
        local = basis.mapping.invF(points.T[:, :, None], tind=owners)
        shapes = [basis.elem.lbasis(local, k)[0][:, 0] for k in range(basis.Nbfun)]
        return np.sum(u[basis.element_dofs[:, owners]] * shapes, axis=0)

    return predict


def in_chunks(predict: Predictor, points: Array) -> Array:
    """So that scoring does not set the peak memory."""
    return np.concatenate([predict(chunk) for chunk in np.array_split(points, 64)])


def solve(problem: Problem, trail: Trail) -> None:
    if problem.space > 2:
        trail.facts["absent"] = f"no grid fits {problem.space} dimensions"
        return
    method = lines if problem.transient else elements
    for level in count():
        cells = 2 * round(6 * 2 ** (level / 2))
        trail.facts["settings"] = {"cells": cells}
        trail.restart()
        if trail.mark(partial(in_chunks, method(problem, cells))):
            return


if __name__ == "__main__":
    main(solve)
