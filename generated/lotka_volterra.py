# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule

FORMAT = 4
DIGESTS = ()


class LotkaVolterraResiduals(ResidualModule):
    spec = "../specs/lotka_volterra.pde"
    source = (
        "# Predator and prey, populations near 100\n"
        "time t in [0, 10]\n"
        "field r, p\n"
        "\n"
        "r' = 2*r - 0.04*r*p\n"
        "p' = 0.02*r*p - 1.06*p\n"
        "r(0) = 100\n"
        "p(0) = 15\n"
        "\n"
        "reference \"reference/lotka_volterra.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # r' = 2*r - 0.04*r*p
    def equation(self, at: Inputs) -> Outputs:
        p, r, r_t = at["p"], at["r"], at["r_t"]
        return (r_t + 0.04 * p * r - 2 * r,)

    # p' = 0.02*r*p - 1.06*p
    def equation_2(self, at: Inputs) -> Outputs:
        p, p_t, r = at["p"], at["p_t"], at["r"]
        return (p_t + 1.06 * p - 0.02 * p * r,)

    # r(0) = 100
    def initial(self, at: Inputs) -> Outputs:
        r = at["r"]
        return (r - 100,)

    # p(0) = 15
    def initial_2(self, at: Inputs) -> Outputs:
        p = at["p"]
        return (p - 15,)


LotkaVolterraResiduals.layout = Layout(
    name="lotka_volterra",
    domain=Domain((Axis("t", "time", 0.0, 10.0),)),
    fields=(Field("r", ("t",)), Field("p", ("t",))),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("p", "p", (0,)), Need("r", "r", (0,)), Need("r_t", "r", (1,))),
                    ),
                ),
            ),
            source="r' = 2*r - 0.04*r*p",
            line=5,
        ),
        Term(
            label="equation_2",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation_2",
                probes=(
                    Probe(
                        needs=(Need("p", "p", (0,)), Need("p_t", "p", (1,)), Need("r", "r", (0,))),
                    ),
                ),
            ),
            source="p' = 0.02*r*p - 1.06*p",
            line=6,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("r", "r", (0,)),)),)),
            source="r(0) = 100",
            line=7,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("p", "p", (0,)),)),)),
            source="p(0) = 15",
            line=8,
        ),
    ),
    reference="reference/lotka_volterra.csv",
    files=("reference/lotka_volterra.csv",),
)
