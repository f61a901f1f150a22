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


class BurgersResiduals(ResidualModule):
    spec = "../specs/burgers.pde"
    source = (
        "# Viscous Burgers equation: a sine wave steepens into a thin front\n"
        "space x in [-1, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "const nu = 0.01/pi\n"
        "\n"
        "u_t + u*u_x = nu*u_xx\n"
        "u = -sin(pi*x)  at t = 0\n"
        "u = 0           on boundary\n"
        "\n"
        "reference \"reference/burgers.csv\"\n"
    )
    overrides = ()
    constants = (("nu", "nu"),)

    def __init__(self, *, nu: float = 0.003183098861837907) -> None:
        super().__init__()
        self.nu = nu

    # u_t + u*u_x = nu*u_xx
    def equation(self, at: Inputs) -> Outputs:
        u, u_t, u_x, u_xx = at["u"], at["u_t"], at["u_x"], at["u_xx"]
        return (u_t + u * u_x - self.nu * u_xx,)

    # u = -sin(pi*x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u + torch.sin(math.pi * x),)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)


BurgersResiduals.layout = Layout(
    name="burgers",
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
                        needs=(
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_t", "u", (0, 1)),
                            Need("u_xx", "u", (2, 0)),
                        ),
                        summed=(((0, 1), 1.0), ((2, 0), ("mul", -1.0, "nu"))),
                    ),
                ),
            ),
            source="u_t + u*u_x = nu*u_xx",
            line=7,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = -sin(pi*x) at t = 0",
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on boundary",
            line=9,
        ),
    ),
    reference="reference/burgers.csv",
    files=("reference/burgers.csv",),
)
