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


class KdvResiduals(ResidualModule):
    spec = "../specs/kdv.pde"
    source = (
        "# Korteweg-de Vries equation: a cosine breaks up into solitons\n"
        "space x in [-1, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "\n"
        "u_t + u*u_x + 0.022^2*u_xxx = 0\n"
        "u = cos(pi*x)  at t = 0\n"
        "periodic x\n"
        "\n"
        "reference \"reference/kdv.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t + u*u_x + 0.022^2*u_xxx = 0
    def equation(self, at: Inputs) -> Outputs:
        u, u_t, u_x, u_xxx = at["u"], at["u_t"], at["u_x"], at["u_xxx"]
        return (u_t + u * u_x + 0.00048399999999999995 * u_xxx,)

    # u = cos(pi*x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u - torch.cos(math.pi * x),)

    # periodic x
    def periodic_x(self, at: Inputs) -> Outputs:
        u, u_1, u_x, u_x_1, u_xx = at["u"], at["u@1"], at["u_x"], at["u_x@1"], at["u_xx"]
        u_xx_1 = at["u_xx@1"]
        return (u - u_1, u_x - u_x_1, u_xx - u_xx_1)


KdvResiduals.layout = Layout(
    name="kdv",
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
                            Need("u_x", "u", (1, 0)),
                            Need("u_t", "u", (0, 1)),
                            Need("u_xxx", "u", (3, 0)),
                        ),
                    ),
                ),
            ),
            source="u_t + u*u_x + 0.022^2*u_xxx = 0",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = cos(pi*x) at t = 0",
            line=7,
        ),
        Term(
            label="periodic_x",
            kind="periodic",
            place=Place(fixed=(("x", -1.0),)),
            form=Form(
                method="periodic_x",
                probes=(
                    Probe(
                        needs=(
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_xx", "u", (2, 0)),
                        ),
                    ),
                    Probe(
                        needs=(
                            Need("u@1", "u", (0, 0)),
                            Need("u_x@1", "u", (1, 0)),
                            Need("u_xx@1", "u", (2, 0)),
                        ),
                        moves=(("x", 1.0),),
                    ),
                ),
                size=3,
            ),
            source="periodic x",
        ),
    ),
    reference="reference/kdv.csv",
    files=("reference/kdv.csv",),
)
