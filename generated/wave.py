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


class WaveResiduals(ResidualModule):
    spec = "../specs/wave.pde"
    source = (
        "# A string fixed at both ends, released from rest in its first and fourth modes\n"
        "space x in [0, 1]\n"
        "time t in [0, 1]\n"
        "field u\n"
        "const c = 2\n"
        "\n"
        "u_tt = c^2*u_xx\n"
        "u = sin(pi*x) + sin(4*pi*x)/2  at t = 0\n"
        "u_t = 0                        at t = 0\n"
        "u = 0                          on boundary\n"
        "\n"
        "exact u = sin(pi*x)*cos(c*pi*t) + sin(4*pi*x)*cos(4*c*pi*t)/2\n"
    )
    overrides = ()
    constants = (("c", "c"),)

    def __init__(self, *, c: float = 2.0) -> None:
        super().__init__()
        self.c = c

    # u_tt = c^2*u_xx
    def equation(self, at: Inputs) -> Outputs:
        u_tt, u_xx = at["u_tt"], at["u_xx"]
        return (u_tt - self.c**2 * u_xx,)

    # u = sin(pi*x) + sin(4*pi*x)/2 at t = 0
    def initial(self, at: Inputs) -> Outputs:
        u, x = at["u"], at["x"]
        _1 = math.pi * x
        return (u - torch.sin(_1) - torch.sin(4 * _1) / 2,)

    # u_t = 0 at t = 0
    def initial_2(self, at: Inputs) -> Outputs:
        u_t = at["u_t"]
        return (u_t,)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # exact u = sin(pi*x)*cos(c*pi*t) + sin(4*pi*x)*cos(4*c*pi*t)/2
    def exact_u(self, at: Inputs) -> Outputs:
        t, x = at["t"], at["x"]
        _1 = self.c * math.pi * t
        _2 = math.pi * x
        return (torch.cos(_1) * torch.sin(_2) + torch.cos(4 * _1) * torch.sin(4 * _2) / 2,)


WaveResiduals.layout = Layout(
    name="wave",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("t", "time", 0.0, 1.0))),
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
                        needs=(Need("u_xx", "u", (2, 0)), Need("u_tt", "u", (0, 2))),
                        summed=(((0, 2), 1.0), ((2, 0), ("mul", -1.0, ("pow", "c", 2.0)))),
                    ),
                ),
            ),
            source="u_tt = c^2*u_xx",
            line=7,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = sin(pi*x) + sin(4*pi*x)/2 at t = 0",
            line=8,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("u_t", "u", (0, 1)),)),)),
            source="u_t = 0 at t = 0",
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
    exact=(("u", "exact_u"),),
)
