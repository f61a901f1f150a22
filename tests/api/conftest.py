import pytest

import pdec

SPECS = {
    "rod": """\
space x in [0, pi]
time t in [0, 0.1]
field u
u_t = u_xx
u = sin(x)  at t = 0
u = 0  on boundary
""",
    "decay": """\
time t in [0, 1]
field y
unknown k = 2
data "decay.csv"
y' = -k*y
y(0) = 1
report last = y(1)
""",
}


@pytest.fixture(scope="session")
def problems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specs")
    (folder / "decay.csv").write_text("t [s],y (mol/l)\n0.5,0.6065306597\n1,0.3678794412\n")
    for name, text in SPECS.items():
        (folder / f"{name}.pde").write_text(text)
    return {name: pdec.compile(folder / f"{name}.pde") for name in SPECS}


@pytest.fixture(scope="session")
def rod(problems):
    """exp(-t) sin(x)."""
    return pdec.train(problems["rod"], tol=1e-7, threads=1)
