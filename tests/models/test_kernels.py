"""The radial kernels against their formulas, and at their centres."""

import pytest
import sympy
import torch

from pdec.layout import Need
from pdec.models.kernels import KERNELS, WENDLAND
from pdec.settings import KERNELS as CHOICES

S = sympy.Symbol("s", positive=True)
R = sympy.sqrt(S)
FORMULAS = {
    "gaussian": sympy.exp(-(R**2)),
    "cubic": R**3,
    "tps": R**2 * sympy.log(R) + 1,
    "mq": sympy.sqrt(1 + R**2),
    "imq": 1 / sympy.sqrt(1 + R**2),
    "wendland": (1 - R) ** 8 * (32 * R**3 + 25 * R**2 + 8 * R + 1),
}
RADIAL = [{"embedding": "rbf-compact"}, *({"embedding": "rbf", "kernel": k} for k in CHOICES)]


@pytest.mark.parametrize("name", FORMULAS)
def test_a_kernel_gives_its_first_five_derivatives(agree, name):
    s = torch.tensor([0.0, 0.05, 0.4, 0.93], dtype=torch.float64)
    tower, formula = KERNELS.get(name, WENDLAND).function(s, 5), FORMULAS[name]
    assert len(tower) == 6
    for found in tower:
        agree(found[1:], s.new_tensor([float(formula.subs(S, v)) for v in s[1:].tolist()]))
        formula = formula.diff(S)


def test_the_compact_kernel_is_zero_from_its_rim_on():
    s = torch.tensor([1.0, 1.5, 1e6], dtype=torch.float64)
    assert not torch.stack(WENDLAND.function(s, 10)).any()


@pytest.mark.parametrize("options", RADIAL, ids=str)
def test_derivatives_at_a_centre_are_those_beside_it(build, options):
    _, model = build("tied", **options)
    basis = model.pieces[0].basis
    centres = 1.5 * (basis.arrays["centres"] + 1)
    needs = [Need(f"u{order}", "u", (order,)) for order in range(6)]
    at, beside = model.derivatives(needs, centres), model.derivatives(needs, centres + 1e-4)
    assert at.isfinite().all()
    continuous = int(min(basis.embedding.smoothness, 5))
    for found, near in zip(at[:continuous], beside, strict=False):
        torch.testing.assert_close(found, near, rtol=0, atol=1e-2 * float(near.abs().max()))
