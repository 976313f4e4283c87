"""Hands for the tests of the landmark readers."""

import numpy as np

# Each finger's knuckle, its direction, and its three bones, in palm lengths.
_FINGERS = [
    ((0.3, -0.25), (0.7, -0.7), (0.4, 0.32, 0.26)),
    ((0.3, -0.95), (0.1, -1), (0.42, 0.26, 0.2)),
    ((0.07, -0.97), (0, -1), (0.45, 0.29, 0.22)),
    ((-0.15, -0.9), (-0.1, -1), (0.41, 0.28, 0.2)),
    ((-0.36, -0.78), (-0.2, -1), (0.32, 0.21, 0.18)),
]


def hand(frames=12, at=(300, 200), bend=1.0, seed=0):
    """(frames, 21, 3) pixels. The fingers curl to and fro by up to `bend` radians a joint."""
    random = np.random.default_rng(seed)
    points = np.zeros((frames, 21, 3))
    for finger, (knuckle, direction, bones) in enumerate(_FINGERS):
        curl = bend * (1 + np.sin(np.arange(frames) / 2 + random.uniform(0, 6))) / 2
        points[:, 1 + 4 * finger, :2] = knuckle
        for joint, bone in enumerate(bones, 1):
            step = np.column_stack(
                [np.outer(np.cos(joint * curl), direction), -np.sin(joint * curl)]
            )
            points[:, 1 + 4 * finger + joint] = points[:, 4 * finger + joint] + bone * step
    points = 60 * points + (*at, 0) + random.normal(0, 0.3, points.shape)
    return points.round(2).astype(np.float32)


def without(points, *frames):
    result = points.copy()
    result[list(frames)] = np.nan
    return result


SPELLING = without(hand(), 3, 4)
RESTING = hand(at=(100, 400), bend=0, seed=1)
FLAT = SPELLING * np.float32([1, 1, 0])
