"""How to train: the names shared by `pdec train`'s flags, `train` lines and the Python API."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from pdec.errors import InputError

EMBEDDINGS = (
    "auto", "none", "basic", "positional", "fourier", "sinusoidal", "triangle", "gaussian",
    "rbf", "rbf-p", "rbf-compact",
)  # fmt: skip
KERNELS = ("gaussian", "cubic", "tps", "mq", "imq")
ACTIVATIONS = ("tanh", "sin", "gaussian")
OPTIMIZERS = ("lm", "adam", "lbfgs", "adam+lbfgs")
SAMPLINGS = ("even", "uneven")
PRESETS = ("paper",)
PAPER_STEPS = {"adam": 20_000, "lbfgs": 15_000, "adam+lbfgs": 35_000}
CHOICES = {
    "embedding": EMBEDDINGS,
    "kernel": KERNELS,
    "activation": ACTIVATIONS,
    "optimizer": OPTIMIZERS,
    "sampling": SAMPLINGS,
    "preset": PRESETS,
}
COUNTS = {
    "steps": (0, 10**9),
    "seed": (0, 2**32 - 1),
    "features": (1, 16_384),
    "polynomials": (0, 100),
    "points": (1, 10**7),
    "threads": (1, 1024),
}
MOST_SECONDS = 10**7
MOST_LAYERS = 32
MOST_WIDTH = 4096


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
    sampling: str = "even"
    preset: str | None = None
    device: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))


NAMES = tuple(field.name for field in fields(Settings))


def parse(pairs: Mapping[str, str]) -> dict[str, object]:
    """Checked, typed values for `Settings`, from the text of flags or of a `train` line."""
    for name in pairs:
        if name not in NAMES:
            raise InputError(f"there is no setting '{name}'; {_advice(name, NAMES)}")
    return {name: _checked(name, _typed(name, text.strip())) for name, text in pairs.items()}


def with_preset(chosen: Mapping[str, Any]) -> Settings:
    """The chosen settings, and for the others their preset's values or else the defaults."""
    if chosen.get("preset") != "paper":
        return Settings(**chosen)
    paper: dict[str, Any] = {"embedding": "rbf-p", "optimizer": "adam+lbfgs", "points": 10_000}
    if steps := PAPER_STEPS.get(chosen.get("optimizer", paper["optimizer"])):
        paper |= {"steps": steps, "tol": 0.0, "time": MOST_SECONDS}
    return Settings(**{**paper, **chosen})


def _typed(name: str, text: str) -> object:
    if name == "layers":
        if text.lower() in ("0", "none"):
            return ()
        widths = re.split(r"\s*,\s*|\s+", text.strip("()[], "))
        return tuple(map(_number, widths))
    return _number(text) if name in ("tol", "time", *COUNTS) else text.lower()


def _number(text: str) -> int | float | str:
    """Text that is no number stays text, for the check to quote."""
    try:
        value = float(text)
    except ValueError:
        return text
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _checked(name: str, value: Any) -> object:
    if name in CHOICES:
        if not isinstance(value, str) or value not in CHOICES[name]:
            raise InputError(f"there is no {name} '{value}'; {_advice(str(value), CHOICES[name])}")
        return value
    if name in COUNTS:
        return _count(name, value, *COUNTS[name])
    if name == "layers":
        return _layers(value)
    if name == "device":
        if not (isinstance(value, str) and re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,3})?", value)):
            advice = _advice(str(value), ("auto", "cpu", "cuda", "cuda:N"))
            raise InputError(f"there is no device '{value}'; {advice}")
        return value
    if name == "tol":
        if not (_is_real(value) and 0 <= value <= 1):
            raise InputError(f"tol must be a relative error from 0 to 1, like 1e-4, not {value!r}")
    elif not (_is_real(value) and 0 < value <= MOST_SECONDS):
        raise InputError(
            f"time must be a number of seconds above 0 and up to {MOST_SECONDS:,}, not {value!r}"
        )
    return float(value)


def _is_real(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _count(name: str, value: Any, low: int, high: int) -> int:
    if not (_is_real(value) and low <= value <= high and value == int(value)):
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def _layers(value: object) -> tuple[int, ...]:
    if not isinstance(value, tuple | list) or not all(isinstance(w, Integral) for w in value):
        raise InputError("layers must be whole widths like 50,50, or none for no hidden layer")
    if len(value) > MOST_LAYERS:
        raise InputError(f"layers may list at most {MOST_LAYERS} widths, not {len(value)}")
    return tuple(_count("each width in layers", width, 1, MOST_WIDTH) for width in value)


def _advice(word: str, choices: Collection[str]) -> str:
    close = get_close_matches(word.lower(), choices, n=1)
    listed = ", ".join(choices)
    return (
        f"did you mean '{close[0]}'? The choices are {listed}" if close else f"use one of {listed}"
    )
