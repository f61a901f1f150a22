# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class KuramotoResiduals(ResidualModule):
    spec = "../specs/kuramoto.pde"
    source = (
        "# Kuramoto-Sivashinsky equation, up to the onset of chaos\n"
        "space x in [0, 2*pi]\n"
        "time t in [0, 0.5]\n"
        "field u\n"
        "\n"
        "u_t + 100/16*u*u_x + 100/16^2*u_xx + 100/16^4*u_xxxx = 0\n"
        "u = cos(x)*(1 + sin(x))  at t = 0\n"
        "periodic x\n"
        "\n"
        "reference \"reference/kuramoto.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t + 100/16*u*u_x + 100/16^2*u_xx + 100/16^4*u_xxxx = 0
    def equation(self, at: Inputs) -> Outputs:
        u, u_t, u_x, u_xx, u_xxxx = at["u"], at["u_t"], at["u_x"], at["u_xx"], at["u_xxxx"]
        return (u_t + 6.25 * u * u_x + 0.390625 * u_xx + 0.00152587890625 * u_xxxx,)

    # u = cos(x)*(1 + sin(x)) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u - torch.cos(x) * (1 + torch.sin(x)),)

    # periodic x
    def periodic_x(self, at: Inputs) -> Outputs:
        u, u_1, u_x, u_x_1, u_xx = at["u"], at["u@1"], at["u_x"], at["u_x@1"], at["u_xx"]
        u_xx_1, u_xxx, u_xxx_1 = at["u_xx@1"], at["u_xxx"], at["u_xxx@1"]
        return (u - u_1, u_x - u_x_1, u_xx - u_xx_1, u_xxx - u_xxx_1)


KuramotoResiduals.layout = Layout(
    name="kuramoto",
    domain=Domain(
        axes=(Axis("x", "space", 0.0, 6.283185307179586, periodic=True), Axis("t", "time", 0.0, 0.5)),
    ),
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
                            Need("u_xxxx", "u", (4, 0)),
                        ),
                        summed=(((0, 1), 1.0), ((4, 0), 0.00152587890625)),
                    ),
                ),
            ),
            source="u_t + 100/16*u*u_x + 100/16^2*u_xx + 100/16^4*u_xxxx = 0",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = cos(x)*(1 + sin(x)) at t = 0",
            line=7,
        ),
        Term(
            label="periodic_x",
            kind="periodic",
            place=Place(fixed=(("x", 0.0),)),
            form=Form(
                method="periodic_x",
                probes=(
                    Probe(
                        needs=(
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_xx", "u", (2, 0)),
                            Need("u_xxx", "u", (3, 0)),
                        ),
                    ),
                    Probe(
                        needs=(
                            Need("u@1", "u", (0, 0)),
                            Need("u_x@1", "u", (1, 0)),
                            Need("u_xx@1", "u", (2, 0)),
                            Need("u_xxx@1", "u", (3, 0)),
                        ),
                        moves=(("x", 6.283185307179586),),
                    ),
                ),
                size=4,
            ),
            source="periodic x",
        ),
    ),
    reference="reference/kuramoto.csv",
    files=("reference/kuramoto.csv",),
)
