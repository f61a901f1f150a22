"""How often the Lorenz coefficients lie within two reported standard deviations of the truth."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import pdec

SPECS = Path(__file__).resolve().parents[2] / "specs"
NAME = "inverse_lorenz_noisy"
DATA_SETS, NOISE = 20, 0.005


def misses(specs: Path, seed: int) -> list[float]:
    """Each unknown's error over its standard deviation, on a new set of noisy data."""
    generator, data = specs / "reference/generators/observations.py", specs / f"data/{NAME}.csv"
    options = ["lorenz", data, f"--noise={NOISE}", f"--seed={seed}"]
    subprocess.run([sys.executable, generator, *options], check=True, capture_output=True)
    unknowns = pdec.train(specs / f"{NAME}.pde", time=30).result.unknowns
    return [(own["value"] - own["exact"]) / own["std"] for own in unknowns.values()]


def main() -> None:
    with TemporaryDirectory() as folder:
        specs = shutil.copytree(SPECS, Path(folder) / "specs")
        found = np.array([misses(specs, seed) for seed in range(1, DATA_SETS + 1)])
    print(f"within two standard deviations: {(np.abs(found) <= 2).sum()} of {found.size}")
    print(f"root mean square of error over standard deviation: {np.sqrt(np.mean(found**2)):.2f}")


if __name__ == "__main__":
    main()
