"""The same seed, steps and thread count give the same weights."""

import numpy as np
import pytest
import torch

import pdec

NETWORK = {"layers": (6,), "features": 8}
CASES = {
    "splines in windows": ("rod", {"steps": 6}),
    "splines with data": ("decay", {"steps": 12}),
    "network": ("rod", {"steps": 3, **NETWORK}),
    "network by gradients": ("rod", {"steps": 8, "optimizer": "adam+lbfgs", **NETWORK}),
}


def weights(problem, seed=7, **settings):
    # The global generators must play no part.
    torch.seed()
    np.random.seed()
    return pdec.train(problem, tol=0, seed=seed, **settings).model.weights


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("case", CASES)
def test_a_second_run_has_the_same_weights(problems, case, threads):
    name, settings = CASES[case]
    first, second = (weights(problems[name], threads=threads, **settings) for _ in range(2))
    assert first.any() and torch.equal(first, second)


def test_another_seed_gives_other_weights(problems):
    first, second = (weights(problems["rod"], seed, steps=1, **NETWORK) for seed in (1, 2))
    assert not torch.equal(first, second)
