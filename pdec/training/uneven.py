"""Points that are sparse along the last coordinate, as in the RBF-PINN paper's Figure 1b."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pdec.geometry import Domain, Place, Sample


def uneven(domain: Domain, place: Place, sample: Sample) -> Sample:
    """Of n points in d dimensions, the last coordinate takes n / d evenly spaced values.

    Points stay where they are if they are on a part of the domain, or would leave it.
    """
    count, axes = sample.points.shape
    if place != Place() or axes == 1 or not count:
        return sample
    axis, levels = domain.axes[-1], math.ceil(count / axes)
    level = np.floor((sample.points[:, -1] - axis.low) / axis.extent * levels).clip(0, levels - 1)
    moved = sample.points.copy()
    moved[:, -1] = axis.low + (level + 0.5) / levels * axis.extent
    return replace(sample, points=np.where(domain.contains(moved)[:, None], moved, sample.points))
