"""The adapter on a hand-written module, against derivatives worked out by hand."""

from dataclasses import replace

import pytest
import torch

from pdec.errors import InputError
from pdec.geometry import Axis, Domain, Place
from pdec.layout import Field, Form, Layout, Need, Probe, Term
from pdec.runtime import ResidualModule
from pdec.runtime.adapter import Adapter, autograd_reader
from pdec.runtime.forms import Site

U, U_T, U_XX = Need("u", "u", (0, 0)), Need("u_t", "u", (0, 1)), Need("u_xx", "u", (2, 0))


class Heat(ResidualModule):
    """u_t = u_xx, with the values of x^2 + 2t at the start and on the sides."""

    layout = Layout(
        "heat",
        Domain((Axis("x", "space", 0.0, 1.0), Axis("t", "time", 0.0, 1.0))),
        (Field("u", ("x", "t")),),
        (
            Term("heat", "equation", Place(), Form("heat", (Probe((U_T, U_XX)),))),
            Term("start", "condition", Place(fixed=(("t", 0.0),)), Form("start", (Probe((U,)),))),
            Term("sides", "condition", Place(boundary=True), Form("sides", (Probe((U,)),))),
        ),
    )

    def heat(self, at):
        return (at["u_t"] - at["u_xx"],)

    def start(self, at):
        return (at["u"] - at["x"] ** 2,)

    def sides(self, at):
        return (at["u"] - at["x"] ** 2 - 2 * at["t"],)


class Quadratic(torch.nn.Module):
    def __init__(self, *weights):
        super().__init__()
        self.weights = torch.nn.Parameter(torch.tensor(weights, dtype=torch.float64))

    def forward(self, points):
        x, t = points.T
        return (self.weights[0] + self.weights[1] * x**2 + self.weights[2] * t)[:, None]


def test_mixed_derivatives_up_to_fourth_order():
    layout = replace(Heat.layout, fields=(Field("u", ("x", "t")), Field("v", ("x", "t"))))
    points = torch.rand(5, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    orders = [(i, j) for i in range(5) for j in range(5 - i)]
    needs = [Need("", "v", order) for order in orders] + [Need("", "u", (3, 0))]

    def network(p):
        return torch.stack([p[:, 0], torch.exp(2 * p[:, 0] - 3 * p[:, 1])], dim=1)

    *found, flat = autograd_reader(network, layout)(Site(tuple(needs), points))
    for (i, j), values in zip(orders, found, strict=True):
        torch.testing.assert_close(values, 2**i * (-3) ** j * network(points)[:, 1])
    assert flat.tolist() == [0] * 5


def test_the_loss_sums_each_terms_mean_square():
    adapter = Adapter(Heat(), Quadratic(0.5, 1, 2), points=16)
    with torch.no_grad():
        means = {name: rows.mean().item() for name, rows in adapter.residuals().items()}
    assert means == pytest.approx({"heat": 0, "start": 0.5, "sides": 0.5})
    assert adapter().item() == pytest.approx(0.5)


def test_an_optimiser_finds_the_solution():
    adapter = Adapter(Heat(), Quadratic(1, 0, 0), points=16)
    optimiser = torch.optim.LBFGS(adapter.parameters(), line_search_fn="strong_wolfe")

    def closure():
        optimiser.zero_grad()
        loss = adapter()
        loss.backward()
        return loss

    optimiser.step(closure)
    assert adapter.network.weights.tolist() == pytest.approx([0, 1, 2], abs=1e-4)


def test_points_stay_until_they_are_drawn_again():
    torch.manual_seed(0)
    single = torch.nn.Sequential(torch.nn.Linear(2, 4), torch.nn.Tanh(), torch.nn.Linear(4, 1))
    adapter = Adapter(Heat(), single, points=16)
    first = adapter()
    assert adapter() == first == Adapter(Heat(), single, points=16)()
    adapter.resample()
    assert adapter() != first


def test_a_network_of_the_wrong_width_is_refused():
    with pytest.raises(InputError, match=r"one column for each field \(u\)"):
        Adapter(Heat(), torch.nn.Linear(2, 3))()


def test_what_the_adapter_cannot_do_is_refused():
    class Inverse(Heat):
        layout = replace(Heat.layout, fields=(Field("u", ("x",)),))

    with pytest.raises(InputError, match="only some coordinates are not implemented yet"):
        Adapter(Inverse(), Quadratic(0, 0, 0))
