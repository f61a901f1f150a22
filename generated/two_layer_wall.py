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
from pdec.runtime.functions import where

FORMAT = 4
DIGESTS = ()


class TwoLayerWallResiduals(ResidualModule):
    spec = "../specs/two_layer_wall.pde"
    source = (
        "# Steady conduction through two stacked materials, conductivity ratio 290\n"
        "space x in [0, 1], y in [0, 1]\n"
        "field T\n"
        "let k = 400 if y > 0.5 else 1.38\n"
        "\n"
        "div(k*grad(T)) = 0\n"
        "k*dn(T) = 200  on y = 1\n"
        "T = 293.15     on y = 0\n"
        "dn(T) = 0      on rest\n"
        "\n"
        "reference \"reference/two_layer_wall.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # div(k*grad(T)) = 0
    def equation(self, at: Inputs) -> Outputs:
        T_xx, T_yy, y = at["T_xx"], at["T_yy"], at["y"]
        _1 = where(y > 0.5, 400, 1.38)
        return (_1 * T_xx + _1 * T_yy,)

    # k*dn(T) = 200 on y = 1
    def boundary(self, at: Inputs) -> Outputs:
        T_x, T_y, normal_x, normal_y = at["T_x"], at["T_y"], at["normal.x"], at["normal.y"]
        y = at["y"]
        return (where(y > 0.5, 400, 1.38) * (T_x * normal_x + T_y * normal_y) - 200,)

    # T = 293.15 on y = 0
    def boundary_2(self, at: Inputs) -> Outputs:
        T = at["T"]
        return (T - 293.15,)

    # dn(T) = 0 on rest
    def boundary_3(self, at: Inputs) -> Outputs:
        T_x, T_y, normal_x, normal_y = at["T_x"], at["T_y"], at["normal.x"], at["normal.y"]
        return (T_x * normal_x + T_y * normal_y,)

    # div(k*grad(T)) = 0
    def interface(self, at: Inputs) -> Outputs:
        T_1, T_2, T_y_1, T_y_2 = at["T@1"], at["T@2"], at["T_y@1"], at["T_y@2"]
        return (T_1 - T_2, 400 * T_y_1 - 1.38 * T_y_2)


TwoLayerWallResiduals.layout = Layout(
    name="two_layer_wall",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0))),
    fields=(Field("T", ("x", "y")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("T_xx", "T", (2, 0)), Need("T_yy", "T", (0, 2))),
                        summed=(((0, 2), 1.0), ((2, 0), 1.0)),
                    ),
                ),
            ),
            source="div(k*grad(T)) = 0",
            line=6,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, where=Compare("y", "=", 1.0)),
            form=Form(
                method="boundary",
                probes=(Probe((Need("T_x", "T", (1, 0)), Need("T_y", "T", (0, 1)))),),
            ),
            source="k*dn(T) = 200 on y = 1",
            line=7,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, where=Compare("y", "=", 0.0)),
            form=Form("boundary_2", probes=(Probe((Need("T", "T", (0, 0)),)),)),
            source="T = 293.15 on y = 0",
            line=8,
        ),
        Term(
            label="boundary_3",
            kind="condition",
            place=Place(
                boundary=True,
                where=Not(AnyOf((Compare("y", "=", 1.0), Compare("y", "=", 0.0)))),
            ),
            form=Form(
                method="boundary_3",
                probes=(Probe((Need("T_x", "T", (1, 0)), Need("T_y", "T", (0, 1)))),),
            ),
            source="dn(T) = 0 on rest",
            line=9,
        ),
        Term(
            label="interface",
            kind="interface",
            place=Place(fixed=(("y", 0.5),), across="y"),
            form=Form(
                method="interface",
                probes=(
                    Probe(
                        needs=(Need("T@1", "T", (0, 0)), Need("T_y@1", "T", (0, 1))),
                        side=1,
                    ),
                    Probe(
                        needs=(Need("T@2", "T", (0, 0)), Need("T_y@2", "T", (0, 1))),
                        side=-1,
                    ),
                ),
                size=2,
            ),
            source="div(k*grad(T)) = 0",
            line=6,
        ),
    ),
    jumps=(Compare("y", ">", 0.5),),
    reference="reference/two_layer_wall.csv",
    files=("reference/two_layer_wall.csv",),
    switches=(("y", 0.5),),
)
