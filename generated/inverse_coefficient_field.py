# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Observations, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = (("data/inverse_coefficient_field.csv", "columns:ac4ba9dba772fc8d"),)


class InverseCoefficientFieldResiduals(ResidualModule):
    spec = "../specs/inverse_coefficient_field.pde"
    source = (
        "# Find the coefficient q(x) from 50 samples of u\n"
        "space x in [0, 1]\n"
        "field u\n"
        "field q(x)\n"
        "data \"data/inverse_coefficient_field.csv\"\n"
        "\n"
        "-u'' + q*u = (pi^2 + x^2)*sin(pi*x)\n"
        "u = 0  on boundary\n"
        "\n"
        "reference \"reference/inverse_coefficient_field.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # -u'' + q*u = (pi^2 + x^2)*sin(pi*x)
    def equation(self, at: Inputs) -> Outputs:
        q, u, u_xx, x = at["q"], at["u"], at["u_xx"], at["x"]
        return (q * u - u_xx - (x**2 + math.pi**2) * torch.sin(math.pi * x),)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # u in data "data/inverse_coefficient_field.csv"
    def data_u(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)


InverseCoefficientFieldResiduals.layout = Layout(
    name="inverse_coefficient_field",
    domain=Domain((Axis("x", "space", 0.0, 1.0),)),
    fields=(Field("u", ("x",)), Field("q", ("x",))),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("q", "q", (0,)), Need("u", "u", (0,)), Need("u_xx", "u", (2,))),
                    ),
                ),
            ),
            source="-u'' + q*u = (pi^2 + x^2)*sin(pi*x)",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0,)),)),)),
            source="u = 0 on boundary",
            line=8,
        ),
    ),
    observations=(
        Observations(
            path="data/inverse_coefficient_field.csv",
            columns=(("u", Form("data_u", probes=(Probe((Need("u", "u", (0,)),)),))),),
            depends=(("u", ("x",)),),
        ),
    ),
    reference="reference/inverse_coefficient_field.csv",
    files=("data/inverse_coefficient_field.csv", "reference/inverse_coefficient_field.csv"),
)
