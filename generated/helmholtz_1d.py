# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class Helmholtz1dResiduals(ResidualModule):
    spec = "../specs/helmholtz_1d.pde"
    source = (
        "# Helmholtz equation with wavenumber 20\n"
        "space x in [0.5, 3.14]\n"
        "field u\n"
        "\n"
        "u'' + 400*u = 0\n"
        "u(0.5) = sin(10)\n"
        "u(3.14) = sin(62.8)\n"
        "\n"
        "reference \"reference/helmholtz_1d.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u'' + 400*u = 0
    def equation(self, at: Inputs) -> Outputs:
        u, u_xx = at["u"], at["u_xx"]
        return (u_xx + 400 * u,)

    # u(0.5) = sin(10)
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u - math.sin(10),)

    # u(3.14) = sin(62.8)
    def boundary_2(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u + 0.03184768561815004,)


Helmholtz1dResiduals.layout = Layout(
    name="helmholtz_1d",
    domain=Domain((Axis("x", "space", 0.5, 3.14),)),
    fields=(Field("u", ("x",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(Probe((Need("u", "u", (0,)), Need("u_xx", "u", (2,)))),),
            ),
            source="u'' + 400*u = 0",
            line=5,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 0.5),)),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0,)),)),)),
            source="u(0.5) = sin(10)",
            line=6,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 3.14),)),
            form=Form("boundary_2", probes=(Probe((Need("u", "u", (0,)),)),)),
            source="u(3.14) = sin(62.8)",
            line=7,
        ),
    ),
    reference="reference/helmholtz_1d.csv",
    files=("reference/helmholtz_1d.csv",),
)
