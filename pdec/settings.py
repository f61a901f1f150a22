"""How to train: the names shared by `pdec train`'s flags, `train` lines and the Python API."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """`None` leaves the choice to the trainer."""

    tol: float = 1e-4
    time: float = 300.0
    steps: int | None = None
    seed: int = 0
    embedding: str = "auto"
    kernel: str = "gaussian"
    features: int | None = None
    polynomials: int | None = None
    layers: tuple[int, ...] | None = None
    activation: str = "tanh"
    optimizer: str = "lm"
    points: int | None = None
    preset: str | None = None
    device: str = "auto"
    threads: int | None = None
