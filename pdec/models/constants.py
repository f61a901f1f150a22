"""Unknown constants, each moved by one weight of ordinary size."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from pdec.layout import Unknown

# A start on a bound would have no slope, so it moves this share of the way in.
_MARGIN = 1e-3
_NEARLY_ZERO = 1e-4


@dataclass(frozen=True)
class Constant:
    """Free, it is `size * weight`. Between bounds it follows a sine, which never saturates."""

    name: str
    weight: float
    size: float = 1.0
    low: float | None = None
    high: float | None = None
    typical: float = 1.0

    @classmethod
    def start(cls, unknown: Unknown) -> Constant:
        constant = cls(unknown.name, 0.0, 1.0, unknown.low, unknown.high)
        return constant if unknown.start is None else constant.at(unknown.start)

    @property
    def value(self) -> float:
        if self.low is None or self.high is None:
            return self.size * self.weight
        low, high = self._warp(self.low), self._warp(self.high)
        warped = low + (high - low) * (1 + math.sin(self.weight)) / 2
        return math.copysign(math.exp(warped), self.low) if self._logarithmic else warped

    @property
    def free(self) -> bool:
        return self.low is None or self.high is None

    @property
    def on_bound(self) -> bool:
        return not self.free and abs(math.cos(self.weight)) < _MARGIN

    @property
    def unit(self) -> float:
        """What an error in the value is measured against: the value, unless it is nearly zero."""
        if self.low is None or self.high is None:
            return max(abs(self.value), _NEARLY_ZERO * self.typical)
        least = 0.0 if self._logarithmic else _NEARLY_ZERO * (self.high - self.low)
        return max(abs(self.value), least)

    @property
    def slope(self) -> float:
        """The derivative of the value by the weight."""
        if self.low is None or self.high is None:
            return self.size
        slope = (self._warp(self.high) - self._warp(self.low)) * math.cos(self.weight) / 2
        return slope * self.value if self._logarithmic else slope

    def at(self, value: float, size: float = 0.0) -> Constant:
        """With this value, and if it is free, with a weight that counts in units of `size`."""
        if self.low is None or self.high is None:
            size = size or abs(value) or self.size
            return replace(self, weight=value / size, size=size)
        low, high = self._warp(self.low), self._warp(self.high)
        share = (self._warp(min(max(value, self.low), self.high)) - low) / (high - low)
        return replace(self, weight=math.asin(2 * min(max(share, _MARGIN), 1 - _MARGIN) - 1))

    @property
    def _logarithmic(self) -> bool:
        return self.low is not None and self.high is not None and self.low * self.high > 0

    def _warp(self, value: float) -> float:
        return math.log(abs(value)) if self._logarithmic else value
