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
from pdec.runtime.functions import sech

FORMAT = 4
DIGESTS = ()


class NonlinearSchrodingerResiduals(ResidualModule):
    spec = "../specs/nonlinear_schrodinger.pde"
    source = (
        "# Nonlinear Schrodinger breather, with end values from the whole-line solution\n"
        "space x in [-5, 5]\n"
        "time t in [0, pi/2]\n"
        "complex field h\n"
        "let ends = 4*exp(1j*t/2)*(cosh(15) + 3*exp(4*1j*t)*cosh(5))/(cosh(20) + 4*cosh(10) + 3*cos(4*t))\n"
        "\n"
        "1j*h_t + h_xx/2 + abs(h)^2*h = 0\n"
        "h = 2*sech(x)  at t = 0\n"
        "h = ends       on boundary\n"
        "\n"
        "reference \"reference/nonlinear_schrodinger.csv\"\n"
    )
    overrides = ()
    constants = ()

    def __init__(self) -> None:
        super().__init__()

    # 1j*h_t + h_xx/2 + abs(h)^2*h = 0
    def equation(self, at: Inputs) -> Outputs:
        h_im, h_im_t, h_im_xx, h_re = at["h.im"], at["h.im_t"], at["h.im_xx"], at["h.re"]
        h_re_t, h_re_xx = at["h.re_t"], at["h.re_xx"]
        return (
            h_re**3 + h_re_xx / 2 + h_re * h_im**2 - h_im_t,
            h_re_t + h_im**3 + h_im_xx / 2 + h_im * h_re**2,
        )

    # h = 2*sech(x) at t = 0
    def initial(self, at: Inputs) -> Outputs:
        h_im, h_re, x = at["h.im"], at["h.re"], at["x"]
        return (h_re - 2 * sech(x), h_im)

    # h = ends on boundary
    def boundary(self, at: Inputs) -> Outputs:
        h_im, h_re, t = at["h.im"], at["h.re"], at["t"]
        _1 = math.cosh(5)
        _2 = 4 * t
        _3 = 3 * torch.cos(_2)
        _4 = _1 * _3 + math.cosh(15)
        _5 = t / 2
        _6 = torch.cos(_5)
        _7 = torch.sin(_5)
        _8 = 3 * _1 * torch.sin(_2)
        _9 = 4 / (_3 + (math.cosh(20) + 4 * math.cosh(10)))
        return (h_re - _9 * (_4 * _6 - _7 * _8), h_im - _9 * (_4 * _7 + _6 * _8))


NonlinearSchrodingerResiduals.layout = Layout(
    name="nonlinear_schrodinger",
    domain=Domain((Axis("x", "space", -5.0, 5.0), Axis("t", "time", 0.0, 1.5707963267948966))),
    fields=(Field("h.re", ("x", "t")), Field("h.im", ("x", "t"))),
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
                            Need("h.im", "h.im", (0, 0)),
                            Need("h.im_t", "h.im", (0, 1)),
                            Need("h.im_xx", "h.im", (2, 0)),
                            Need("h.re", "h.re", (0, 0)),
                            Need("h.re_t", "h.re", (0, 1)),
                            Need("h.re_xx", "h.re", (2, 0)),
                        ),
                    ),
                ),
                size=2,
            ),
            source="1j*h_t + h_xx/2 + abs(h)^2*h = 0",
            line=7,
        ),
        Term(
            label="initial",
            kind="condition",
            place=Place(fixed=(("t", 0.0),)),
            form=Form(
                method="initial",
                probes=(Probe((Need("h.im", "h.im", (0, 0)), Need("h.re", "h.re", (0, 0)))),),
                size=2,
            ),
            source="h = 2*sech(x) at t = 0",
            line=8,
        ),
        Term(
            label="boundary",
            kind="condition",
            place=Place(boundary=True),
            form=Form(
                method="boundary",
                probes=(Probe((Need("h.im", "h.im", (0, 0)), Need("h.re", "h.re", (0, 0)))),),
                size=2,
            ),
            source="h = ends on boundary",
            line=9,
        ),
    ),
    reference="reference/nonlinear_schrodinger.csv",
    files=("reference/nonlinear_schrodinger.csv",),
)
