"""Show a hand's points as another hand, seen from another side, would have given them."""

import numpy as np
from scipy.spatial.transform import Rotation

from fsr.core.arrays import Floats
from fsr.frontends.landmarks.skeleton import bones_of, points_of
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
    points = points_of(bones_of(shapes) * (1 + _BONE * draw(20, 1))) + _NOISE * draw(21, axes)
    turns = Rotation.from_rotvec(_TURN * draw(3)).as_matrix().astype(np.float32)
    mappings = turns * np.exp(_STRETCH * draw(3))[:, :, None]
    return points @ mappings[:, :axes, :axes]
