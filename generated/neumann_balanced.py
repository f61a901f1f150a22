# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Integral, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class NeumannBalancedResiduals(ResidualModule):
    spec = "../specs/neumann_balanced.pde"
    source = (
        "# Pure Neumann Poisson problem whose source balances; the answer has zero mean\n"
        "space x in [0, 1], y in [0, 1]\n"
        "field u\n"
        "\n"
        "-lap(u) = 2*pi^2*cos(pi*x)*cos(pi*y)\n"
        "dn(u) = 0  on boundary\n"
        "\n"
        "reference \"reference/neumann_balanced.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # -lap(u) = 2*pi^2*cos(pi*x)*cos(pi*y)
    def equation(self, at: Inputs) -> Outputs:
        u_xx, u_yy, x, y = at["u_xx"], at["u_yy"], at["x"], at["y"]
        return (-u_xx - u_yy - 2 * math.pi**2 * torch.cos(math.pi * x) * torch.cos(math.pi * y),)

    # dn(u) = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        normal_x, normal_y, u_x, u_y = at["normal.x"], at["normal.y"], at["u_x"], at["u_y"]
        return (u_x * normal_x + u_y * normal_y,)

    # an integrand of u
    def mean_u_integrand(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # u
    def mean_u(self, at: Inputs) -> Outputs:
        integral_1 = at["integral.1"]
        return (integral_1,)


NeumannBalancedResiduals.layout = Layout(
    name="neumann_balanced",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0))),
    fields=(Field("u", ("x", "y")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("u_xx", "u", (2, 0)), Need("u_yy", "u", (0, 2))),
                        summed=(((0, 2), -1.0), ((2, 0), -1.0)),
                    ),
                ),
            ),
            source="-lap(u) = 2*pi^2*cos(pi*x)*cos(pi*y)",
            line=5,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form(
                method="boundary",
                probes=(Probe((Need("u_x", "u", (1, 0)), Need("u_y", "u", (0, 1)))),),
            ),
            source="dn(u) = 0 on boundary",
            line=6,
        ),
        Term(
            label="mean_u",
            kind="gauge",
            place=Place(),
            form=Form(
                method="mean_u",
                integrals=(
                    Integral(
                        name="integral.1",
                        integrand=Form(
                            method="mean_u_integrand",
                            probes=(Probe((Need("u", "u", (0, 0)),)),),
                        ),
                        place=Place(),
                    ),
                ),
            ),
            source="u",
            line=3,
        ),
    ),
    reference="reference/neumann_balanced.csv",
    files=("reference/neumann_balanced.csv",),
    notes=("u is fixed only up to a constant, so it is given zero mean",),
)
