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


class PeriodicAdvectionResiduals(ResidualModule):
    spec = "../specs/periodic_advection.pde"
    source = (
        "# Pure advection with periodic ends\n"
        "space x in [0, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "\n"
        "u_t + u_x = 0\n"
        "u(x, 0) = sin(2*pi*x)\n"
        "u(0, t) = u(1, t)\n"
        "\n"
        "reference \"reference/periodic_advection.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t + u_x = 0
    def equation(self, at: Inputs) -> Outputs:
        u_t, u_x = at["u_t"], at["u_x"]
        return (u_t + u_x,)

    # u(x, 0) = sin(2*pi*x)
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u - torch.sin(2 * math.pi * x),)

    # u(0, t) = u(1, t)
    def boundary(self, at: Inputs) -> Outputs:
        u, u_1 = at["u"], at["u@1"]
        return (u - u_1,)

    # u_t + u_x = 0, with viscosity
    def equation_viscous(self, at: Inputs) -> Outputs:
        u_t, u_x, u_xx, viscosity_x = at["u_t"], at["u_x"], at["u_xx"], at["viscosity.x"]
        return (u_t + u_x - u_xx * viscosity_x,)


PeriodicAdvectionResiduals.layout = Layout(
    name="periodic_advection",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("t", "time", 0.0, 1.0))),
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
                        needs=(Need("u_x", "u", (1, 0)), Need("u_t", "u", (0, 1))),
                        summed=(((0, 1), 1.0), ((1, 0), 1.0)),
                    ),
                ),
            ),
            source="u_t + u_x = 0",
            line=6,
            viscous=Form(
                method="equation_viscous",
                probes=(
                    Probe(
                        needs=(
                            Need("u_x", "u", (1, 0)),
                            Need("u_t", "u", (0, 1)),
                            Need("u_xx", "u", (2, 0)),
                        ),
                    ),
                ),
            ),
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u(x, 0) = sin(2*pi*x)",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 0.0),)),
            form=Form(
                method="boundary",
                probes=(
                    Probe((Need("u", "u", (0, 0)),)),
                    Probe((Need("u@1", "u", (0, 0)),), moves=(("x", 1.0),)),
                ),
            ),
            source="u(0, t) = u(1, t)",
            line=8,
        ),
    ),
    reference="reference/periodic_advection.csv",
    files=("reference/periodic_advection.csv",),
)
