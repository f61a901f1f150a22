# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class StirredReactorResiduals(ResidualModule):
    spec = "../specs/stirred_reactor.pde"
    source = (
        "# Stirred reactor with Arrhenius kinetics after the coolant drops to 280 K\n"
        "time t in [0, 10]\n"
        "field C, T\n"
        "const k0 = 7.2e10, Ta = 8750, UA = 5e4, Tc = 280\n"
        "let r = k0*exp(-Ta/T)*C\n"
        "\n"
        "C' = (1 - C) - r\n"
        "T' = (350 - T) + 5e4/239*r + UA/23900*(Tc - T)\n"
        "C(0) = 0.87725294608097\n"
        "T(0) = 324.475443431599\n"
        "\n"
        "reference \"reference/stirred_reactor.csv\"\n"
    )
    overrides = ()
    constants = (("k0", "k0"), ("Ta", "Ta"), ("UA", "UA"), ("Tc", "Tc"))

    def __init__(
        self,
        *,
        k0: float = 72000000000.0,
        Ta: float = 8750.0,
        UA: float = 50000.0,
        Tc: float = 280.0,
    ) -> None:
        super().__init__()
        self.k0 = k0
        self.Ta = Ta
        self.UA = UA
        self.Tc = Tc

    # C' = (1 - C) - r
    def equation(self, at: Inputs) -> Outputs:
        C, C_t, T = at["C"], at["C_t"], at["T"]
        return (C + C_t + self.k0 * C * torch.exp(-self.Ta / T) - 1,)

    # T' = (350 - T) + 5e4/239*r + UA/23900*(Tc - T)
    def equation_2(self, at: Inputs) -> Outputs:
        C, T, T_t = at["C"], at["T"], at["T_t"]
        return (
            (
                T + T_t - 350 - self.UA / 23900 * (self.Tc - T)
                - 209.20502092050208 * self.k0 * C * torch.exp(-self.Ta / T)
            ),
        )

    # C(0) = 0.87725294608097
    def initial(self, at: Inputs) -> Outputs:
        C = at["C"]
        return (C - 0.87725294608097,)

    # T(0) = 324.475443431599
    def initial_2(self, at: Inputs) -> Outputs:
        T = at["T"]
        return (T - 324.475443431599,)


StirredReactorResiduals.layout = Layout(
    name="stirred_reactor",
    domain=Domain((Axis("t", "time", 0.0, 10.0),)),
    fields=(Field("C", ("t",)), Field("T", ("t",))),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("C", "C", (0,)), Need("C_t", "C", (1,)), Need("T", "T", (0,))),
                    ),
                ),
            ),
            source="C' = (1 - C) - r",
            line=7,
            thresholds=("T",),
        ),
        Term(
            label="equation_2",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation_2",
                probes=(
                    Probe(
                        needs=(Need("C", "C", (0,)), Need("T", "T", (0,)), Need("T_t", "T", (1,))),
                    ),
                ),
            ),
            source="T' = (350 - T) + 5e4/239*r + UA/23900*(Tc - T)",
            line=8,
            thresholds=("T",),
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("C", "C", (0,)),)),)),
            source="C(0) = 0.87725294608097",
            line=9,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("T", "T", (0,)),)),)),
            source="T(0) = 324.475443431599",
            line=10,
        ),
    ),
    reference="reference/stirred_reactor.csv",
    files=("reference/stirred_reactor.csv",),
)
