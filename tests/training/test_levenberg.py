import pytest
import torch

from pdec.training.levenberg import Descent, descend


def vector(*values):
    return torch.tensor(values, dtype=torch.float64)


def rosenbrock(w):
    return torch.stack([10 * (w[1] - w[0] ** 2), 1 - w[0]])


class Linearised:
    def __init__(self, residual, weights):
        self.matrix = torch.autograd.functional.jacobian(residual, weights)
        self.residual = residual(weights)
        self.gradient = self.vjp(self.residual)

    def factor(self, damping):
        identity = torch.eye(len(self.gradient), dtype=torch.float64)
        return lambda b: torch.linalg.solve(self.matrix.T @ self.matrix + damping * identity, b)

    def jvp(self, step):
        return self.matrix @ step

    def vjp(self, rows):
        return rows @ self.matrix

    def gram_times(self, step):
        return self.vjp(self.jvp(step))


def path(residual, start, steps):
    states = [Descent(start, 1e-2)]
    for _ in range(steps):
        states.append(descend(residual, Linearised(residual, states[-1].weights), states[-1]))
    return states[1:]


@pytest.mark.parametrize("start", [(-1.2, 1.0), (3.0, -4.0), (0.0, 0.0)])
def test_rosenbrock_is_solved_without_a_step_uphill(start):
    states = path(rosenbrock, vector(*start), 40)
    losses = [state.loss for state in states]
    assert losses == sorted(losses, reverse=True)
    assert losses == pytest.approx([float(rosenbrock(s.weights).square().sum()) for s in states])
    assert states[-1].weights.tolist() == pytest.approx([1, 1], abs=1e-10)


def test_no_step_is_taken_from_a_minimum():
    (state,) = path(rosenbrock, vector(1, 1), 1)
    assert (state.weights.tolist(), state.loss, state.velocity) == ([1, 1], 0, None)


def test_a_step_to_where_the_residual_is_undefined_is_shortened():
    # From 10, the undamped step for log(w) = 0 lands at -13.
    assert path(torch.log, vector(10), 40)[-1].weights.item() == pytest.approx(1, abs=1e-10)
