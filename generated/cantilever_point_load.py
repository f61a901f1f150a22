# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import Compare
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class CantileverPointLoadResiduals(ResidualModule):
    spec = "../specs/cantilever_point_load.pde"
    source = (
        "# Cantilever with a unit downward point load at mid-span\n"
        "space x in [0, 1]\n"
        "field w\n"
        "\n"
        "w'''' = -delta(x - 1/2)\n"
        "w(0) = 0\n"
        "w'(0) = 0\n"
        "w''(1) = 0\n"
        "w'''(1) = 0\n"
        "\n"
        "reference \"reference/cantilever_point_load.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # w'''' = -delta(x - 1/2)
    def equation(self, at: Inputs) -> Outputs:
        w_xxxx = at["w_xxxx"]
        return (w_xxxx,)

    # w(0) = 0
    def boundary(self, at: Inputs) -> Outputs:
        w = at["w"]
        return (w,)

    # w'(0) = 0
    def boundary_2(self, at: Inputs) -> Outputs:
        w_x = at["w_x"]
        return (w_x,)

    # w''(1) = 0
    def boundary_3(self, at: Inputs) -> Outputs:
        w_xx = at["w_xx"]
        return (w_xx,)

    # w'''(1) = 0
    def boundary_4(self, at: Inputs) -> Outputs:
        w_xxx = at["w_xxx"]
        return (w_xxx,)

    # w'''' = -delta(x - 1/2)
    def interface(self, at: Inputs) -> Outputs:
        w_1, w_2, w_x_1, w_x_2 = at["w@1"], at["w@2"], at["w_x@1"], at["w_x@2"]
        w_xx_1, w_xx_2, w_xxx_1, w_xxx_2 = at["w_xx@1"], at["w_xx@2"], at["w_xxx@1"], at["w_xxx@2"]
        return (w_1 - w_2, w_x_1 - w_x_2, w_xx_1 - w_xx_2, 1 + w_xxx_1 - w_xxx_2)


CantileverPointLoadResiduals.layout = Layout(
    name="cantilever_point_load",
    domain=Domain((Axis("x", "space", 0.0, 1.0),)),
    fields=(Field("w", ("x",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form("equation", probes=(Probe((Need("w_xxxx", "w", (4,)),)),)),
            source="w'''' = -delta(x - 1/2)",
            line=5,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 0.0),)),
            form=Form("boundary", probes=(Probe((Need("w", "w", (0,)),)),)),
            source="w(0) = 0",
            line=6,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 0.0),)),
            form=Form("boundary_2", probes=(Probe((Need("w_x", "w", (1,)),)),)),
            source="w'(0) = 0",
            line=7,
        ),
        Term(
            label="boundary_3",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 1.0),)),
            form=Form("boundary_3", probes=(Probe((Need("w_xx", "w", (2,)),)),)),
            source="w''(1) = 0",
            line=8,
        ),
        Term(
            label="boundary_4",
            kind="condition",
            place=Place(boundary=True, fixed=(("x", 1.0),)),
            form=Form("boundary_4", probes=(Probe((Need("w_xxx", "w", (3,)),)),)),
            source="w'''(1) = 0",
            line=9,
        ),
        Term(
            label="interface",
            kind="interface",
            place=Place(fixed=(("x", 0.5),), across="x"),
            form=Form(
                method="interface",
                probes=(
                    Probe(
                        needs=(
                            Need("w@1", "w", (0,)),
                            Need("w_x@1", "w", (1,)),
                            Need("w_xx@1", "w", (2,)),
                            Need("w_xxx@1", "w", (3,)),
                        ),
                        side=1,
                    ),
                    Probe(
                        needs=(
                            Need("w@2", "w", (0,)),
                            Need("w_x@2", "w", (1,)),
                            Need("w_xx@2", "w", (2,)),
                            Need("w_xxx@2", "w", (3,)),
                        ),
                        side=-1,
                    ),
                ),
                size=4,
            ),
            source="w'''' = -delta(x - 1/2)",
            line=5,
        ),
    ),
    jumps=(Compare(("add", -0.5, "x"), ">", 0.0),),
    reference="reference/cantilever_point_load.csv",
    files=("reference/cantilever_point_load.csv",),
)
