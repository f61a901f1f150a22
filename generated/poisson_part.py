# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.meshes import Mesh
from pdec.geometry.predicates import AnyOf, Compare, Not
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = (
    (
        "parts/bracket.stl",
        "fc23d432a1f6a7131eefcdb87e29a09563cb6fcd5ab1d0a98ad737b2e0bab577",
    ),
)


class PoissonPartResiduals(ResidualModule):
    spec = "../specs/poisson_part.pde"
    source = (
        "# Poisson's equation in a part read from an STL file, with a manufactured solution\n"
        "region part = mesh(\"parts/bracket.stl\")\n"
        "space x, y, z in part\n"
        "field u\n"
        "let g = exp(x)*sin(3*y)*cos(2*z)\n"
        "\n"
        "-lap(u) = 12*g\n"
        "dn(u) = 0  on z = 0\n"
        "u = g  on rest\n"
        "\n"
        "exact u = exp(x)*sin(3*y)*cos(2*z)\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # -lap(u) = 12*g
    def equation(self, at: Inputs) -> Outputs:
        u_xx, u_yy, u_zz, x, y, z = at["u_xx"], at["u_yy"], at["u_zz"], at["x"], at["y"], at["z"]
        return (-u_xx - u_yy - u_zz - 12 * torch.exp(x) * torch.cos(2 * z) * torch.sin(3 * y),)

    # dn(u) = 0 on z = 0
    def boundary(self, at: Inputs) -> Outputs:
        normal_x, normal_y, normal_z = at["normal.x"], at["normal.y"], at["normal.z"]
        u_x, u_y, u_z = at["u_x"], at["u_y"], at["u_z"]
        return (u_x * normal_x + u_y * normal_y + u_z * normal_z,)

    # u = g on rest
    def boundary_2(self, at: Inputs) -> Outputs:
        u, x, y, z = at["u"], at["x"], at["y"], at["z"]
        return (u - torch.exp(x) * torch.cos(2 * z) * torch.sin(3 * y),)

    # exact u = exp(x)*sin(3*y)*cos(2*z)
    def exact_u(self, at: Inputs) -> Outputs:
        x, y, z = at["x"], at["y"], at["z"]
        return (torch.exp(x) * torch.cos(2 * z) * torch.sin(3 * y),)


PoissonPartResiduals.layout = Layout(
    name="poisson_part",
    domain=Domain(
        axes=(
            Axis("x", "space", -0.5, 0.5),
            Axis("y", "space", -0.5, 0.5),
            Axis("z", "space", 0.0, 0.4),
        ),
        region=Mesh("parts/bracket.stl", "02448306be2b2d18"),
    ),
    fields=(Field("u", ("x", "y", "z")),),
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
                            Need("u_xx", "u", (2, 0, 0)),
                            Need("u_yy", "u", (0, 2, 0)),
                            Need("u_zz", "u", (0, 0, 2)),
                        ),
                        summed=(((0, 0, 2), -1.0), ((0, 2, 0), -1.0), ((2, 0, 0), -1.0)),
                    ),
                ),
            ),
            source="-lap(u) = 12*g",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, where=Compare("z", "=", 0.0)),
            form=Form(
                method="boundary",
                probes=(
                    Probe(
                        needs=(
                            Need("u_x", "u", (1, 0, 0)),
                            Need("u_y", "u", (0, 1, 0)),
                            Need("u_z", "u", (0, 0, 1)),
                        ),
                    ),
                ),
            ),
            source="dn(u) = 0 on z = 0",
            line=8,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, where=Not(AnyOf((Compare("z", "=", 0.0),)))),
            form=Form("boundary_2", probes=(Probe((Need("u", "u", (0, 0, 0)),)),)),
            source="u = g on rest",
            line=9,
        ),
    ),
    exact=(("u", "exact_u"),),
    files=("parts/bracket.stl",),
)
