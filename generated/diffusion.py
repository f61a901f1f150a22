# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class DiffusionResiduals(ResidualModule):
    spec = "../specs/diffusion.pde"
    source = (
        "# Diffusion with a decaying source\n"
        "space x in [-1, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "\n"
        "u_t - u_xx + exp(-t)*(1 - pi^2)*sin(pi*x) = 0\n"
        "u = sin(pi*x)  at t = 0\n"
        "u = 0          on boundary\n"
        "\n"
        "exact u = exp(-t)*sin(pi*x)\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t - u_xx + exp(-t)*(1 - pi^2)*sin(pi*x) = 0
    def equation(self, at: Inputs) -> Outputs:
        t, u_t, u_xx, x = at["t"], at["u_t"], at["u_xx"], at["x"]
        return (u_t + (1 - math.pi**2) * torch.exp(-t) * torch.sin(math.pi * x) - u_xx,)

    # u = sin(pi*x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u - torch.sin(math.pi * x),)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # exact u = exp(-t)*sin(pi*x)
    def exact_u(self, at: Inputs) -> Outputs:
        t, x = at["t"], at["x"]
        return (torch.exp(-t) * torch.sin(math.pi * x),)


DiffusionResiduals.layout = Layout(
    name="diffusion",
    domain=Domain((Axis("x", "space", -1.0, 1.0), Axis("t", "time", 0.0, 1.0))),
    fields=(Field("u", ("x", "t")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("u_t", "u", (0, 1)), Need("u_xx", "u", (2, 0))),
                        summed=(((0, 1), 1.0), ((2, 0), -1.0)),
                    ),
                ),
            ),
            source="u_t - u_xx + exp(-t)*(1 - pi^2)*sin(pi*x) = 0",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = sin(pi*x) at t = 0",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on boundary",
            line=8,
        ),
    ),
    exact=(("u", "exact_u"),),
)
