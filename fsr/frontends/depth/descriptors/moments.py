"""Means and spreads that several descriptors need."""

import math

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.cloud import Vector


@kernel
def mean_vector(vectors: Floats) -> Vector:
    """The mean of (n, 3) vectors."""
    x = y = z = 0.0
    for row in range(len(vectors)):
        x, y, z = x + vectors[row, 0], y + vectors[row, 1], z + vectors[row, 2]
    return x / len(vectors), y / len(vectors), z / len(vectors)


@kernel
def mean_and_deviation(weight: float, total: float, squares: float) -> tuple[float, float]:
    """Of a histogram h over bins i, from Σh, Σh·i and Σh·i². Zeros if it is empty."""
    if weight == 0:
        return 0.0, 0.0
    mean = total / weight
    return mean, math.sqrt(max(squares / weight - mean * mean, 0.0))
