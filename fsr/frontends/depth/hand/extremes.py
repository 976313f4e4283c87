"""For kernels. An array's own `max` and `min` compile slowly, and import SciPy when loaded."""

import math

import numpy as np

from fsr.core.jit import kernel


@kernel
def largest(values: np.ndarray) -> float:
    found = -math.inf
    for index in range(len(values)):
        found = max(found, values[index])
    return found


@kernel
def smallest(values: np.ndarray) -> float:
    found = math.inf
    for index in range(len(values)):
        found = min(found, values[index])
    return found
