"""Points that are sparse along the last coordinate, as in the RBF-PINN paper's Figure 1b."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pdec.geometry import Domain, Place, Sample


def uneven(domain: Domain, place: Place, sample: Sample) -> Sample:
    """The last coordinate takes the values that it has on a grid that is d times coarser along it.

    Such a grid of n points has m = (n d)^(1/d) values on each other axis, and m / d on the last.
    Points stay where they are if they are on a part of the domain, or would leave it.
    """
    count, axes = sample.points.shape
    if place != Place() or axes == 1 or not count:
        return sample
    axis, levels = domain.axes[-1], math.ceil(round((count * axes) ** (1 / axes) / axes, 9))
    level = np.floor((sample.points[:, -1] - axis.low) / axis.extent * levels).clip(0, levels - 1)
    moved = sample.points.copy()
    moved[:, -1] = axis.low + (level + 0.5) / levels * axis.extent
    return replace(sample, points=np.where(domain.contains(moved)[:, None], moved, sample.points))
