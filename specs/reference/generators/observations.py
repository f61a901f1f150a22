"""Observations for the inverse problems. Noise is a share of each column's standard deviation."""

import argparse

import burgers
import lorenz
import numpy as np
from common import Real, write_csv

Columns = dict[str, Real]


def observe_burgers(rng: np.random.Generator) -> tuple[Columns, Columns]:
    x, t = rng.uniform(-1, 1, 5000), rng.uniform(0, 1, 5000)
    return {"x": x, "t": t}, {"u": burgers.values(x, t)}


def observe_lorenz(_: np.random.Generator) -> tuple[Columns, Columns]:
    t = np.linspace(0, 3, 31)
    return {"t": t}, dict(zip("xyz", lorenz.solve(t), strict=True))


PROBLEMS = {"burgers": observe_burgers, "lorenz": observe_lorenz}


def write(problem: str, path: str, noise: float = 0.0, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    points, fields = PROBLEMS[problem](rng)
    noisy = {name: rng.normal(clean, noise * clean.std()) for name, clean in fields.items()}
    write_csv(path, **points, **noisy)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=PROBLEMS)
    parser.add_argument("path", help="the CSV file to write")
    parser.add_argument("--noise", type=float, default=0.0, help="0.01 is one per cent")
    parser.add_argument("--seed", type=int, default=0)
    write(**vars(parser.parse_args()))
