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
DIGESTS = (("data/inverse_rate_constant.csv", "columns:9cc3979d0e0d0b77"),)


class InverseRateConstantResiduals(ResidualModule):
    spec = "../specs/inverse_rate_constant.pde"
    source = (
        "# Find a pre-exponential factor near 1e9 from a semicolon-separated file\n"
        "time t in [1, 2000]\n"
        "field D\n"
        "const arrhenius = 2e-6/7.8e8\n"
        "unknown A in [1e6, 1e10]\n"
        "data \"data/inverse_rate_constant.csv\"\n"
        "\n"
        "D' = -A*arrhenius*D^2\n"
        "D(1) = 1000\n"
        "\n"
        "reference \"reference/inverse_rate_constant.csv\"\n"
        "exact A = 7.8e8\n"
    )
    overrides = ()
    constants = (("arrhenius", "arrhenius"),)

    def __init__(self, *, arrhenius: float = 2.5641025641025638e-15) -> None:
        super().__init__()
        self.arrhenius = arrhenius

    # D' = -A*arrhenius*D^2
    def equation(self, at: Inputs) -> Outputs:
        A, D, D_t = at["A"], at["D"], at["D_t"]
        return (D_t + self.arrhenius * A * D**2,)

    # D(1) = 1000
    def initial(self, at: Inputs) -> Outputs:
        D = at["D"]
        return (D - 1000,)

    # D in data "data/inverse_rate_constant.csv"
    def data_D(self, at: Inputs) -> Outputs:
        D = at["D"]
        return (D,)

    # exact A = 7.8e8
    def exact_A(self, at: Inputs) -> Outputs:
        return (780000000.0,)


InverseRateConstantResiduals.layout = Layout(
    name="inverse_rate_constant",
    domain=Domain((Axis("t", "time", 1.0, 2000.0),)),
    fields=(Field("D", ("t",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(Probe((Need("D", "D", (0,)), Need("D_t", "D", (1,)))),),
            ),
            source="D' = -A*arrhenius*D^2",
            line=8,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 1.0),)),
            form=Form("initial", probes=(Probe((Need("D", "D", (0,)),)),)),
            source="D(1) = 1000",
            line=9,
        ),
    ),
    unknowns=(Unknown("A", low=1000000.0, high=10000000000.0),),
    observations=(
        Observations(
            path="data/inverse_rate_constant.csv",
            columns=(("D", Form("data_D", probes=(Probe((Need("D", "D", (0,)),)),))),),
            depends=(("D", ("t",)),),
        ),
    ),
    exact=(("A", "exact_A"),),
    reference="reference/inverse_rate_constant.csv",
    files=("data/inverse_rate_constant.csv", "reference/inverse_rate_constant.csv"),
)
