"""The sparse Jacobian against finite differences, and its factor against dense solves."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pdec.compiler import compile_spec
from pdec.runtime.loading import load_text
from pdec.training.balance import derive_scales, survey
from pdec.training.goals import goals_of
from pdec.training.scales import Scales
from pdec.training.splines import banded, sparse
from pdec.training.splines.rows import Rows
from pdec.training.splines.sparse import SparseLinearisation
from pdec.training.splines.start import first_mesh, first_model
from pdec.training.system import System
from pdec.training.workers import Workers, hired

SPECS = {
    "periodic system": """
        space x in [1, 4]
        time t in [0, 2]
        periodic x
        field u, v
        u_t + v*u_x = u_xx
        v_t + u*v = v_xx + sin(u_x)
        u = sin(2*pi*x/3)  at t = 0
        v = 1              at t = 0
    """,
    "moved probes": """
        space x in [0, 3]
        field u
        u'''' = u^3 + x
        u(0) = u(3)^2 + 1
        u'(0) = 2*u'(3)*u(0.01)
        u'' = 0  on boundary
    """,
    "unknowns and a field of one axis": """
        space x in [0, 1]
        time t in [0, 1]
        field u, q(x)
        unknown a = 2, b in [0.1, 10]
        u_t = a^2*u_xx + q*u + q_x
        u = b*x  at t = 0
        u = b*x  on boundary
        data "seen.csv"
    """,
    "materials": """
        space x in [0, 2], y in [0, 1]
        field T
        let k = 5 if x < 0.7 else 1 + T^2
        div(k*grad(T)) = T
        T = y  on boundary
    """,
    "integrals": """
        space x in [0, 2]
        field u
        unknown a = 2
        u'' = a*u*integral(u^2) + integral(exp(s - x)*u(s)^2, s = 0..x)
        u = 1  on boundary
        integral(u^3 in x < 1) = 1
    """,
}


@pytest.fixture(scope="module", params=SPECS)
def linearised(request, tmp_path_factory):
    """A system with uneven row weights, and its linearisation at rough weights."""
    folder, rng = tmp_path_factory.mktemp("spec"), np.random.default_rng(0)
    (folder / "seen.csv").write_text("x,t,u\n0.2,0.3,1\n0.7,0.9,2\n0.5,0.5,0\n")
    module = load_text(compile_spec(folder / "a.pde", text=SPECS[request.param]).code, folder)
    layout, blocks = module.layout, []
    for goal in goals_of(module):
        block = goal.block(layout.domain, goal.sample(layout.domain, 30), None)
        weights = rng.uniform(0.5, 2, (goal.form.size, block.placed.count))
        blocks.append(replace(block, weights=torch.from_numpy(weights)))
    offsets = {field.name: 0.3 - k for k, field in enumerate(layout.fields)}
    sizes = {field.name: 1.7 + k for k, field in enumerate(layout.fields)}
    scales = Scales(module, offsets, sizes, {unknown.name: 2.0 for unknown in layout.unknowns})
    model = first_model(first_mesh(scales, blocks), scales, blocks)
    weights = model.weights + 0.2 * torch.from_numpy(rng.normal(size=len(model.weights)))
    with hired(1) as workers:
        system = System(module, model, blocks, workers)
        yield system, SparseLinearisation(system, weights)


def test_the_jacobian_agrees_with_finite_differences(linearised):
    system, linear = linearised
    weights, rng, h = linear.model.weights, np.random.default_rng(1), 1e-5
    np.testing.assert_allclose(linear.residual, system.residual(weights), rtol=1e-12)
    # One direction for each piece and one for the unknowns, so that no part hides behind another.
    for columns in filter(len, np.split(np.arange(len(weights)), linear.model.starts[1:])):
        step = torch.zeros_like(weights)
        step[columns] = torch.from_numpy(rng.normal(size=len(columns)))
        slope = (system.residual(weights + h * step) - system.residual(weights - h * step)) / h / 2
        np.testing.assert_allclose(linear.jvp(step.numpy()), slope, rtol=1e-5, atol=1e-6)


def test_products_and_the_factor_act_as_the_dense_jacobian(linearised):
    _, linear = linearised
    full = np.stack([linear.jvp(unit) for unit in np.eye(len(linear.diagonal))], axis=1)
    np.testing.assert_allclose(linear.diagonal, (full**2).sum(0), rtol=1e-8, atol=1e-12)
    rng = np.random.default_rng(2)
    rows, step = rng.normal(size=len(full)), rng.normal(size=full.shape[1])
    np.testing.assert_allclose(linear.vjp(rows), rows @ full, rtol=1e-9, atol=1e-9)
    step *= full.any(axis=0)
    load = full.T @ (full @ step) + 0.1 * linear.metric() * step
    np.testing.assert_allclose(linear.factor(0.1)(load), step, atol=1e-8)


def factored(parts, ordering, tiles, shift):
    band = banded.Band(ordering, parts, len(shift))
    band.add_rows(parts, tiles, Workers())
    return band.factor(shift)


GRIDS = {
    "periodic system": """
        space x in [0, 1]
        time t in [0, 1]
        periodic x
        field u, v
        (u_t + v*u_x, v_t) = (u_xx + v_x, v_xx + u*v)
        (u, v) = (1, 2)  at t = 0
    """,
    "three axes with a hole": """
        space x, y, z in box([0, 1], [0, 1], [0, 1]) - box([0, 0.5], [0, 0.5], [0, 1])
        field u
        lap(u) + u*u_xy = 1
        u = 0  on boundary
    """,
    "materials": """
        space x in [0, 1], y in [0, 1]
        field u
        div((3 if y > 0.5 else 1)*grad(u)) = u^2
        u = 1  on boundary
    """,
}


@pytest.mark.parametrize("name", GRIDS)
def test_rows_on_a_grid_act_as_stored_rows(name, tmp_path, monkeypatch):
    module = load_text(compile_spec(tmp_path / "a.pde", text=GRIDS[name]).code, tmp_path)
    blocks, rng = survey(module, goals_of(module)), np.random.default_rng(0)
    scales = derive_scales(module, blocks)
    mesh = first_mesh(scales, blocks)
    mesh = mesh.with_widths(
        [knots.widths / (2 if len(mesh.knots) == 2 else 1) for knots in mesh.knots]
    )
    model = first_model(mesh, scales, blocks)
    weights = model.weights + 0.2 * torch.from_numpy(rng.normal(size=len(model.weights)))
    rows = Rows(mesh, scales, [block.goal for block in blocks]).on_lattice()
    system, both = System(module, model, rows, Workers()), []
    for least in (0, np.inf):
        monkeypatch.setattr(sparse, "_LEAST_FOR_GRID", least)
        both.append(SparseLinearisation(system, weights))
    gridded, stored = both
    assert gridded.grids and not stored.grids
    step, values = rng.normal(size=len(weights)), rng.normal(size=system.rows)
    np.testing.assert_allclose(gridded.jvp(step), stored.jvp(step), atol=1e-9)
    np.testing.assert_allclose(gridded.vjp(values), stored.vjp(values), atol=1e-9)
    np.testing.assert_allclose(gridded.diagonal, stored.diagonal, atol=1e-9)
    load = stored.vjp(values)
    np.testing.assert_allclose(gridded.factor(0.1)(load), stored.factor(0.1)(load), atol=1e-7)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 40), st.integers(1, 9), st.integers(0, 4), st.integers(1, 9), st.integers(0))
def test_a_band_with_a_border_solves_as_a_dense_matrix(inner, width, border, tile, seed):
    rng = np.random.default_rng(seed)
    count = inner + border + 2
    listed, _ = np.split(rng.permutation(count), [inner + border])
    ordering, dense = banded.Ordering(listed[:inner], listed[inner:]), np.zeros((60, count))
    for row in dense:
        start = rng.integers(inner)
        read = np.r_[ordering.inner[start : start + width], ordering.border]
        row[read] = rng.normal(size=len(read)) * (rng.random(len(read)) < 0.7)
    shift, load = rng.uniform(0.1, 1, count), rng.normal(size=count)
    parts = [csr_array(part) for part in np.split(dense, [25])]
    solve = factored(parts, ordering, np.arange(count) // tile, shift)
    expected, gram = np.zeros(count), dense.T @ dense + np.diag(shift)
    expected[listed] = np.linalg.solve(gram[np.ix_(listed, listed)], load[listed])
    np.testing.assert_allclose(solve(load), expected, atol=1e-10)


@pytest.mark.parametrize("column", [0, 2], ids=["band", "border"])
@pytest.mark.parametrize("shift", [-5.0, np.nan])
def test_a_matrix_that_is_not_positive_definite_has_no_factor(column, shift):
    ordering, shifts = banded.Ordering(np.arange(2), np.array([2])), np.zeros(3)
    shifts[column] = shift
    parts = [csr_array(np.eye(3))]
    assert factored(parts, ordering, np.zeros(3, int), shifts) is None
