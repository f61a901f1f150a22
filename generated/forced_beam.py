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


class ForcedBeamResiduals(ResidualModule):
    spec = "../specs/forced_beam.pde"
    source = (
        "# Simply supported steel beam under a harmonic load, starting from rest\n"
        "space x in [0, 0.5]\n"
        "time t in [0, 0.1]\n"
        "field w\n"
        "const E = 2e11, I = 1e-8/3, rho = 7850, A = 4e-4\n"
        "\n"
        "E*I*w_xxxx + rho*A*w_tt = 50000*sin(20*pi*t)\n"
        "w = 0     on boundary\n"
        "w_xx = 0  on boundary\n"
        "w = 0     at t = 0\n"
        "w_t = 0   at t = 0\n"
        "\n"
        "reference \"reference/forced_beam.csv\"\n"
    )
    overrides = ()
    constants = (("E", "E"), ("I", "I"), ("rho", "rho"), ("A", "A"))

    def __init__(
        self,
        *,
        E: float = 200000000000.0,
        I: float = 3.3333333333333334e-09,
        rho: float = 7850.0,
        A: float = 0.0004,
    ) -> None:
        super().__init__()
        self.E = E
        self.I = I
        self.rho = rho
        self.A = A

    # E*I*w_xxxx + rho*A*w_tt = 50000*sin(20*pi*t)
    def equation(self, at: Inputs) -> Outputs:
        t, w_tt, w_xxxx = at["t"], at["w_tt"], at["w_xxxx"]
        return (
            (
                self.A * self.rho * w_tt + self.E * self.I * w_xxxx
                - 50000 * torch.sin(20 * math.pi * t)
            ),
        )

    # w = 0 on boundary
    def boundary(self, at: Inputs) -> Outputs:
        w = at["w"]
        return (w,)

    # w_xx = 0 on boundary
    def boundary_2(self, at: Inputs) -> Outputs:
        w_xx = at["w_xx"]
        return (w_xx,)

    # w = 0 at t = 0
    def initial(self, at: Inputs) -> Outputs:
        w = at["w"]
        return (w,)

    # w_t = 0 at t = 0
    def initial_2(self, at: Inputs) -> Outputs:
        w_t = at["w_t"]
        return (w_t,)


ForcedBeamResiduals.layout = Layout(
    name="forced_beam",
    domain=Domain((Axis("x", "space", 0.0, 0.5), Axis("t", "time", 0.0, 0.1))),
    fields=(Field("w", ("x", "t")),),
    terms=(
        Term(
            label="equation",
            kind="equation",
            place=Place(),
            form=Form(
                method="equation",
                probes=(
                    Probe(
                        needs=(Need("w_tt", "w", (0, 2)), Need("w_xxxx", "w", (4, 0))),
                        summed=(((0, 2), ("mul", "A", "rho")), ((4, 0), ("mul", "E", "I"))),
                    ),
                ),
            ),
            source="E*I*w_xxxx + rho*A*w_tt = 50000*sin(20*pi*t)",
            line=7,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary", probes=(Probe((Need("w", "w", (0, 0)),)),)),
            source="w = 0 on boundary",
            line=8,
        ),
        Term(
            label="boundary_2",
            kind="condition",
            place=Place(boundary=True),
            form=Form("boundary_2", probes=(Probe((Need("w_xx", "w", (2, 0)),)),)),
            source="w_xx = 0 on boundary",
            line=9,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial", probes=(Probe((Need("w", "w", (0, 0)),)),)),
            source="w = 0 at t = 0",
            line=10,
        ),
        Term(
            label="initial_2",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form("initial_2", probes=(Probe((Need("w_t", "w", (0, 1)),)),)),
            source="w_t = 0 at t = 0",
            line=11,
        ),
    ),
    reference="reference/forced_beam.csv",
    files=("reference/forced_beam.csv",),
)
