# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import math

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Integral, Layout, Need, Probe, Term, Unknown
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class ParticleInBoxResiduals(ResidualModule):
    spec = "../specs/particle_in_box.pde"
    source = (
        "# Particle in a box: the eigenvalue near 5 and its normalised state\n"
        "space x in [0, 1]\n"
        "field psi\n"
        "unknown E = 5\n"
        "guess psi = x*(1 - x)\n"
        "\n"
        "-psi''/2 = E*psi\n"
        "psi = 0  on boundary\n"
        "integral(psi^2) = 1\n"
        "\n"
        "reference \"reference/particle_in_box.csv\"\n"
        "exact E = pi^2/2\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # -psi''/2 = E*psi
    def equation(self, at: Inputs) -> Outputs:
        E, psi, psi_xx = at["E"], at["psi"], at["psi_xx"]
        return (-E * psi - psi_xx / 2,)

    # psi = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        psi = at["psi"]
        return (psi,)

    # an integrand of integral(psi^2) = 1
    def constraint_integrand(self, at: Inputs) -> Outputs:
        psi = at["psi"]
        return (psi**2,)

    # integral(psi^2) = 1
    def constraint(self, at: Inputs) -> Outputs:
        integral_1 = at["integral.1"]
        return (integral_1 - 1,)

    # guess psi = x*(1 - x)
    def guess_psi(self, at: Inputs) -> Outputs:
        x = at["x"]
        return (x * (1 - x),)

    # exact E = pi^2/2
    def exact_E(self, at: Inputs) -> Outputs:
        return (math.pi**2 / 2,)


ParticleInBoxResiduals.layout = Layout(
    name="particle_in_box",
    domain=Domain((Axis("x", "space", 0.0, 1.0),)),
    fields=(Field("psi", ("x",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(Probe((Need("psi", "psi", (0,)), Need("psi_xx", "psi", (2,)))),),
            ),
            source="-psi''/2 = E*psi",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("psi", "psi", (0,)),)),)),
            source="psi = 0 on boundary",
            line=8,
        ),
        Term(
            label="constraint",
            kind="constraint",
            place=Place(),
            form=Form(
                method="constraint",
                integrals=(
                    Integral(
                        name="integral.1",
                        integrand=Form(
                            method="constraint_integrand",
                            probes=(Probe((Need("psi", "psi", (0,)),)),),
                        ),
                        place=Place(),
                    ),
                ),
            ),
            source="integral(psi^2) = 1",
            line=9,
        ),
    ),
    unknowns=(Unknown("E", start=5.0),),
    guesses=(("psi", "guess_psi"),),
    exact=(("E", "exact_E"),),
    reference="reference/particle_in_box.csv",
    files=("reference/particle_in_box.csv",),
)
