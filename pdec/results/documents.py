"""The JSON documents of a run."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Result:
    """What `result.json` holds. A figure that is not finite is `None`."""

    status: str
    seconds: float
    steps: int
    error_estimate: float | None
    errors: dict[str, float | None] = field(default_factory=dict)
    l2_errors: dict[str, float | None] = field(default_factory=dict)
    unknowns: dict[str, dict[str, float | None]] = field(default_factory=dict)
    reports: dict[str, Any] = field(default_factory=dict)
    advice: str = ""

    def document(self) -> dict[str, Any]:
        """Errors appear only where there was a known answer."""
        entries = {"format": FORMAT, **asdict(self)}
        optional = ("errors", "l2_errors", "advice")
        return {key: value for key, value in entries.items() if value or key not in optional}


def finite(value: Any) -> Any:
    """`value` with `None` for each NaN and infinity, which JSON cannot hold."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(value: Any) -> bytes:
    return (json.dumps(finite(value), indent=2, ensure_ascii=False) + "\n").encode()
