"""The 20 vectors from each joint to the next, of (frames, 21, 2 or 3) points."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.landmarks.skeleton import PARENTS

_PARENTS = np.array(PARENTS)


@kernel
def with_bone_directions(points: Floats) -> Floats:
    """(frames, 41, axes): the points, and then each bone at length 1."""
    frames, count, axes = points.shape
    both = np.empty((frames, count + len(_PARENTS), axes), np.float32)
    for frame in range(frames):
        for point in range(count):
            for axis in range(axes):
                both[frame, point, axis] = points[frame, point, axis]
        for bone, parent in enumerate(_PARENTS):
            square = np.float32(0)
            for axis in range(axes):
                along = points[frame, bone + 1, axis] - points[frame, parent, axis]
                both[frame, count + bone, axis] = along
                square += along * along
            length = np.sqrt(square) + np.float32(1e-6)
            for axis in range(axes):
                both[frame, count + bone, axis] /= length
    return both


@kernel
def with_bones_resized(points: Floats, factors: Floats) -> Floats:
    """By (frames, 20) factors. The wrist comes to lie at the origin."""
    resized = np.zeros(points.shape, np.float32)
    for frame in range(len(points)):
        for bone, parent in enumerate(_PARENTS):
            factor = factors[frame, bone]
            for axis in range(points.shape[2]):
                along = points[frame, bone + 1, axis] - points[frame, parent, axis]
                resized[frame, bone + 1, axis] = resized[frame, parent, axis] + factor * along
    return resized
