"""jinns: natural gradient with a fixed ridge and a backtracking line search."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import partial
from itertools import pairwise

import equinox as eqx
import jax
import jax.numpy as jnp
import jinns
import numpy as np
import optax
from jax.experimental import io_callback
from jinns.data._AbstractDataGenerator import AbstractDataGenerator
from jinns.data._Batchs import PDEStatioBatch
from jinns.loss import equation_on_all_facets_equal
from jinns.optimizers import vanilla_ngd
from jinns.validation import AbstractValidationModule
from problems import Array, Problem
from trail import Trail, main

jax.config.update("jax_enable_x64", True)
ENDLESS = 10**5


@dataclass(frozen=True)
class Settings:
    layers: tuple[int, ...]
    interior: int
    border: int
    border_weight: float
    ridge: float
    reach: float = 1.0
    batches: int = 1


SETTINGS = {
    "burgers": Settings((12,) * 4, 4000, 300, 10.0, 1e-5, batches=128),
    "diffusion": Settings((12, 12), 512, 128, 10.0, 1e-7),
    "poisson": Settings((16,) * 3, 2000, 500, 1e6, 1e-3, batches=64),
    "poisson_nd": Settings((40,), 800, 1200, 10.0, 1e-7, reach=0.5, batches=8),
}


class Points(AbstractDataGenerator):
    """Batches taken in turn. jinns's own generators have no holes, and no faces past 2-D."""

    interior: Array
    border: Array
    turn: Array
    rar_parameters: None = None

    def get_batch(self) -> tuple[Points, PDEStatioBatch]:
        turn = (self.turn + 1) % len(self.interior)
        batch = PDEStatioBatch(
            domain_batch=self.interior[turn], border_batch=self.border[turn][..., None]
        )
        return Points(self.interior, self.border, turn), batch


class Equation(jinns.loss.PDEStatio):
    """Time is one more axis, and the initial condition is part of the border."""

    problem: Problem = eqx.field(static=True, kw_only=True)

    def equation(self, at: Array, u: Array, params: Array) -> Array:
        def value(point: Array) -> Array:
            return u(point, params)[0]

        def along(direction: Array, point: Array) -> Array:
            return jax.jvp(value, (point,), (direction,))[1]

        def bend(direction: Array) -> Array:
            return jax.jvp(partial(along, direction), (at,), (direction,))[1]

        axes = jnp.eye(self.problem.axes)
        lap = jax.vmap(bend)(axes[: self.problem.space]).sum()
        return self.problem.residual(at, value(at), lambda i: along(axes[i], at), lap, jnp)[None]


class Given(jinns.loss.BoundaryConditionAbstract):
    problem: Problem = eqx.field(static=True)

    @equation_on_all_facets_equal
    def equation_u(self, at: Array, u: Array, params: Array) -> Array:
        return u(at, params)

    @equation_on_all_facets_equal
    def equation_f(self, at: Array, params: Array, gridify: bool = False) -> Array:
        return self.problem.given(at, jnp)[None]


class Scoring(AbstractValidationModule):
    """Scores from inside jinns's compiled loop, in NumPy, so that nothing else is compiled."""

    trail: Trail = eqx.field(static=True, kw_only=True)
    inputs: Array = eqx.field(static=True, kw_only=True)
    call_every: int = eqx.field(static=True, kw_only=True, default=1)

    def __call__(self, params: Array) -> tuple[Scoring, Array, Array, bool]:
        flag = jax.ShapeDtypeStruct((), bool)
        over = io_callback(self._mark, flag, jax.tree.leaves(params.nn_params))
        return self, over, jnp.zeros(()), False

    def _mark(self, leaves: list[Array]) -> np.bool_:
        def predict(points: Array) -> Array:
            found = self.inputs(points)
            for index in range(0, len(leaves), 2):
                weight, bias = map(np.asarray, leaves[index : index + 2])
                found = np.einsum("ni,oi->no", np.tanh(found) if index else found, weight) + bias
            return found

        return np.bool_(self.trail.mark(predict))


def solve(problem: Problem, trail: Trail) -> None:
    own, rng = SETTINGS[problem.name], np.random.default_rng(0)
    trail.facts["settings"] = asdict(own)
    middle, factor = problem.scaling(own.reach)
    layers = []
    for sizes in pairwise((problem.axes, *own.layers, 1)):
        layers += [(eqx.nn.Linear, *sizes), (jnp.tanh,)]
    u, weights = jinns.nn.PINN_MLP.create(
        key=jax.random.key(0, impl="unsafe_rbg"),
        eqx_list=tuple(layers[:-1]),
        eq_type="PDEStatio",
        input_transform=lambda at, _: (at - middle) * factor,
    )
    params = jinns.parameters.Params(nn_params=weights, eq_params={})
    loss = jinns.loss.LossPDEStatio(
        u=u,
        dynamic_loss=Equation(problem=problem),
        boundary_condition=Given(problem),
        loss_weights=jinns.loss.LossWeightsPDEStatio(dyn_loss=1.0, boundary_loss=own.border_weight),
        params=params,
    )
    interior = np.stack([problem.interior(own.interior, rng) for _ in range(own.batches)])
    border = np.stack([problem.border(own.border, rng) for _ in range(own.batches)])
    search = optax.scale_by_backtracking_linesearch(15, decrease_factor=0.5, increase_factor=2.0)
    jinns.solve(
        n_iter=ENDLESS,
        init_params=params,
        data=Points(jnp.asarray(interior), jnp.asarray(border), jnp.asarray(0)),
        loss=loss,
        optimizer=vanilla_ngd(gram_reg=own.ridge, linesearch=search),
        validation=Scoring(trail=trail, inputs=lambda points: (points - middle) * factor),
        verbose=False,
    )


if __name__ == "__main__":
    main(solve)
