# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Observations, Probe, Term, Unknown
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = (("data/inverse_burgers.csv", "columns:164bf24bcee85aa1"),)


class InverseBurgersResiduals(ResidualModule):
    spec = "../specs/inverse_burgers.pde"
    source = (
        "# Find the two coefficients of Burgers' equation from 5,000 values of u\n"
        "space x in [-1, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "unknown mu1 = 0.5, mu2 = 0.1\n"
        "data \"data/inverse_burgers.csv\"\n"
        "\n"
        "u_t + mu1*u*u_x = mu2*u_xx\n"
        "u = -sin(pi*x)  at t = 0\n"
        "u = 0           on boundary\n"
        "\n"
        "exact mu1 = 1, mu2 = 0.01/pi\n"
        "reference \"reference/burgers.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_t + mu1*u*u_x = mu2*u_xx
    def equation(self, at: Inputs) -> Outputs:
        mu1, mu2, u, u_t, u_x = at["mu1"], at["mu2"], at["u"], at["u_t"], at["u_x"]
        u_xx = at["u_xx"]
        return (u_t + u * mu1 * u_x - mu2 * u_xx,)

    # u = -sin(pi*x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        return (u + torch.sin(math.pi * x),)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # u in data "data/inverse_burgers.csv"
    def data_u(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # exact mu1 = 1
    def exact_mu1(self, at: Inputs) -> Outputs:
        return (1,)

    # exact mu2 = 0.01/pi
    def exact_mu2(self, at: Inputs) -> Outputs:
        return (0.01 / math.pi,)


InverseBurgersResiduals.layout = Layout(
    name="inverse_burgers",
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
                    ),
                ),
            ),
            source="u_t + mu1*u*u_x = mu2*u_xx",
            line=8,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = -sin(pi*x) at t = 0",
            line=9,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on boundary",
            line=10,
        ),
    ),
    unknowns=(Unknown("mu1", start=0.5), Unknown("mu2", start=0.1)),
    observations=(
        Observations(
            path="data/inverse_burgers.csv",
            columns=(("u", Form("data_u", probes=(Probe((Need("u", "u", (0, 0)),)),))),),
            depends=(("u", ("x", "t")),),
        ),
    ),
    exact=(("mu1", "exact_mu1"), ("mu2", "exact_mu2")),
    reference="reference/burgers.csv",
    files=("data/inverse_burgers.csv", "reference/burgers.csv"),
)
