"""ScimBa on JAX: energy natural gradient, with its adaptive regularisation."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from problems import Array, Problem
from scimba_jax.domains.meshless_domains.domains_1d import Segment1D
from scimba_jax.nonlinear_approximation.approximation_spaces.approximation_spaces import (
    ApproximationSpace,
)
from scimba_jax.nonlinear_approximation.networks.mlp import MLP
from scimba_jax.nonlinear_approximation.numerical_solvers.projectors import Projector
from scimba_jax.physical_models.abstract_physical_model import AbstractPhysicalModel
from scimba_jax.physical_models.elliptic_pde.laplacians import LaplacianDirichletND
from scimba_jax.physical_models.temporal_pde.heat_equations import HeatND
from scimba_jax.physical_models.temporal_pde.viscous_burgers import ViscousBurgers1D
from scimba_jax.utils.scimba_pytree import strip_weak_types
from trail import Trail, main


@dataclass(frozen=True)
class Settings:
    layers: tuple[int, ...]
    interior: int
    border: int
    border_weight: float
    ridge: tuple[float, float, float]  # At first, its factor after a good step, and its least.
    reach: float = 1.0
    resample: bool = False


SETTINGS = {
    "burgers": Settings((12,) * 4, 5000, 300, 30.0, (1e-2, 0.85, 1e-6), resample=True),
    "diffusion": Settings((12, 12), 512, 128, 10.0, (1e-4, 0.5, 1e-12)),
    "poisson": Settings((16,) * 3, 2000, 500, 1e6, (10.0, 0.85, 1e-5), resample=True),
    "poisson_nd": Settings((40,), 600, 1200, 10.0, (1e-3, 0.6, 1e-12), 0.25, resample=True),
}


def equations(problem: Problem) -> AbstractPhysicalModel:
    """The domain only names the terms: `draw` gives the points, which spares compiling samplers."""
    bounds = list(zip(problem.low, problem.high, strict=True))
    box = Segment1D(bounds[0], is_main_domain=True)
    if not problem.transient:
        return LaplacianDirichletND(
            box,
            f_rhs=lambda x: problem.source(x, jnp)[None],
            f_bc_rhs=lambda x, normal: problem.given(x, jnp)[None],
        )

    def start(x: Array) -> Array:
        return problem.given(jnp.append(x, 0.0), jnp)[None]

    def source(t: Array, x: Array) -> Array:
        return problem.source(jnp.concatenate([x, t]), jnp)[None]

    if problem.convective:
        return ViscousBurgers1D(box, bounds[-1], f_ic_rhs=start, sigma=problem.diffusivity)
    return HeatND(box, bounds[-1], f_rhs=source, f_ic_rhs=start)


def arguments(problem: Problem, points: Array) -> tuple[Array, ...]:
    return (points[:, 1:], points[:, :1]) if problem.transient else (points,)


def draw(problem: Problem, own: Settings, rng: np.random.Generator) -> dict[str, tuple]:
    count = own.border // 2 if problem.transient else own.border
    sides = arguments(problem, problem.sides(count, rng))
    normals = np.zeros_like(sides[-1])  # Dirichlet conditions do not read them.
    points = {
        "interior": arguments(problem, problem.interior(own.interior, rng)),
        "boundary": (*sides, normals),
    }
    if problem.transient:
        points["ic interior"] = (problem.start(count, rng)[:, :1],)
    return points


def build(problem: Problem, own: Settings) -> Projector:
    middle, factor = problem.scaling(own.reach)
    network = MLP(problem.axes, 1, own.layers, key=jax.random.key(0, impl="unsafe_rbg"))
    space = ApproximationSpace(
        {"x": problem.space},
        [(network, "scalar", None)],
        model_type="t_x" if problem.transient else "x",
        pre_processing=lambda *parts: ((jnp.concatenate(parts[::-1], -1) - middle) * factor,),
    )
    model, (ridge, decay, least) = equations(problem), own.ridge
    weights = {label: [own.border_weight] for label in model.physical_residuals}
    return Projector(
        model,
        space,
        None,
        optimizer="ENG",
        weights=weights | {"interior": [1.0]},
        matrix_regularization=ridge,
        adaptive_matrix_regularization=True,
        adaptive_matrix_regularization_decrease=decay,
        adaptive_matrix_regularization_min=least,
        linesearch="armijo",
    )


def solve(problem: Problem, trail: Trail) -> None:
    own, rng = SETTINGS[problem.name], np.random.default_rng(0)
    trail.facts["settings"] = asdict(own)
    projector, points = build(problem, own), draw(problem, own, rng)
    # Weak types would change after one step, and have it compiled twice.
    space, optimizer = strip_weak_types((projector.space, projector.optimizer))
    step = jax.jit(lambda optimizer, space, points: optimizer.update(space, points))

    def predict(space: ApproximationSpace, at: Array) -> Array:
        return projector.evaluator.evaluate_variables(space, *arguments(problem, at))

    while not trail.over:
        _, space, optimizer = step(optimizer, space, points)
        if own.resample:
            points = draw(problem, own, rng)
        trail.mark(partial(predict, jax.block_until_ready(space)))


if __name__ == "__main__":
    main(solve)
