# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

import torch

from pdec.geometry.domain import Axis, Domain, Place
from pdec.geometry.predicates import Compare
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class BlackScholesResiduals(ResidualModule):
    spec = "../specs/black_scholes.pde"
    source = (
        "# European call option: the data are given at the final time\n"
        "space S in [0, 150]\n"
        "time t in [0, 1]\n"
        "field V\n"
        "const sigma = 0.2, r = 0.05, K = 50\n"
        "\n"
        "V_t + sigma^2*S^2*V_SS/2 + r*S*V_S - r*V = 0\n"
        "V = max(S - K, 0)            at t = 1\n"
        "V = 0                        on S = 0\n"
        "V = 150 - K*exp(-r*(1 - t))  on S = 150\n"
        "\n"
        "reference \"reference/black_scholes.csv\"\n"
    )
    overrides = ()
    constants = (("sigma", "sigma"), ("r", "r"), ("K", "K"))

    def __init__(self, *, sigma: float = 0.2, r: float = 0.05, K: float = 50.0) -> None:
        super().__init__()
        self.sigma = sigma
        self.r = r
        self.K = K

    # V_t + sigma^2*S^2*V_SS/2 + r*S*V_S - r*V = 0
    def equation(self, at: Inputs) -> Outputs:
        S, V, V_S, V_SS, V_t = at["S"], at["V"], at["V_S"], at["V_SS"], at["V_t"]
        return (V_t + self.r * S * V_S + self.sigma**2 / 2 * S**2 * V_SS - self.r * V,)

    # V = max(S - K, 0) at t = 1
    def condition(self, at: Inputs) -> Outputs:
        S, V = at["S"], at["V"]
        return (V - torch.clamp_min(S - self.K, 0),)

    # V = 0 on S = 0
    def boundary(self, at: Inputs) -> Outputs:
        V = at["V"]
        return (V,)

    # V = 150 - K*exp(-r*(1 - t)) on S = 150
    def boundary_2(self, at: Inputs) -> Outputs:
        V, t = at["V"], at["t"]
        return (V + self.K * torch.exp(-self.r * (1 - t)) - 150,)


BlackScholesResiduals.layout = Layout(
    name="black_scholes",
    domain=Domain((Axis("S", "space", 0.0, 150.0), Axis("t", "time", 0.0, 1.0))),
    fields=(Field("V", ("S", "t")),),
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
                            Need("V", "V", (0, 0)),
                            Need("V_S", "V", (1, 0)),
                            Need("V_t", "V", (0, 1)),
                            Need("V_SS", "V", (2, 0)),
                        ),
                    ),
                ),
            ),
            source="V_t + sigma^2*S^2*V_SS/2 + r*S*V_S - r*V = 0",
            line=7,
        ),
        Term(
            label="condition",
            kind="condition",
            place=Place(fixed=(("t", 1.0),)),
            form=Form("condition", probes=(Probe((Need("V", "V", (0, 0)),)),)),
            source="V = max(S - K, 0) at t = 1",
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True, where=Compare("S", "=", 0.0)),
            form=Form("boundary", probes=(Probe((Need("V", "V", (0, 0)),)),)),
            source="V = 0 on S = 0",
            line=9,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True, where=Compare("S", "=", 150.0)),
            form=Form("boundary_2", probes=(Probe((Need("V", "V", (0, 0)),)),)),
            source="V = 150 - K*exp(-r*(1 - t)) on S = 150",
            line=10,
        ),
    ),
    reference="reference/black_scholes.csv",
    files=("reference/black_scholes.csv",),
)
