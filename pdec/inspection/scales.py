"""The scales that training starts from, in words."""

from __future__ import annotations

from pdec.runtime import ResidualModule
from pdec.training.balance import derive_scales, survey
from pdec.training.goals import goals_of


def scale_lines(module: ResidualModule) -> list[str]:
    scales = derive_scales(module, survey(module, goals_of(module)))
    fields = [
        f"{name} {_variation(scales.offsets[name], size)}" for name, size in scales.sizes.items()
    ]
    return fields + [f"{name} starts at {value:.4g}" for name, value in scales.unknowns.items()]


def _variation(offset: float, size: float) -> str:
    middle = offset if abs(offset) > 1e-2 * size else 0.0
    return f"varies by about {float(f'{size:.2g}'):g} around {middle:.4g}"
