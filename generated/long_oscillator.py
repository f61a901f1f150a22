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


class LongOscillatorResiduals(ResidualModule):
    spec = "../specs/long_oscillator.pde"
    source = (
        "# Harmonic oscillator over 135 periods, with its data at an interior point\n"
        "space x in [-300, 300]\n"
        "field y\n"
        "\n"
        "y''/2 + y = 0\n"
        "y(0) = 1\n"
        "y'(0) = 0\n"
        "\n"
        "reference \"reference/long_oscillator.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # y''/2 + y = 0
    def equation(self, at: Inputs) -> Outputs:
        y, y_xx = at["y"], at["y_xx"]
        return (y + y_xx / 2,)

    # y(0) = 1
    def condition(self, at: Inputs) -> Outputs:
        y = at["y"]
        return (y - 1,)

    # y'(0) = 0
    def condition_2(self, at: Inputs) -> Outputs:
        y_x = at["y_x"]
        return (y_x,)


LongOscillatorResiduals.layout = Layout(
    name="long_oscillator",
    domain=Domain((Axis("x", "space", -300.0, 300.0),)),
    fields=(Field("y", ("x",)),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(Probe((Need("y", "y", (0,)), Need("y_xx", "y", (2,)))),),
            ),
            source="y''/2 + y = 0",
            line=5,
        ),
        Term(
            label="condition",
            kind="condition",
            place=Place(fixed=(("x", 0.0),)),
            form=Form("condition", probes=(Probe((Need("y", "y", (0,)),)),)),
            source="y(0) = 1",
            line=6,
        ),
        Term(
            label="condition_2",
            kind="condition",
            place=Place(fixed=(("x", 0.0),)),
            form=Form("condition_2", probes=(Probe((Need("y_x", "y", (1,)),)),)),
            source="y'(0) = 0",
            line=7,
        ),
    ),
    reference="reference/long_oscillator.csv",
    files=("reference/long_oscillator.csv",),
)
