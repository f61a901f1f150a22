# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import AnyOf, Compare, Not
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class CavityResiduals(ResidualModule):
    spec = "../specs/cavity.pde"
    source = (
        "# Flow in a square cavity under a sliding lid, at Reynolds number 1000\n"
        "space x in [0, 1], y in [0, 1]\n"
        "field u, v, p\n"
        "const Re = 1000\n"
        "let U = (u, v)\n"
        "\n"
        "dot(U, grad(U)) + grad(p) = lap(U)/Re\n"
        "div(U) = 0\n"
        "U = (1 - cosh(50*(x - 0.5))/cosh(25), 0)  on y = 1\n"
        "U = (0, 0)  on rest\n"
        "p = 0  at x = 0 and y = 0\n"
        "\n"
        "reference \"reference/cavity.csv\"\n"
    )
    overrides = ()
    constants = (("Re", "Re"),)

    def __init__(self, *, Re: float = 1000.0) -> None:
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

    # U = (1 - cosh(50*(x - 0.5))/cosh(25), 0) on y = 1
    def boundary(self, at: Inputs) -> Outputs:
        u, v, x = at["u"], at["v"], at["x"]
        return (u + torch.cosh(50 * x - 25.0) / math.cosh(25) - 1, v)

    # U = (0, 0) on rest
    def boundary_2(self, at: Inputs) -> Outputs:
        u, v = at["u"], at["v"]
        return (u, v)

    # p = 0 at x = 0 and y = 0
    def condition(self, at: Inputs) -> Outputs:
        p = at["p"]
        return (p,)


CavityResiduals.layout = Layout(
    name="cavity",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0))),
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
            line=7,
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
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, where=Compare("y", "=", 1.0)),
            form=Form(
                method="boundary",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="U = (1 - cosh(50*(x - 0.5))/cosh(25), 0) on y = 1",
            line=9,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, where=Not(AnyOf((Compare("y", "=", 1.0),)))),
            form=Form(
                method="boundary_2",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="U = (0, 0) on rest",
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
    reference="reference/cavity.csv",
    files=("reference/cavity.csv",),
)
