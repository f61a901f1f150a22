from functools import cache

import numpy as np
import pytest
import torch

from pdec.compiler import compile_spec
from pdec.models.embeddings import EMBEDDINGS
from pdec.models.functions import ACTIVATIONS
from pdec.runtime.loading import load_text
from pdec.settings import KERNELS, Settings
from pdec.training.balance import survey
from pdec.training.design import first_model
from pdec.training.goals import goals_of
from pdec.training.scales import Scales

SPECS = {
    "plate": """
        space x in [-1, 2], y in [0.5, 2]
        field w
        w_xxxx + 2*w_xxyy + w_yyyy + w*w_xxy = sin(x*y)
        w = x      on boundary
        dn(w) = y  on boundary
    """,
    "ring": """
        space x in [1, 4]
        time t in [0, 2]
        periodic x
        field u, v
        u_t + v*u_x = u_xx
        v_t + u*v = v_xx + sin(u_x)
        u = sin(2*pi*x/3)  at t = 0
        v = 1              at t = 0
    """,
    "hypercube": """
        space x[1..4] in [0, 2]
        time t in [0, 1]
        field u, v
        u_tt + u*u_x2 = (2 + v^2)*lap(u)
        v_t = lap(v) + sin(lap(u))
        u = x1   on boundary
        v = 1    on boundary
        u = x1   at t = 0
        u_t = 0  at t = 0
        v = 1    at t = 0
    """,
    "tied": """
        space x in [0, 3]
        field u
        u'' = u^3 + x
        u(0) = u(3)^2 + 1
        u'(0) = 2*u'(3)
    """,
}
NETWORKS = [
    *({"embedding": name} for name in EMBEDDINGS),
    *({"embedding": "sinusoidal", "activation": name} for name in ACTIVATIONS),
    *({"embedding": "rbf", "kernel": name} for name in KERNELS if name != "gaussian"),
    {"embedding": "rbf-p", "preset": "paper", "polynomials": 3},
    {"embedding": "rbf-p", "polynomials": 0},
    {"embedding": "rbf-p", "polynomials": 3},
    {"embedding": "rbf-p", "layers": ()},
    {"embedding": "none", "layers": ()},
]


@cache
def _module(name):
    return load_text(compile_spec(f"{name}.pde", text=SPECS[name]).code)


def _build(spec, **options):
    module, rng = _module(spec) if isinstance(spec, str) else spec, np.random.default_rng(0)
    names = [field.name for field in module.layout.fields]
    offsets = {name: 0.3 - k for k, name in enumerate(names)}
    sizes = {name: 1.7 + k for k, name in enumerate(names)}
    rates = {axis.name: 2.0 for axis in module.layout.domain.axes}
    settings = Settings(**{"features": 6, "layers": (4, 3), **options})
    scales = Scales(module, offsets, sizes, {}, rates)
    model = first_model(scales, survey(module, goals_of(module)), settings, rng)
    # Fresh weights hold zeros and equal values, behind which a wrong term could hide.
    noise = torch.from_numpy(rng.normal(size=len(model.weights)))
    return module, model.with_weights(model.weights + 0.2 * noise)


def _points_in(model, count=7):
    lows, highs = zip(*((a.low, a.high) for a in model.layout.domain.axes), strict=True)
    return torch.from_numpy(np.random.default_rng(1).uniform(lows, highs, (count, len(lows))))


def _agree(found, expected):
    size = float(expected.detach().abs().max())
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-10 * max(size, 1.0))


@pytest.fixture(scope="session")
def build():
    """From a module or a name in `SPECS`: the module, and a small untrained model of it."""
    return _build


@pytest.fixture(params=["plate", "ring", "tied"])
def spec(request):
    return request.param


@pytest.fixture(params=NETWORKS, ids=lambda options: "-".join(map(str, options.values())))
def network(request):
    """The settings of each kind of network."""
    return request.param


@pytest.fixture(scope="session")
def points_in():
    return _points_in


@pytest.fixture(scope="session")
def agree():
    """Asserts agreement to 1e-10 of the largest expected entry, or of one if that is smaller."""
    return _agree
