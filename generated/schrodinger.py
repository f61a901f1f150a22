# Written by `pdec compile`. Change the spec, not this file.
"""Each method gives the residuals of one line of the spec: its left side minus its right.

The layout, at the end, says where each must vanish and which derivatives it reads. Its bounds and
sizes are fixed: to change a constant that they depend on, compile again with `--set`.
"""

from __future__ import annotations

from pdec.geometry.domain import Axis, Domain, Place
from pdec.layout.records import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import Inputs, Outputs, ResidualModule
from pdec.runtime.functions import sech

FORMAT = 4
DIGESTS = ()


class SchrodingerResiduals(ResidualModule):
    spec = "../specs/schrodinger.pde"
    source = (
        "# Nonlinear Schrodinger breather on a ring\n"
        "space x in [-5, 5]\n"
        "time t in [0, pi/2]\n"
        "complex field h\n"
        "\n"
        "1j*h_t + h_xx/2 + abs(h)^2*h = 0\n"
        "h = 2*sech(x)  at t = 0\n"
        "periodic x\n"
        "\n"
        "reference \"reference/schrodinger.csv\"\n"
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

    # periodic x
    def periodic_x(self, at: Inputs) -> Outputs:
        h_im, h_im_1, h_im_x, h_im_x_1 = at["h.im"], at["h.im@1"], at["h.im_x"], at["h.im_x@1"]
        h_re, h_re_1, h_re_x, h_re_x_1 = at["h.re"], at["h.re@1"], at["h.re_x"], at["h.re_x@1"]
        return (h_re - h_re_1, h_re_x - h_re_x_1, h_im - h_im_1, h_im_x - h_im_x_1)


SchrodingerResiduals.layout = Layout(
    name="schrodinger",
    domain=Domain(
        axes=(Axis("x", "space", -5.0, 5.0, periodic=True), Axis("t", "time", 0.0, 1.5707963267948966)),
    ),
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
            line=6,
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
            line=7,
        ),
        Term(
            label="periodic_x",
            kind="periodic",
            place=Place(fixed=(("x", -5.0),)),
            form=Form(
                method="periodic_x",
                probes=(
                    Probe(
                        needs=(
                            Need("h.im", "h.im", (0, 0)),
                            Need("h.im_x", "h.im", (1, 0)),
                            Need("h.re", "h.re", (0, 0)),
                            Need("h.re_x", "h.re", (1, 0)),
                        ),
                    ),
                    Probe(
                        needs=(
                            Need("h.im@1", "h.im", (0, 0)),
                            Need("h.im_x@1", "h.im", (1, 0)),
                            Need("h.re@1", "h.re", (0, 0)),
                            Need("h.re_x@1", "h.re", (1, 0)),
                        ),
                        moves=(("x", 5.0),),
                    ),
                ),
                size=4,
            ),
            source="periodic x",
        ),
    ),
    reference="reference/schrodinger.csv",
    files=("reference/schrodinger.csv",),
)
