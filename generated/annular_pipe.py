# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.regions import Combined
from pdec.geometry.solids import Ellipsoid
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class AnnularPipeResiduals(ResidualModule):
    spec = "../specs/annular_pipe.pde"
    source = (
        "# Axial flow in an annular pipe\n"
        "space x, y in disc((0, 0), 1) - disc((0, 0), 0.5)\n"
        "field u\n"
        "\n"
        "u_xx + u_yy = -1\n"
        "u = 0  on boundary\n"
        "\n"
        "reference \"reference/annular_pipe.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_xx + u_yy = -1
    def equation(self, at: Inputs) -> Outputs:
        u_xx, u_yy = at["u_xx"], at["u_yy"]
        return (1 + u_xx + u_yy,)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)


AnnularPipeResiduals.layout = Layout(
    name="annular_pipe",
    domain=Domain(
        axes=(Axis("x", "space", -1.0, 1.0), Axis("y", "space", -1.0, 1.0)),
        region=Combined(
            operator="-",
            parts=(Ellipsoid((0.0, 0.0), (1.0, 1.0)), Ellipsoid((0.0, 0.0), (0.5, 0.5))),
        ),
    ),
    fields=(Field("u", ("x", "y")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("u_xx", "u", (2, 0)), Need("u_yy", "u", (0, 2))),
                        summed=(((0, 2), 1.0), ((2, 0), 1.0)),
                    ),
                ),
            ),
            source="u_xx + u_yy = -1",
            line=5,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on boundary",
            line=6,
        ),
    ),
    reference="reference/annular_pipe.csv",
    files=("reference/annular_pipe.csv",),
)
