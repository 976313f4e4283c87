"""Show a hand's points as another hand, seen from another side, would have given them."""

import math

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.landmarks.bones import with_bones_resized
from fsr.frontends.shapes import Draw

# Standard deviations at strength 1: radians; the logarithms of x, y and of z, which trackers only
# estimate; shares of a bone; palm sizes.
_TURN = 0.167
_STRETCH = np.array([0.12, 0.12, 0.23], np.float32)
_BONE = 0.053
_NOISE = 0.027


def augment_shapes(shapes: Floats, draw: Draw) -> Floats:
    """(frames, 21, 2 or 3) shapes, each resized bone by bone, disturbed, stretched and turned."""
    axes = shapes.shape[2]
    points = with_bones_resized(np.require(shapes, np.float32, ["C", "W"]), 1 + _BONE * draw(20))
    points += _NOISE * draw(21, axes)
    mappings = _rotations(_TURN * draw(3)) * np.exp(_STRETCH * draw(3))[:, :, None]
    return points @ mappings[:, :axes, :axes]


@kernel
def _rotations(turns: Floats) -> Floats:
    """A matrix for each rotation vector, by Rodrigues' formula."""
    matrices = np.empty((len(turns), 3, 3), np.float32)
    for frame in range(len(turns)):
        turn = turns[frame]
        angle = math.sqrt(turn[0] ** 2 + turn[1] ** 2 + turn[2] ** 2) + 1e-9
        cosine, sine = math.cos(angle), math.sin(angle)
        for axis in range(3):
            second, third = (axis + 1) % 3, (axis + 2) % 3
            along, across = turn[axis] * (1 - cosine) / angle**2, sine / angle
            matrices[frame, axis, axis] = along * turn[axis] + cosine
            matrices[frame, axis, second] = along * turn[second] - across * turn[third]
            matrices[frame, axis, third] = along * turn[third] + across * turn[second]
    return matrices
