# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import AnyOf, Compare, Not
from pdec.geometry.regions import Combined
from pdec.geometry.solids import Box
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class NavierStokesResiduals(ResidualModule):
    spec = "../specs/navier_stokes.pde"
    source = (
        "# Steady flow over a backward-facing step, with a do-nothing outlet\n"
        "region channel = box([0, 4], [0, 2])\n"
        "region step = box([0, 2], [1, 2])\n"
        "space x, y in channel - step\n"
        "field u, v, p\n"
        "const Re = 100\n"
        "let U = (u, v)\n"
        "\n"
        "momentum: dot(U, grad(U)) + grad(p) = lap(U)/Re\n"
        "mass:     div(U) = 0\n"
        "inlet:    U = (4*y*(1 - y), 0)   on x = 0\n"
        "outlet:   dn(U)/Re = p*normal    on x = 4\n"
        "walls:    U = 0                  on rest\n"
        "\n"
        "reference \"reference/navier_stokes.csv\"\n"
    )
    overrides = ()
    constants = (("Re", "Re"),)

    def __init__(self, *, Re: float = 100.0) -> None:
        super().__init__()
        self.Re = Re

    # momentum: dot(U, grad(U)) + grad(p) = lap(U)/Re
    def momentum(self, at: Inputs) -> Outputs:
        p_x, p_y, u, u_x, u_xx = at["p_x"], at["p_y"], at["u"], at["u_x"], at["u_xx"]
        u_y, u_yy, v, v_x, v_xx = at["u_y"], at["u_yy"], at["v"], at["v_x"], at["v_xx"]
        v_y, v_yy = at["v_y"], at["v_yy"]
        _1 = 1 / self.Re
        return (
            p_x + u * u_x + v * u_y - _1 * (u_xx + u_yy),
            p_y + u * v_x + v * v_y - _1 * (v_xx + v_yy),
        )

    # mass: div(U) = 0
    def mass(self, at: Inputs) -> Outputs:
        u_x, v_y = at["u_x"], at["v_y"]
        return (u_x + v_y,)

    # inlet: U = (4*y*(1 - y), 0) on x = 0
    def inlet(self, at: Inputs) -> Outputs:
        u, v, y = at["u"], at["v"], at["y"]
        return (u - 4 * y * (1 - y), v)

    # outlet: dn(U)/Re = p*normal on x = 4
    def outlet(self, at: Inputs) -> Outputs:
        normal_x, normal_y, p, u_x = at["normal.x"], at["normal.y"], at["p"], at["u_x"]
        u_y, v_x, v_y = at["u_y"], at["v_x"], at["v_y"]
        _1 = 1 / self.Re
        return (
            _1 * (u_x * normal_x + u_y * normal_y) - p * normal_x,
            _1 * (v_x * normal_x + v_y * normal_y) - p * normal_y,
        )

    # walls: U = 0 on rest
    def walls(self, at: Inputs) -> Outputs:
        u, v = at["u"], at["v"]
        return (u, v)


NavierStokesResiduals.layout = Layout(
    name="navier_stokes",
    domain=Domain(
        axes=(Axis("x", "space", 0.0, 4.0), Axis("y", "space", 0.0, 2.0)),
        region=Combined("-", (Box((0.0, 0.0), (4.0, 2.0)), Box((0.0, 1.0), (2.0, 2.0)))),
    ),
    fields=(Field("u", ("x", "y")), Field("v", ("x", "y")), Field("p", ("x", "y"))),
    terms=(
        Term(
            label="momentum",
            kind="equation",
            place=Place(),
            form=Form(
                method="momentum",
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
            source="momentum: dot(U, grad(U)) + grad(p) = lap(U)/Re",
            line=9,
        ),
        Term(
            label="mass",
            kind="equation",
            place=Place(),
            form=Form(
                method="mass",
                probes=(Probe((Need("u_x", "u", (1, 0)), Need("v_y", "v", (0, 1)))),),
            ),
            source="mass: div(U) = 0",
            line=10,
        ),
        Term(
            label="inlet",
            kind="condition",
            place=Place(boundary=True, where=Compare("x", "=", 0.0)),
            form=Form(
                method="inlet",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="inlet: U = (4*y*(1 - y), 0) on x = 0",
            line=11,
        ),
        Term(
            label="outlet",
            kind="condition",
            place=Place(boundary=True, where=Compare("x", "=", 4.0)),
            form=Form(
                method="outlet",
                probes=(
                    Probe(
                        needs=(
                            Need("p", "p", (0, 0)),
                            Need("u_x", "u", (1, 0)),
                            Need("u_y", "u", (0, 1)),
                            Need("v_x", "v", (1, 0)),
                            Need("v_y", "v", (0, 1)),
                        ),
                    ),
                ),
                size=2,
            ),
            source="outlet: dn(U)/Re = p*normal on x = 4",
            line=12,
        ),
        Term(
            label="walls",
            kind="condition",
            place=Place(
                boundary=True,
                where=Not(AnyOf((Compare("x", "=", 0.0), Compare("x", "=", 4.0)))),
            ),
            form=Form(
                method="walls",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="walls: U = 0 on rest",
            line=13,
        ),
    ),
    reference="reference/navier_stokes.csv",
    files=("reference/navier_stokes.csv",),
)
