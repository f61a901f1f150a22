# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Observations, Probe, Term, Unknown
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = (("data/inverse_lorenz.csv", "columns:68cb5c3797b0ea3d"),)


class InverseLorenzResiduals(ResidualModule):
    spec = "../specs/inverse_lorenz.pde"
    source = (
        "# Find the three coefficients of the Lorenz system from its state at 31 times\n"
        "time t in [0, 3]\n"
        "field x, y, z\n"
        "unknown alpha = 1, beta = 1, rho = 1\n"
        "data \"data/inverse_lorenz.csv\"\n"
        "\n"
        "x' = alpha*(y - x)\n"
        "y' = x*(rho - z) - y\n"
        "z' = x*y - beta*z\n"
        "(x, y, z) = (0, 1, 1.05)  at t = 0\n"
        "\n"
        "exact alpha = 10, beta = 8/3, rho = 15\n"
        "reference \"reference/lorenz.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # x' = alpha*(y - x)
    def equation(self, at: Inputs) -> Outputs:
        alpha, x, x_t, y = at["alpha"], at["x"], at["x_t"], at["y"]
        return (x_t + x * alpha - y * alpha,)

    # y' = x*(rho - z) - y
    def equation_2(self, at: Inputs) -> Outputs:
        rho, x, y, y_t, z = at["rho"], at["x"], at["y"], at["y_t"], at["z"]
        return (y + y_t + x * z - x * rho,)

    # z' = x*y - beta*z
    def equation_3(self, at: Inputs) -> Outputs:
        beta, x, y, z, z_t = at["beta"], at["x"], at["y"], at["z"], at["z_t"]
        return (z_t + z * beta - x * y,)

    # (x, y, z) = (0, 1, 1.05) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        x, y, z = at["x"], at["y"], at["z"]
        return (x, y - 1, z - 1.05)

    # x in data "data/inverse_lorenz.csv"
    def data_x(self, at: Inputs) -> Outputs:
        x = at["x"]
        return (x,)

    # y in data "data/inverse_lorenz.csv"
    def data_y(self, at: Inputs) -> Outputs:
        y = at["y"]
        return (y,)

    # z in data "data/inverse_lorenz.csv"
    def data_z(self, at: Inputs) -> Outputs:
        z = at["z"]
        return (z,)

    # exact alpha = 10
    def exact_alpha(self, at: Inputs) -> Outputs:
        return (10,)

    # exact beta = 8/3
    def exact_beta(self, at: Inputs) -> Outputs:
        return (8 / 3,)

    # exact rho = 15
    def exact_rho(self, at: Inputs) -> Outputs:
        return (15,)


InverseLorenzResiduals.layout = Layout(
    name="inverse_lorenz",
    domain=Domain((Axis("t", "time", 0.0, 3.0),)),
    fields=(Field("x", ("t",)), Field("y", ("t",)), Field("z", ("t",))),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("x", "x", (0,)), Need("x_t", "x", (1,)), Need("y", "y", (0,))),
                    ),
                ),
            ),
            source="x' = alpha*(y - x)",
            line=7,
        ),
        Term(
            label="equation_2",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation_2",
                probes=(
                    Probe(
                        needs=(
                            Need("x", "x", (0,)),
                            Need("y", "y", (0,)),
                            Need("y_t", "y", (1,)),
                            Need("z", "z", (0,)),
                        ),
                    ),
                ),
            ),
            source="y' = x*(rho - z) - y",
            line=8,
        ),
        Term(
            label="equation_3",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation_3",
                probes=(
                    Probe(
                        needs=(
                            Need("x", "x", (0,)),
                            Need("y", "y", (0,)),
                            Need("z", "z", (0,)),
                            Need("z_t", "z", (1,)),
                        ),
                    ),
                ),
            ),
            source="z' = x*y - beta*z",
            line=9,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form(
                method="initial",
                probes=(
                    Probe(
                        needs=(Need("x", "x", (0,)), Need("y", "y", (0,)), Need("z", "z", (0,))),
                    ),
                ),
                size=3,
            ),
            source="(x, y, z) = (0, 1, 1.05) at t = 0",
            line=10,
        ),
    ),
    unknowns=(Unknown("alpha", start=1.0), Unknown("beta", start=1.0), Unknown("rho", start=1.0)),
    observations=(
        Observations(
            path="data/inverse_lorenz.csv",
            columns=(
                ("x", Form("data_x", probes=(Probe((Need("x", "x", (0,)),)),))),
                ("y", Form("data_y", probes=(Probe((Need("y", "y", (0,)),)),))),
                ("z", Form("data_z", probes=(Probe((Need("z", "z", (0,)),)),))),
            ),
            depends=(("x", ("t",)), ("y", ("t",)), ("z", ("t",))),
        ),
    ),
    exact=(("alpha", "exact_alpha"), ("beta", "exact_beta"), ("rho", "exact_rho")),
    reference="reference/lorenz.csv",
    files=("data/inverse_lorenz.csv", "reference/lorenz.csv"),
)
