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


class AllenCahnResiduals(ResidualModule):
    spec = "../specs/allen_cahn.pde"
    source = (
        "# Allen-Cahn equation: two phases separate behind thin interfaces\n"
        "space x in [-1, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "\n"
        "u_t = 0.0001*u_xx + 5*u - 5*u^3\n"
        "u = x^2*cos(pi*x)  at t = 0\n"
        "periodic x\n"
        "\n"
        "reference \"reference/allen_cahn.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t = 0.0001*u_xx + 5*u - 5*u^3
    def equation(self, at: Inputs) -> Outputs:
        u, u_t, u_xx = at["u"], at["u_t"], at["u_xx"]
        return (u_t + 5 * u**3 - 5 * u - 0.0001 * u_xx,)

    # u = x^2*cos(pi*x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u - x**2 * torch.cos(math.pi * x),)

    # periodic x
    def periodic_x(self, at: Inputs) -> Outputs:
        u, u_1, u_x, u_x_1 = at["u"], at["u@1"], at["u_x"], at["u_x@1"]
        return (u - u_1, u_x - u_x_1)


AllenCahnResiduals.layout = Layout(
    name="allen_cahn",
    domain=Domain((Axis("x", "space", -1.0, 1.0, periodic=True), Axis("t", "time", 0.0, 1.0))),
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
                        needs=(
                            Need("u", "u", (0, 0)),
                            Need("u_t", "u", (0, 1)),
                            Need("u_xx", "u", (2, 0)),
                        ),
                    ),
                ),
            ),
            source="u_t = 0.0001*u_xx + 5*u - 5*u^3",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = x^2*cos(pi*x) at t = 0",
            line=7,
        ),
        Term(
            label="periodic_x",
            kind="periodic",
            place=Place(fixed=(("x", -1.0),)),
            form=Form(
                method="periodic_x",
                probes=(
                    Probe((Need("u", "u", (0, 0)), Need("u_x", "u", (1, 0)))),
                    Probe(
                        needs=(Need("u@1", "u", (0, 0)), Need("u_x@1", "u", (1, 0))),
                        moves=(("x", 1.0),),
                    ),
                ),
                size=2,
            ),
            source="periodic x",
        ),
    ),
    reference="reference/allen_cahn.csv",
    files=("reference/allen_cahn.csv",),
)
