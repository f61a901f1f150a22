# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class PoissonNdResiduals(ResidualModule):
    spec = "../specs/poisson_nd.pde"
    source = (
        "# Poisson's equation on the unit cube in d dimensions\n"
        "const d = 10\n"
        "space x[1..d] in [0, 1]\n"
        "field u\n"
        "let g = sum(sin(pi*x[i]/2), i = 1..d)\n"
        "\n"
        "-lap(u) = pi^2/4*g\n"
        "u = g  on boundary\n"
        "\n"
        "exact u = g\n"
    )
    overrides = ()
    constants = (("d", "d"),)

    def __init__(self) -> None:
        super().__init__()
        self.d = 10.0  # fixed when compiled

    # -lap(u) = pi^2/4*g
    def equation(self, at: Inputs) -> Outputs:
        u_x1x1, u_x2x2, u_x3x3, u_x4x4 = at["u_x1x1"], at["u_x2x2"], at["u_x3x3"], at["u_x4x4"]
        u_x5x5, u_x6x6, u_x7x7, u_x8x8 = at["u_x5x5"], at["u_x6x6"], at["u_x7x7"], at["u_x8x8"]
        u_x9x9, u_x10x10, x1, x2, x3 = at["u_x9x9"], at["u_x10x10"], at["x1"], at["x2"], at["x3"]
        x4, x5, x6, x7, x8, x9 = at["x4"], at["x5"], at["x6"], at["x7"], at["x8"], at["x9"]
        x10 = at["x10"]
        _1 = math.pi / 2
        _2 = (
            torch.sin(_1 * x1) + torch.sin(_1 * x2) + torch.sin(_1 * x3) + torch.sin(_1 * x4)
            + torch.sin(_1 * x5) + torch.sin(_1 * x6) + torch.sin(_1 * x7) + torch.sin(_1 * x8)
            + torch.sin(_1 * x9) + torch.sin(_1 * x10)
        )
        return (
            (
                -u_x1x1 - u_x2x2 - u_x3x3 - u_x4x4 - u_x5x5 - u_x6x6 - u_x7x7 - u_x8x8 - u_x9x9
                - u_x10x10 - math.pi**2 / 4 * _2
            ),
        )

    # u = g on boundary
    def boundary(self, at: Inputs) -> Outputs:
        u, x1, x2, x3, x4, x5 = at["u"], at["x1"], at["x2"], at["x3"], at["x4"], at["x5"]
        x6, x7, x8, x9, x10 = at["x6"], at["x7"], at["x8"], at["x9"], at["x10"]
        _1 = math.pi / 2
        return (
            (
                u - torch.sin(_1 * x1) - torch.sin(_1 * x2) - torch.sin(_1 * x3)
                - torch.sin(_1 * x4) - torch.sin(_1 * x5) - torch.sin(_1 * x6) - torch.sin(_1 * x7)
                - torch.sin(_1 * x8) - torch.sin(_1 * x9) - torch.sin(_1 * x10)
            ),
        )

    # exact u = g
    def exact_u(self, at: Inputs) -> Outputs:
        x1, x2, x3, x4, x5, x6 = at["x1"], at["x2"], at["x3"], at["x4"], at["x5"], at["x6"]
        x7, x8, x9, x10 = at["x7"], at["x8"], at["x9"], at["x10"]
        _1 = math.pi / 2
        return (
            (
                torch.sin(_1 * x1) + torch.sin(_1 * x2) + torch.sin(_1 * x3) + torch.sin(_1 * x4)
                + torch.sin(_1 * x5) + torch.sin(_1 * x6) + torch.sin(_1 * x7) + torch.sin(_1 * x8)
                + torch.sin(_1 * x9) + torch.sin(_1 * x10)
            ),
        )


PoissonNdResiduals.layout = Layout(
    name="poisson_nd",
    domain=Domain(
        axes=(
            Axis("x1", "space", 0.0, 1.0),
            Axis("x2", "space", 0.0, 1.0),
            Axis("x3", "space", 0.0, 1.0),
            Axis("x4", "space", 0.0, 1.0),
            Axis("x5", "space", 0.0, 1.0),
            Axis("x6", "space", 0.0, 1.0),
            Axis("x7", "space", 0.0, 1.0),
            Axis("x8", "space", 0.0, 1.0),
            Axis("x9", "space", 0.0, 1.0),
            Axis("x10", "space", 0.0, 1.0),
        ),
    ),
    fields=(Field("u", ("x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10")),),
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
                            Need("u_x1x1", "u", (2, 0, 0, 0, 0, 0, 0, 0, 0, 0)),
                            Need("u_x2x2", "u", (0, 2, 0, 0, 0, 0, 0, 0, 0, 0)),
                            Need("u_x3x3", "u", (0, 0, 2, 0, 0, 0, 0, 0, 0, 0)),
                            Need("u_x4x4", "u", (0, 0, 0, 2, 0, 0, 0, 0, 0, 0)),
                            Need("u_x5x5", "u", (0, 0, 0, 0, 2, 0, 0, 0, 0, 0)),
                            Need("u_x6x6", "u", (0, 0, 0, 0, 0, 2, 0, 0, 0, 0)),
                            Need("u_x7x7", "u", (0, 0, 0, 0, 0, 0, 2, 0, 0, 0)),
                            Need("u_x8x8", "u", (0, 0, 0, 0, 0, 0, 0, 2, 0, 0)),
                            Need("u_x9x9", "u", (0, 0, 0, 0, 0, 0, 0, 0, 2, 0)),
                            Need("u_x10x10", "u", (0, 0, 0, 0, 0, 0, 0, 0, 0, 2)),
                        ),
                        summed=(
                            ((0, 0, 0, 0, 0, 0, 0, 0, 0, 2), -1.0),
                            ((0, 0, 0, 0, 0, 0, 0, 0, 2, 0), -1.0),
                            ((0, 0, 0, 0, 0, 0, 0, 2, 0, 0), -1.0),
                            ((0, 0, 0, 0, 0, 0, 2, 0, 0, 0), -1.0),
                            ((0, 0, 0, 0, 0, 2, 0, 0, 0, 0), -1.0),
                            ((0, 0, 0, 0, 2, 0, 0, 0, 0, 0), -1.0),
                            ((0, 0, 0, 2, 0, 0, 0, 0, 0, 0), -1.0),
                            ((0, 0, 2, 0, 0, 0, 0, 0, 0, 0), -1.0),
                            ((0, 2, 0, 0, 0, 0, 0, 0, 0, 0), -1.0),
                            ((2, 0, 0, 0, 0, 0, 0, 0, 0, 0), -1.0),
                        ),
                    ),
                ),
            ),
            source="-lap(u) = pi^2/4*g",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form(
                method="boundary",
                probes=(Probe((Need("u", "u", (0, 0, 0, 0, 0, 0, 0, 0, 0, 0)),)),),
            ),
            source="u = g on boundary",
            line=8,
        ),
    ),
    exact=(("u", "exact_u"),),
)
