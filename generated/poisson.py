# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import OnEdge
from pdec.geometry.regions import Combined
from pdec.geometry.solids import Box, Ellipsoid
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class PoissonResiduals(ResidualModule):
    spec = "../specs/poisson.pde"
    source = (
        "# Laplace's equation on a square with four round holes\n"
        "const a = 0.3, r = 0.1\n"
        "region square = box([-0.5, 0.5], [-0.5, 0.5])\n"
        "region holes = disc((a, a), r) + disc((-a, a), r) + disc((a, -a), r) + disc((-a, -a), r)\n"
        "space x, y in square - holes\n"
        "field u\n"
        "\n"
        "lap(u) = 0\n"
        "u = 0  on holes\n"
        "u = 1  on square\n"
        "\n"
        "reference \"reference/poisson.csv\"\n"
    )
    overrides = ()
    constants = (("a", "a"), ("r", "r"))

    def __init__(self) -> None:
        super().__init__()
        self.a = 0.3  # fixed when compiled
        self.r = 0.1  # fixed when compiled

    # lap(u) = 0
    def equation(self, at: Inputs) -> Outputs:
        u_xx, u_yy = at["u_xx"], at["u_yy"]
        return (u_xx + u_yy,)

    # u = 0 on holes
    def boundary(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u,)

    # u = 1 on square
    def boundary_2(self, at: Inputs) -> Outputs:
        u = at["u"]
        return (u - 1,)


PoissonResiduals.layout = Layout(
    name="poisson",
    domain=Domain(
        axes=(Axis("x", "space", -0.5, 0.5), Axis("y", "space", -0.5, 0.5)),
        region=Combined(
            operator="-",
            parts=(
                Box((-0.5, -0.5), (0.5, 0.5)),
                Combined(
                    operator="+",
                    parts=(
                        Ellipsoid((0.3, 0.3), (0.1, 0.1)),
                        Ellipsoid((-0.3, 0.3), (0.1, 0.1)),
                        Ellipsoid((0.3, -0.3), (0.1, 0.1)),
                        Ellipsoid((-0.3, -0.3), (0.1, 0.1)),
                    ),
                ),
            ),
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
            source="lap(u) = 0",
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(
                boundary=True,
                where=OnEdge(
                    region=Combined(
                        operator="+",
                        parts=(
                            Ellipsoid((0.3, 0.3), (0.1, 0.1)),
                            Ellipsoid((-0.3, 0.3), (0.1, 0.1)),
                            Ellipsoid((0.3, -0.3), (0.1, 0.1)),
                            Ellipsoid((-0.3, -0.3), (0.1, 0.1)),
                        ),
                    ),
                ),
            ),
            form=Form("boundary", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 0 on holes",
            line=9,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, where=OnEdge(Box((-0.5, -0.5), (0.5, 0.5)))),
            form=Form("boundary_2", probes=(Probe((Need("u", "u", (0, 0)),)),)),
            source="u = 1 on square",
            line=10,
        ),
    ),
    reference="reference/poisson.csv",
    files=("reference/poisson.csv",),
)
