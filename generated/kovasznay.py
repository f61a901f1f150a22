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


class KovasznayResiduals(ResidualModule):
    spec = "../specs/kovasznay.pde"
    source = (
        "# Kovasznay flow at Reynolds number 40, pressure pinned at one point\n"
        "space x in [-0.5, 1], y in [-0.5, 1.5]\n"
        "field u, v, p\n"
        "const Re = 40\n"
        "let l = Re/2 - sqrt(Re^2/4 + 4*pi^2)\n"
        "let U = (u, v)\n"
        "\n"
        "dot(U, grad(U)) + grad(p) = lap(U)/Re\n"
        "div(U) = 0\n"
        "U = (1 - exp(l*x)*cos(2*pi*y), l*exp(l*x)*sin(2*pi*y)/(2*pi))  on boundary\n"
        "p = 0  at x = 0 and y = 0\n"
        "\n"
        "reference \"reference/kovasznay.csv\"\n"
    )
    overrides = ()
    constants = (("Re", "Re"),)

    def __init__(self, *, Re: float = 40.0) -> None:
        super().__init__()
        self.Re = Re

    # dot(U, grad(U)) + grad(p) = lap(U)/Re
    def equation(self, at: Inputs) -> Outputs:
        p_x, p_y, u, u_x, u_xx = at["p_x"], at["p_y"], at["u"], at["u_x"], at["u_xx"]
        u_y, u_yy, v, v_x, v_xx = at["u_y"], at["u_yy"], at["v"], at["v_x"], at["v_xx"]
        v_y, v_yy = at["v_y"], at["v_yy"]
        _1 = 1 / self.Re
        return (
            p_x + u * u_x + v * u_y - _1 * (u_xx + u_yy),
            p_y + u * v_x + v * v_y - _1 * (v_xx + v_yy),
        )

    # div(U) = 0
    def equation_2(self, at: Inputs) -> Outputs:
        u_x, v_y = at["u_x"], at["v_y"]
        return (u_x + v_y,)

    # U = (1 - exp(l*x)*cos(2*pi*y), l*exp(l*x)*sin(2*pi*y)/(2*pi)) on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u, v, x, y = at["u"], at["v"], at["x"], at["y"]
        _1 = 2 * math.pi * y
        _2 = self.Re / 2 - math.sqrt(4 * math.pi**2 + self.Re**2 / 4)
        _3 = torch.exp(_2 * x)
        return (u + _3 * torch.cos(_1) - 1, v - _2 / math.pi / 2 * _3 * torch.sin(_1))

    # p = 0 at x = 0 and y = 0
    def condition(self, at: Inputs) -> Outputs:
        p = at["p"]
        return (p,)


KovasznayResiduals.layout = Layout(
    name="kovasznay",
    domain=Domain((Axis("x", "space", -0.5, 1.0), Axis("y", "space", -0.5, 1.5))),
    fields=(Field("u", ("x", "y")), Field("v", ("x", "y")), Field("p", ("x", "y"))),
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
                            Need("p_x", "p", (1, 0)),
                            Need("p_y", "p", (0, 1)),
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_y", "u", (0, 1)),
                            Need("u_xx", "u", (2, 0)),
                            Need("u_yy", "u", (0, 2)),
                            Need("v", "v", (0, 0)),
                            Need("v_x", "v", (1, 0)),
                            Need("v_y", "v", (0, 1)),
                            Need("v_xx", "v", (2, 0)),
                            Need("v_yy", "v", (0, 2)),
                        ),
                        summed=(
                            ((0, 2), ("mul", -1.0, ("pow", "Re", -1.0))),
                            ((2, 0), ("mul", -1.0, ("pow", "Re", -1.0))),
                        ),
                    ),
                ),
                size=2,
            ),
            source="dot(U, grad(U)) + grad(p) = lap(U)/Re",
            line=8,
        ),
        Term(
            label="equation_2",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation_2",
                probes=(Probe((Need("u_x", "u", (1, 0)), Need("v_y", "v", (0, 1)))),),
            ),
            source="div(U) = 0",
            line=9,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form(
                method="boundary",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="U = (1 - exp(l*x)*cos(2*pi*y), l*exp(l*x)*sin(2*pi*y)/(2*pi)) on boundary",
            line=10,
        ),
        Term(
            label="condition",
            kind="condition",
            place=Place(fixed=(("x", 0.0), ("y", 0.0))),
            form=Form("condition", probes=(Probe((Need("p", "p", (0, 0)),)),)),
            source="p = 0 at x = 0 and y = 0",
            line=11,
        ),
    ),
    reference="reference/kovasznay.csv",
    files=("reference/kovasznay.csv",),
)
