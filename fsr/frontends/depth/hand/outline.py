"""The breadth of the outline that holds the hand, which shows depths that are too large.

At twice the true depth, steps part the curled fingers from their palm, and they pass for a hand.
"""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.samples import Samples, widest_disc

# In metres.
_NEAREST_DOUBLED = 0.9
_WINDOW = 0.25
_DOUBLED_HAND, _CLEAR_BEHIND = 0.16, 0.28
_HEAD, _CHEST = 0.155, 0.28
_SAME = 1.15


def oversized_outline(samples: Samples, nearest: int) -> float:
    """The widest disc about sample `nearest`, if that stands free and is too wide. Otherwise 0."""
    if float(samples.depths[nearest]) < _NEAREST_DOUBLED:
        return 0.0
    disc = _disc_in_layer(samples, nearest, _DOUBLED_HAND)
    if not _HEAD < disc < _CHEST:
        return 0.0
    # A body close behind a true hand grows with the layer.
    is_free = _disc_in_layer(samples, nearest, _CLEAR_BEHIND) < _SAME * disc
    return disc if is_free else 0.0


def _disc_in_layer(samples: Samples, nearest: int, depth: float) -> float:
    flat = _flattened(samples, nearest, depth)
    disc = widest_disc(samples._replace(depths=flat), np.flatnonzero(flat).astype(np.int32))
    return disc - samples.angle * float(samples.depths[nearest])


@kernel
def _flattened(samples: Samples, nearest: int, depth: float) -> Floats:
    """All that lies about `nearest` and up to `depth` behind it, joined to it or not."""
    depths, width, angle = samples
    row, column = divmod(nearest, width)
    pitch = angle * depths[nearest]
    reach = int(_WINDOW / pitch)
    flat = np.zeros(len(depths), np.float32)
    for near_row in range(max(row - reach, 1), min(row + reach + 1, len(depths) // width - 1)):
        for near_column in range(max(column - reach, 1), min(column + reach + 1, width - 1)):
            index = near_row * width + near_column
            if abs(depths[index] - depths[nearest]) < depth:
                # Each covers three more, so that dropouts leave no holes.
                for other in (index, index + 1, index + width, index + width + 1):
                    flat[other] = depths[nearest]
    return flat
