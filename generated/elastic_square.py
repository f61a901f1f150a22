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


class ElasticSquareResiduals(ResidualModule):
    spec = "../specs/elastic_square.pde"
    source = (
        "# Elastic square under a body force, clamped below and free elsewhere\n"
        "space x in [0, 1], y in [0, 1]\n"
        "field u, v\n"
        "let U = (u, v)\n"
        "let e = sym(grad(U))\n"
        "let sigma = 110*tr(e)*Id + 160*e\n"
        "\n"
        "div(sigma) = (0, 200)\n"
        "clamped: U = 0                   on y = 0\n"
        "free:    dot(normal, sigma) = 0  on rest\n"
        "\n"
        "reference \"reference/elastic_square.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # div(sigma) = (0, 200)
    def equation(self, at: Inputs) -> Outputs:
        u_xx, u_xy, u_yy, v_xx, v_xy = at["u_xx"], at["u_xy"], at["u_yy"], at["v_xx"], at["v_xy"]
        v_yy = at["v_yy"]
        return (80 * u_yy + 190 * v_xy + 270 * u_xx, 80 * v_xx + 190 * u_xy + 270 * v_yy - 200)

    # clamped: U = 0 on y = 0
    def clamped(self, at: Inputs) -> Outputs:
        u, v = at["u"], at["v"]
        return (u, v)

    # free: dot(normal, sigma) = 0 on rest
    def free(self, at: Inputs) -> Outputs:
        normal_x, normal_y, u_x, u_y = at["normal.x"], at["normal.y"], at["u_x"], at["u_y"]
        v_x, v_y = at["v_x"], at["v_y"]
        _1 = 80 * normal_y
        _2 = 80 * normal_x
        return (
            _1 * u_y + _1 * v_x + 110 * v_y * normal_x + 270 * u_x * normal_x,
            _2 * u_y + _2 * v_x + 110 * u_x * normal_y + 270 * v_y * normal_y,
        )


ElasticSquareResiduals.layout = Layout(
    name="elastic_square",
    domain=Domain((Axis("x", "space", 0.0, 1.0), Axis("y", "space", 0.0, 1.0))),
    fields=(Field("u", ("x", "y")), Field("v", ("x", "y"))),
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
                            Need("u_xx", "u", (2, 0)),
                            Need("u_xy", "u", (1, 1)),
                            Need("u_yy", "u", (0, 2)),
                            Need("v_xx", "v", (2, 0)),
                            Need("v_xy", "v", (1, 1)),
                            Need("v_yy", "v", (0, 2)),
                        ),
                    ),
                ),
                size=2,
            ),
            source="div(sigma) = (0, 200)",
            line=8,
        ),
        Term(
            label="clamped",
            kind="condition",
            place=Place(boundary=True, where=Compare("y", "=", 0.0)),
            form=Form(
                method="clamped",
                probes=(Probe((Need("u", "u", (0, 0)), Need("v", "v", (0, 0)))),),
                size=2,
            ),
            source="clamped: U = 0 on y = 0",
            line=9,
        ),
        Term(
            label="free",
            kind="condition",
            place=Place(boundary=True, where=Not(AnyOf((Compare("y", "=", 0.0),)))),
            form=Form(
                method="free",
                probes=(
                    Probe(
                        needs=(
                            Need("u_x", "u", (1, 0)),
                            Need("u_y", "u", (0, 1)),
                            Need("v_x", "v", (1, 0)),
                            Need("v_y", "v", (0, 1)),
                        ),
                    ),
                ),
                size=2,
            ),
            source="free: dot(normal, sigma) = 0 on rest",
            line=10,
        ),
    ),
    reference="reference/elastic_square.csv",
    files=("reference/elastic_square.csv",),
)
