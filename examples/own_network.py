"""Train your own network against a generated residual module, in your own loop."""

from pathlib import Path

import torch

import pdec

problem = pdec.compile(Path(__file__).with_name("cooling_fin.pde"))

torch.manual_seed(0)
network = torch.nn.Sequential(
    torch.nn.Linear(1, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1)
).double()
physics = pdec.Adapter(problem.module, network, points=64)
optimiser = torch.optim.LBFGS(physics.parameters(), max_iter=50, line_search_fn="strong_wolfe")


def closure():
    optimiser.zero_grad()
    loss = physics()
    loss.backward()
    return loss


for _ in range(4):
    print(f"loss {optimiser.step(closure).item():.1e}")
    physics.resample()

tip = network(torch.ones(1, 1, dtype=torch.float64)).item()
print(f"tip temperature {tip:.4f}")
