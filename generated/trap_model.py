# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Integral, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class TrapModelResiduals(ResidualModule):
    spec = "../specs/trap_model.pde"
    source = (
        "# Integro-differential trap model; the infinite energy range is cut at 20\n"
        "space E in [0, 20]\n"
        "time t in [0, 1]\n"
        "field P\n"
        "\n"
        "P_t = -exp(-2*E)*P + exp(-E)*integral(exp(-2*E)*P)\n"
        "P = exp(-E)  at t = 0\n"
        "\n"
        "reference \"reference/trap_model.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # an integrand of P_t = -exp(-2*E)*P + exp(-E)*integral(exp(-2*E)*P)
    def equation_integrand(self, at: Inputs) -> Outputs:
        E, P = at["E"], at["P"]
        return (P * torch.exp(-2 * E),)

    # P_t = -exp(-2*E)*P + exp(-E)*integral(exp(-2*E)*P)
    def equation(self, at: Inputs) -> Outputs:
        E, P, P_t, integral_1 = at["E"], at["P"], at["P_t"], at["integral.1"]
        return (P_t + P * torch.exp(-2 * E) - integral_1 * torch.exp(-E),)

    # P = exp(-E) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        E, P = at["E"], at["P"]
        return (P - torch.exp(-E),)


TrapModelResiduals.layout = Layout(
    name="trap_model",
    domain=Domain((Axis("E", "space", 0.0, 20.0), Axis("t", "time", 0.0, 1.0))),
    fields=(Field("P", ("E", "t")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(Probe((Need("P", "P", (0, 0)), Need("P_t", "P", (0, 1)))),),
                integrals=(
                    Integral(
                        name="integral.1",
                        integrand=Form(
                            method="equation_integrand",
                            probes=(Probe((Need("P", "P", (0, 0)),)),),
                        ),
                        depends=("t",),
                        place=Place(),
                    ),
                ),
            ),
            source="P_t = -exp(-2*E)*P + exp(-E)*integral(exp(-2*E)*P)",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("P", "P", (0, 0)),)),)),
            source="P = exp(-E) at t = 0",
            line=7,
        ),
    ),
    reference="reference/trap_model.csv",
    files=("reference/trap_model.csv",),
)
