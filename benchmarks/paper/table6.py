"""Table 6 of the RBF-PINN paper: the size and cost of `--preset paper`'s networks.

The paper's parameters are those of the dense layers. Its FLOPs come out as the multiply-adds of
the matrix products in one evaluation at 10,000 points, so that is what is counted here.
"""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

import pdec
from pdec.models.model import Model

SPEC = Path(__file__).resolve().parents[2] / "specs/diffusion.pde"
POINTS = 10_000

# The settings of each column, and the paper's parameters and FLOPs.
COLUMNS: dict[str, tuple[dict[str, Any], str, str]] = {
    "FF": ({"embedding": "fourier"}, "14.2k", "139.5M"),
    "SF": ({"embedding": "sinusoidal"}, "14.3k", "142.1M"),
    "RBF": ({"embedding": "rbf"}, "14.2k", "139.5M"),
    "RBF-P-5": ({"embedding": "rbf-p", "polynomials": 5}, "14.5k", "142.5M"),
    "RBF-P-10": ({"embedding": "rbf-p", "polynomials": 10}, "14.7k", "145.0M"),
    "RBF-P-15": ({"embedding": "rbf-p", "polynomials": 15}, "14.9k", "147.5M"),
    "RBF-P-20": ({"embedding": "rbf-p", "polynomials": 20}, "15.2k", "150.0M"),
}
HEAD = (
    "Embedding", "Dense parameters", "Paper", "All trained weights",
    "Dense multiply-adds", "Paper's FLOPs", "With the embedding's products",
)  # fmt: skip


def dense_size(model: Model, kinds: str) -> int:
    arrays = [item for piece in model.pieces for item in piece.basis.arrays.items()]
    return sum(array.numel() for name, array in arrays if re.fullmatch(rf"({kinds})\d+", name))


def multiply_adds(model: Model) -> int:
    """Of every matrix product that torch runs. It counts two operations for each."""
    points = torch.rand(POINTS, len(model.layout.domain.axes), dtype=torch.float64)
    with FlopCounterMode(display=False) as counter:
        model.values(points)
    return counter.get_total_flops() // 2


def table() -> str:
    problem = pdec.compile(SPEC)
    rows = [HEAD, ("---",) * len(HEAD)]
    for name, (settings, parameters, flops) in COLUMNS.items():
        model = pdec.train(problem, preset="paper", tol=0, steps=1, points=64, **settings).model
        sizes = f"{dense_size(model, 'matrix|bias'):,}", parameters, f"{len(model.weights):,}"
        dense, whole = dense_size(model, "matrix") * POINTS, multiply_adds(model)
        rows.append((name, *sizes, f"{dense / 1e6:.1f}M", flops, f"{whole / 1e6:.1f}M"))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write DIR/table.md")
    out, text = parser.parse_args().out, table()
    print(text, end="")
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / "table.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
