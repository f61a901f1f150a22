"""What a sweep varies, and the cells that follow from it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from pdec import settings
from pdec.errors import InputError

MOST_CELLS = 10_000
_LAYERS_HINT = "put each network's widths in brackets, as in 'layers=[20,20],[40,40,40],none'"


@dataclass(frozen=True)
class Factor:
    """`label` is the name as it was typed, which may say `const.` or `train.` before `name`."""

    label: str
    name: str
    is_setting: bool
    levels: tuple[str, ...]


@dataclass(frozen=True)
class Cell:
    """One training. Cells with the same `problem` and `levels` differ in their seed alone."""

    spec: Path
    problem: str
    levels: tuple[str, ...]
    flags: dict[str, object]
    constants: dict[str, str]
    title: str


@dataclass(frozen=True)
class Grid:
    """`flags` and `constants` hold for every cell."""

    specs: tuple[Path, ...]
    factors: tuple[Factor, ...] = ()
    flags: Mapping[str, object] = field(default_factory=dict)
    constants: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len({spec.resolve() for spec in self.specs}) < len(self.specs):
            raise InputError("a spec is given twice")
        taken = {(True, name) for name in self.flags} | {(False, n) for n in self.constants}
        for factor in self.factors:
            if (factor.is_setting, factor.name) in taken:
                raise InputError(f"{factor.name} is given twice: fix it or vary it, once")
            taken.add((factor.is_setting, factor.name))
        count = len(self.specs) * math.prod(len(factor.levels) for factor in self.factors)
        if count > MOST_CELLS:
            raise InputError(f"a sweep may have {MOST_CELLS:,} cells, and this has {count:,}")

    @property
    def compared(self) -> tuple[Factor, ...]:
        """The factors that a table shows, as opposed to the seed, which it averages over."""
        return tuple(f for f in self.factors if not (f.is_setting and f.name == "seed"))

    @property
    def problems(self) -> tuple[str, ...]:
        stems = tuple(spec.stem for spec in self.specs)
        return stems if len(set(stems)) == len(stems) else tuple(map(str, self.specs))

    def cells(self) -> list[Cell]:
        """Seed by seed, so that a sweep that is cut short has a whole table early."""
        seeds = [factor for factor in self.factors if factor not in self.compared]
        return [
            self._cell(spec, problem, [*zip(self.compared, levels, strict=True), *seed])
            for seed in product(*([(f, level) for level in f.levels] for f in seeds))
            for spec, problem in zip(self.specs, self.problems, strict=True)
            for levels in product(*(factor.levels for factor in self.compared))
        ]

    def _cell(self, spec: Path, problem: str, chosen: Sequence[tuple[Factor, str]]) -> Cell:
        flags = settings.parse({f.name: level for f, level in chosen if f.is_setting})
        constants = {f.name: level for f, level in chosen if not f.is_setting}
        return Cell(
            spec,
            problem,
            tuple(level for _, level in chosen[: len(self.compared)]),
            {**self.flags, **flags},
            {**self.constants, **constants},
            " ".join([problem, *(f"{f.label}={level}" for f, level in chosen)]),
        )


def read_factor(label: str, text: str) -> Factor:
    """The two sides of `--vary NAME=A,B,…`."""
    name = label.removeprefix("const.").removeprefix("train.")
    is_setting = label.startswith("train.") or label in settings.NAMES
    levels = _split(text)
    if not levels:
        raise InputError(f"--vary {label} has no values")
    layered = is_setting and name == "layers"
    if layered and any(len(level.split()) > 1 and level[0] not in "([" for level in levels):
        raise InputError(f"--vary layers={text} can be read in two ways; {_LAYERS_HINT}")
    values = [settings.parse({name: v})[name] if is_setting else _value(v) for v in levels]
    if len(set(values)) < len(values):
        raise InputError(f"--vary {label} gives a value twice" + f"; {_LAYERS_HINT}" * layered)
    return Factor(label, name, is_setting, levels)


def seed_factor(count: int) -> Factor:
    if not 1 <= count <= MOST_CELLS:
        raise InputError(f"--seeds must be from 1 to {MOST_CELLS:,}, not {count}")
    return Factor("seed", "seed", True, tuple(map(str, range(count))))


def _value(level: str) -> float | str:
    try:
        return float(level)
    except ValueError:
        return level


def _split(text: str) -> tuple[str, ...]:
    """At semicolons if there are any, and otherwise at the commas outside brackets."""
    if ";" in text:
        parts = text.split(";")
    else:
        parts, depth, start = [], 0, 0
        for position, character in enumerate(text):
            depth += (character in "([") - (character in ")]")
            if character == "," and depth == 0:
                parts.append(text[start:position])
                start = position + 1
        if depth:
            raise InputError(f"the brackets in '{text}' do not match")
        parts.append(text[start:])
    return tuple(part.strip() for part in parts if part.strip())
