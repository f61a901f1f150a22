# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import AnyOf, Compare
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class SupportedPlateResiduals(ResidualModule):
    spec = "../specs/supported_plate.pde"
    source = (
        "# Simply supported square plate under the load x*y\n"
        "space x in [0, 1], y in [0, 1]\n"
        "field u\n"
        "\n"
        "u_xxxx + 2*u_xxyy + u_yyyy = x*y\n"
        "u = 0     on boundary\n"
        "u_xx = 0  on x = 0 or x = 1\n"
        "u_yy = 0  on y = 0 or y = 1\n"
        "\n"
        "reference \"reference/supported_plate.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # u_xxxx + 2*u_xxyy + u_yyyy = x*y
    def equation(self, at: Inputs) -> Outputs:
        u_xxxx, u_xxyy, u_yyyy, x, y = at["u_xxxx"], at["u_xxyy"], at["u_yyyy"], at["x"], at["y"]
        return (u_xxxx + u_yyyy + 2 * u_xxyy - x * y,)

    # u = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # u_xx = 0 on x = 0 or x = 1
    def boundary_2(self, at: Inputs) -> Outputs:
        u_xx = at["u_xx"]
        return (u_xx,)

    # u_yy = 0 on y = 0 or y = 1
    def boundary_3(self, at: Inputs) -> Outputs:
        u_yy = at["u_yy"]
        return (u_yy,)


SupportedPlateResiduals.layout = Layout(
    name="supported_plate",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0))),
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
                        needs=(
                            Need("u_xxxx", "u", (4, 0)),
                            Need("u_xxyy", "u", (2, 2)),
                            Need("u_yyyy", "u", (0, 4)),
                        ),
                        summed=(((0, 4), 1.0), ((2, 2), 2.0), ((4, 0), 1.0)),
                    ),
                ),
            ),
            source="u_xxxx + 2*u_xxyy + u_yyyy = x*y",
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
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(
                boundary=True,
                where=AnyOf((Compare("x", "=", 0.0), Compare("x", "=", 1.0))),
            ),
            form=Form("boundary_2", probes=(Probe((Need("u_xx", "u", (2, 0)),)),)),
            source="u_xx = 0 on x = 0 or x = 1",
            line=7,
        ),
        Term(
            label="boundary_3",
            kind="condition",
            place=Place(
                boundary=True,
                where=AnyOf((Compare("y", "=", 0.0), Compare("y", "=", 1.0))),
            ),
            form=Form("boundary_3", probes=(Probe((Need("u_yy", "u", (0, 2)),)),)),
            source="u_yy = 0 on y = 0 or y = 1",
            line=8,
        ),
    ),
    reference="reference/supported_plate.csv",
    files=("reference/supported_plate.csv",),
)
