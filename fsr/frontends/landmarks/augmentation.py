"""Show a hand's points as another hand, seen from another side, would have given them."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.landmarks.skeleton import normalise

# Standard deviations at strength 1. The noise is in palm sizes.
_TURN = np.radians(8)
_STRETCH = 0.05
_NOISE = 0.02


def augment_shapes(shapes: Floats, strength: float, random: np.random.Generator) -> Floats:
    """(frames, 21, 2 or 3) shapes, each turned, stretched and disturbed anew."""
    count, _, axes = shapes.shape

    def draw(deviation: float, *shape: int) -> Floats:
        return np.float32(strength * deviation) * random.standard_normal(shape, np.float32)

    # For small angles, a turn is the identity plus an antisymmetric matrix.
    turn = np.triu(draw(_TURN, count, axes, axes), 1)
    mapping = np.eye(axes, dtype=np.float32) + turn - turn.mT + draw(_STRETCH, count, axes, axes)
    return normalise(shapes @ mapping + draw(_NOISE, *shapes.shape))[0]
