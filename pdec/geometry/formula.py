"""Closed-form expressions as data, so that a stored run can evaluate them without running code."""

from __future__ import annotations

from typing import Any, TypeAlias

# A number, a coordinate's name, or `(operation, operand, ...)`, such as ("add", "x", -0.5).
Formula: TypeAlias = float | str | tuple[Any, ...]
