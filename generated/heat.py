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


class HeatResiduals(ResidualModule):
    spec = "../specs/heat.pde"
    source = (
        "# Heat in a plate that conducts 250,000 times better along y than along x\n"
        "space x in [0, 1], y in [0, 1]\n"
        "time t in [0, 5]\n"
        "field u\n"
        "\n"
        "u_t = u_xx/(500*pi)^2 + u_yy/pi^2\n"
        "u = sin(20*pi*x)*sin(pi*y)  at t = 0\n"
        "u = 0                       on boundary\n"
        "\n"
        "exact u = sin(20*pi*x)*sin(pi*y)*exp(-(1 + 1/625)*t)\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t = u_xx/(500*pi)^2 + u_yy/pi^2
    def equation(self, at: Inputs) -> Outputs:
        u_t, u_xx, u_yy = at["u_t"], at["u_xx"], at["u_yy"]
        _1 = 1 / math.pi**2
        return (u_t - _1 * u_yy - _1 / 250000 * u_xx,)

    # u = sin(20*pi*x)*sin(pi*y) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x, y = at["u"], at["x"], at["y"]
        return (u - torch.sin(math.pi * y) * torch.sin(20 * math.pi * x),)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # exact u = sin(20*pi*x)*sin(pi*y)*exp(-(1 + 1/625)*t)
    def exact_u(self, at: Inputs) -> Outputs:
        t, x, y = at["t"], at["x"], at["y"]
        return (torch.exp(-1.0016 * t) * torch.sin(math.pi * y) * torch.sin(20 * math.pi * x),)


HeatResiduals.layout = Layout(
    name="heat",
    domain=Domain(
        axes=(Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0), Axis("t", "time", 0.0, 5.0)),
    ),
    fields=(Field("u", ("x", "y", "t")),),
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
                            Need("u_t", "u", (0, 0, 1)),
                            Need("u_xx", "u", (2, 0, 0)),
                            Need("u_yy", "u", (0, 2, 0)),
                        ),
                        summed=(
                            ((0, 0, 1), 1.0),
                            ((0, 2, 0), -0.10132118364233778),
                            ((2, 0, 0), -4.052847345693511e-07),
                        ),
                    ),
                ),
            ),
            source="u_t = u_xx/(500*pi)^2 + u_yy/pi^2",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0, 0)),)),)),
            source="u = sin(20*pi*x)*sin(pi*y) at t = 0",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0, 0)),)),)),
            source="u = 0 on boundary",
            line=8,
        ),
    ),
    exact=(("u", "exact_u"),),
)
