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


class DuffingVanDerPolResiduals(ResidualModule):
    spec = "../specs/duffing_van_der_pol.pde"
    source = (
        "# Forced Duffing-van der Pol oscillator over a long span\n"
        "time t in [0, 50]\n"
        "field y\n"
        "\n"
        "y'' + 0.2*(y^2 - 1)*y' - y + y^3 = 0.53*cos(t)\n"
        "y(0) = 0.1\n"
        "y'(0) = -0.2\n"
        "\n"
        "reference \"reference/duffing_van_der_pol.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # y'' + 0.2*(y^2 - 1)*y' - y + y^3 = 0.53*cos(t)
    def equation(self, at: Inputs) -> Outputs:
        t, y, y_t, y_tt = at["t"], at["y"], at["y_t"], at["y_tt"]
        return (y**3 + y_tt + 0.2 * y_t * (y**2 - 1) - y - 0.53 * torch.cos(t),)

    # y(0) = 0.1
    def initial(self, at: Inputs) -> Outputs:
        y = at["y"]
        return (y - 0.1,)

    # y'(0) = -0.2
    def initial_2(self, at: Inputs) -> Outputs:
        y_t = at["y_t"]
        return (0.2 + y_t,)


DuffingVanDerPolResiduals.layout = Layout(
    name="duffing_van_der_pol",
    domain=Domain((Axis("t", "time", 0.0, 50.0),)),
    fields=(Field("y", ("t",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("y", "y", (0,)), Need("y_t", "y", (1,)), Need("y_tt", "y", (2,))),
                    ),
                ),
            ),
            source="y'' + 0.2*(y^2 - 1)*y' - y + y^3 = 0.53*cos(t)",
            line=5,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("y", "y", (0,)),)),)),
            source="y(0) = 0.1",
            line=6,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("y_t", "y", (1,)),)),)),
            source="y'(0) = -0.2",
            line=7,
        ),
    ),
    reference="reference/duffing_van_der_pol.csv",
    files=("reference/duffing_van_der_pol.csv",),
)
