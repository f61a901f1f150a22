# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule
from pdec.runtime.functions import where

FORMAT = 4
DIGESTS = ()


class DamBreakResiduals(ResidualModule):
    spec = "../specs/dam_break.pde"
    source = (
        "# Dam break on a wet bed, inviscid shallow water\n"
        "space x in [0, 10]\n"
        "time t in [0, 6]\n"
        "field h, u\n"
        "const g = 9.81\n"
        "let h0 = 0.005 if x < 5 else 0.001\n"
        "\n"
        "mass:     h_t + diff(h*u, x) = 0\n"
        "momentum: diff(h*u, t) + diff(h*u^2 + g*h^2/2, x) = 0\n"
        "h = h0  at t = 0\n"
        "u = 0   at t = 0\n"
        "h = h0  on boundary\n"
        "u = 0   on boundary\n"
        "\n"
        "reference \"reference/dam_break.csv\"\n"
    )
    overrides = ()
    constants = (("g", "g"),)

    def __init__(self, *, g: float = 9.81) -> None:
        super().__init__()
        self.g = g

    # mass: h_t + diff(h*u, x) = 0
    def mass(self, at: Inputs) -> Outputs:
        h, h_t, h_x, u, u_x = at["h"], at["h_t"], at["h_x"], at["u"], at["u_x"]
        return (h_t + h * u_x + u * h_x,)

    # momentum: diff(h*u, t) + diff(h*u^2 + g*h^2/2, x) = 0
    def momentum(self, at: Inputs) -> Outputs:
        h, h_t, h_x, u, u_t, u_x = at["h"], at["h_t"], at["h_x"], at["u"], at["u_t"], at["u_x"]
        return (h * u_t + u * h_t + h_x * u**2 + 2 * h * u * u_x + self.g * h * h_x,)

    # h = h0 at t = 0
    def initial(self, at: Inputs) -> Outputs:
        h, x = at["h"], at["x"]
        return (h - where(x < 5, 0.005, 0.001),)

    # u = 0 at t = 0
    def initial_2(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # h = h0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        h, x = at["h"], at["x"]
        return (h - where(x < 5, 0.005, 0.001),)

    # u = 0 on boundary
    def boundary_2(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # mass: h_t + diff(h*u, x) = 0, with viscosity
    def mass_viscous(self, at: Inputs) -> Outputs:
        h, h_t, h_x, h_xx, u, u_x = at["h"], at["h_t"], at["h_x"], at["h_xx"], at["u"], at["u_x"]
        viscosity_x = at["viscosity.x"]
        return (h_t + h * u_x + u * h_x - h_xx * viscosity_x,)

    # momentum: diff(h*u, t) + diff(h*u^2 + g*h^2/2, x) = 0, with viscosity
    def momentum_viscous(self, at: Inputs) -> Outputs:
        h, h_t, h_x, h_xx, u, u_t = at["h"], at["h_t"], at["h_x"], at["h_xx"], at["u"], at["u_t"]
        u_x, u_xx, viscosity_x = at["u_x"], at["u_xx"], at["viscosity.x"]
        _1 = 2 * u_x
        return (
            (
                h * u_t + u * h_t + h * u * _1 + h_x * u**2 + self.g * h * h_x
                - viscosity_x * (_1 * h_x + h * u_xx + u * h_xx)
            ),
        )


DamBreakResiduals.layout = Layout(
    name="dam_break",
    domain=Domain((Axis("x", "space", 0.0, 10.0), Axis("t", "time", 0.0, 6.0))),
    fields=(Field("h", ("x", "t")), Field("u", ("x", "t"))),
    terms=(
        Term(
            label="mass",
            kind="equation",
            place=Place(),
            form=Form(
                method="mass",
                probes=(
                    Probe(
                        needs=(
                            Need("h", "h", (0, 0)),
                            Need("h_x", "h", (1, 0)),
                            Need("h_t", "h", (0, 1)),
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                        ),
                    ),
                ),
            ),
            source="mass: h_t + diff(h*u, x) = 0",
            line=8,
            viscous=Form(
                method="mass_viscous",
                probes=(
                    Probe(
                        needs=(
                            Need("h", "h", (0, 0)),
                            Need("h_x", "h", (1, 0)),
                            Need("h_t", "h", (0, 1)),
                            Need("h_xx", "h", (2, 0)),
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                        ),
                    ),
                ),
            ),
        ),
        Term(
            label="momentum",
            kind="equation",
            place=Place(),
            form=Form(
                method="momentum",
                probes=(
                    Probe(
                        needs=(
                            Need("h", "h", (0, 0)),
                            Need("h_x", "h", (1, 0)),
                            Need("h_t", "h", (0, 1)),
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_t", "u", (0, 1)),
                        ),
                    ),
                ),
            ),
            source="momentum: diff(h*u, t) + diff(h*u^2 + g*h^2/2, x) = 0",
            line=9,
            viscous=Form(
                method="momentum_viscous",
                probes=(
                    Probe(
                        needs=(
                            Need("h", "h", (0, 0)),
                            Need("h_x", "h", (1, 0)),
                            Need("h_t", "h", (0, 1)),
                            Need("h_xx", "h", (2, 0)),
                            Need("u", "u", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_t", "u", (0, 1)),
                            Need("u_xx", "u", (2, 0)),
                        ),
                    ),
                ),
            ),
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("h", "h", (0, 0)),)),)),
            source="h = h0 at t = 0",
            line=10,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 at t = 0",
            line=11,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("h", "h", (0, 0)),)),)),
            source="h = h0 on boundary",
            line=12,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary_2", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on boundary",
            line=13,
        ),
    ),
    reference="reference/dam_break.csv",
    files=("reference/dam_break.csv",),
    switches=(("x", 5.0),),
)
