import numpy as np
import pytest
import torch

import pdec
from pdec.layout import Need
from pdec.settings import EMBEDDINGS


def slope(values, x):
    return torch.autograd.grad(values.sum(), x, create_graph=True)[0]


def line(low, high, count, dtype=torch.float64):
    return torch.linspace(low, high, count, dtype=dtype, requires_grad=True)


def test_a_spline_has_the_true_derivatives_up_to_its_ends(rod):
    x, t = line(0, np.pi, 9), line(0, 0.1, 9)
    u = rod(x=x, t=t)["u"]
    assert u.detach().numpy() == pytest.approx(rod(x=x.tolist(), t=t.tolist())["u"], abs=1e-14)
    assert slope(slope(u, x), t).tolist() == pytest.approx(
        (-(-t).exp() * x.cos()).tolist(), abs=1e-3
    )
    for order in range(1, 4):
        u, truth = slope(u, x), (-t).exp() * (x + order * np.pi / 2).sin()
        assert u.tolist() == pytest.approx(truth.tolist(), abs=10.0 ** (order - 6))


@pytest.mark.filterwarnings("ignore:.* embedding")
@pytest.mark.parametrize("embedding", EMBEDDINGS)
def test_autograd_agrees_with_the_models_own_jets(problems, rod, embedding):
    network = {"embedding": embedding, "layers": (4,), "features": 8, "points": 64}
    solution = (
        rod if embedding == "auto" else pdec.train(problems["rod"], tol=0, steps=0, **network)
    )
    x, t = line(0.1, 3, 5), line(0.013, 0.09, 5)
    u, points = solution(x=x, t=t)["u"], torch.stack([x, t], 1).detach()
    for order in range(1, 8 if solution is rod else 5):
        u = slope(u, x)
        (truth,) = solution.model.derivatives([Need("u", "u", (order, 0))], points)
        assert u.tolist() == pytest.approx(truth.tolist(), rel=1e-6, abs=1e-9)


def test_tensors_broadcast_with_arrays_and_keep_their_type(rod):
    x = line(0, np.pi, 3, torch.float32)
    u = rod(x=x[:, None], t=np.array([0, 0.1]))["u"]
    assert (u.shape, u.dtype) == ((3, 2), torch.float32)
    assert slope(u[:, 0], x).tolist() == pytest.approx([1, 0, -1], abs=1e-4)
    assert rod(x=torch.tensor(1), t=0)["u"].dtype == torch.float64
    assert rod(x=torch.zeros(0), t=0)["u"].shape == (0,)
    assert rod(x=np.float32(np.pi), t=np.float32(0.1))["u"] == pytest.approx(0, abs=1e-6)


def test_a_point_outside_spoils_no_other_gradient(rod):
    x = torch.tensor([1.0, 4.0, np.nan], requires_grad=True)
    with pytest.warns(UserWarning, match="2 of 3 points"):
        u = rod(x=x, t=0)["u"]
    assert u.isnan().tolist() == [False, True, True]
    assert slope(u.nansum(), x).tolist() == pytest.approx([np.cos(1), 0, 0], abs=1e-5)


@pytest.mark.parametrize("x", [torch.zeros(3), "left", np.array([1j, 0]), torch.tensor(1j)])
def test_bad_coordinates_are_refused(rod, x):
    with pytest.raises(pdec.InputError, match="must be numbers"):
        rod(x=x, t=torch.zeros(2))
