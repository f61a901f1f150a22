# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import AnyOf, Compare, Not
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class BlockCoolingResiduals(ResidualModule):
    spec = "../specs/block_cooling.pde"
    source = (
        "# Metal block cooling from 1000 K through two faces, SI units\n"
        "space x in [0, 0.04], y in [0, 0.02]\n"
        "time t in [0, 30]\n"
        "field T\n"
        "const rho = 8000, c = 500, k = 200\n"
        "\n"
        "rho*c*T_t = k*(T_xx + T_yy)\n"
        "T = 1000   at t = 0\n"
        "T = 300    on x = 0 or y = 0\n"
        "dn(T) = 0  on rest\n"
        "\n"
        "reference \"reference/block_cooling.csv\"\n"
    )
    overrides = ()
    constants = (("rho", "rho"), ("c", "c"), ("k", "k"))

    def __init__(self, *, rho: float = 8000.0, c: float = 500.0, k: float = 200.0) -> None:
        super().__init__()
        self.rho = rho
        self.c = c
        self.k = k

    # rho*c*T_t = k*(T_xx + T_yy)
    def equation(self, at: Inputs) -> Outputs:
        T_t, T_xx, T_yy = at["T_t"], at["T_xx"], at["T_yy"]
        return (self.c * self.rho * T_t - self.k * (T_xx + T_yy),)

    # T = 1000 at t = 0
    def initial(self, at: Inputs) -> Outputs:
        T = at["T"]
        return (T - 1000,)

    # T = 300 on x = 0 or y = 0
    def boundary(self, at: Inputs) -> Outputs:
        T = at["T"]
        return (T - 300,)

    # dn(T) = 0 on rest
    def boundary_2(self, at: Inputs) -> Outputs:
        T_x, T_y, normal_x, normal_y = at["T_x"], at["T_y"], at["normal.x"], at["normal.y"]
        return (T_x * normal_x + T_y * normal_y,)


BlockCoolingResiduals.layout = Layout(
    name="block_cooling",
    domain=Domain(
        axes=(
            Axis("x", "space", 0.0, 0.04),
            Axis("y", "space", 0.0, 0.02),
            Axis("t", "time", 0.0, 30.0),
        ),
    ),
    fields=(Field("T", ("x", "y", "t")),),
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
                            Need("T_t", "T", (0, 0, 1)),
                            Need("T_xx", "T", (2, 0, 0)),
                            Need("T_yy", "T", (0, 2, 0)),
                        ),
                        summed=(
                            ((0, 0, 1), ("mul", "c", "rho")),
                            ((0, 2, 0), ("mul", -1.0, "k")),
                            ((2, 0, 0), ("mul", -1.0, "k")),
                        ),
                    ),
                ),
            ),
            source="rho*c*T_t = k*(T_xx + T_yy)",
            line=7,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("T", "T", (0, 0, 0)),)),)),
            source="T = 1000 at t = 0",
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(
                boundary=True,
                where=AnyOf((Compare("x", "=", 0.0), Compare("y", "=", 0.0))),
            ),
            form=Form("boundary", probes=(Probe((Need("T", "T", (0, 0, 0)),)),)),
            source="T = 300 on x = 0 or y = 0",
            line=9,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(
                boundary=True,
                where=Not(AnyOf((AnyOf((Compare("x", "=", 0.0), Compare("y", "=", 0.0))),))),
            ),
            form=Form(
                method="boundary_2",
                probes=(Probe((Need("T_x", "T", (1, 0, 0)), Need("T_y", "T", (0, 1, 0)))),),
            ),
            source="dn(T) = 0 on rest",
            line=10,
        ),
    ),
    reference="reference/block_cooling.csv",
    files=("reference/block_cooling.csv",),
)
