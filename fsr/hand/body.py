"""Tell a signer's face, or a desk, from a hand."""

import math

from fsr.core.arrays import Ints
from fsr.core.jit import kernel
from fsr.hand.samples import Samples

Box = tuple[float, float, float, float, float]
"""In metres from a sample: top, bottom, left, right, and the reach in depth."""

# About the nose.
_CHEST = (0.2, 0.3, -0.1, 0.1, 0.15)
_LEFT_OF_HEAD = (-0.06, 0.02, -0.25, -0.15, 0.3)
_RIGHT_OF_HEAD = (-0.06, 0.02, 0.15, 0.25, 0.3)

_NARROWEST_DESK = 0.25
_STEEPEST_DESK = 0.6  # Rise over run, which a tilted camera gives it.


@kernel
def is_face(samples: Samples, nose: int) -> bool:
    """Whether there is a chest right below this sample, and free space on both sides of it.

    Size does not tell: without its hair, which many sensors miss, a face is as small as a hand.
    """
    return (
        filled_share(samples, nose, _CHEST) > 0.6
        and filled_share(samples, nose, _LEFT_OF_HEAD) < 0.2
        and filled_share(samples, nose, _RIGHT_OF_HEAD) < 0.2
    )


@kernel
def is_desk(samples: Samples, members: Ints) -> bool:
    """Whether a surface is wide and lies flat."""
    depths, width, angle = samples
    horizon = len(depths) / width / 2
    left = top = nearest = math.inf
    right = bottom = farthest = -math.inf
    for index in members:
        pitch = angle * depths[index]
        across, drop = (index % width - width / 2) * pitch, (index // width - horizon) * pitch
        left, right = min(left, across), max(right, across)
        top, bottom = min(top, drop), max(bottom, drop)
        nearest, farthest = min(nearest, depths[index]), max(farthest, depths[index])
    return right - left > _NARROWEST_DESK and bottom - top < _STEEPEST_DESK * (farthest - nearest)


@kernel
def filled_share(samples: Samples, origin: int, box: Box) -> float:
    """How much of a box about a sample holds samples."""
    depths, width, angle = samples
    row, column = divmod(origin, width)
    pitch = angle * depths[origin]
    top, bottom = row + int(box[0] / pitch), row + int(box[1] / pitch) + 1
    left, right = column + int(box[2] / pitch), column + int(box[3] / pitch) + 1
    seen = filled = 0
    for box_row in range(max(top, 1), min(bottom, len(depths) // width - 1)):
        for box_column in range(max(left, 1), min(right, width - 1)):
            seen += 1
            filled += abs(depths[box_row * width + box_column] - depths[origin]) < box[4]
    return filled / max(seen, 1)
