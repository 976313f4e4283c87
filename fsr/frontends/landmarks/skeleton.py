"""MediaPipe's 21 points, and a hand's shape apart from its place and size in the picture."""

import numpy as np

from fsr.core.arrays import Floats

POINTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(
        f"{finger}_{joint}"
        for finger in ("index", "middle", "ring", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
)
DIGITS = tuple(tuple(range(first, first + 4)) for first in range(1, 21, 4))
PALM = (0, 5, 9, 13, 17)
PALM_METRES = 0.09
"""From the wrist to a knuckle, in a usual hand."""
_PARENTS = [parent for digit in DIGITS for parent in (0, *digit[:-1])]
_BONES_TO_POINT = np.vstack([np.zeros(20), np.kron(np.eye(5), np.tri(4))]).astype(np.float32)


def normalise(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The shapes, palm centres and palm sizes of (frames, 21, 2 or 3) points.

    A shape is centred on its palm and measured in its palm's size. NaN stays NaN.
    """
    palm = points[:, PALM]
    centres = palm.mean(axis=1)
    sizes = np.linalg.norm(palm[:, 1:] - palm[:, :1], axis=2).mean(axis=1)
    sizes[sizes == 0] = np.nan
    return (points - centres[:, None]) / sizes[:, None, None], centres[:, :2], sizes


def steps(centres: Floats, sizes: Floats) -> Floats:
    """The palm's moves from frame to frame in metres, x left and y up, by its size meanwhile."""
    return -PALM_METRES * np.diff(centres, axis=0) / ((sizes[1:] + sizes[:-1]) / 2)[:, None]


def bones_of(points: Floats) -> Floats:
    """The 20 vectors from each joint to the next."""
    return points[:, 1:] - points[:, _PARENTS]


def points_of(bones: Floats) -> Floats:
    """The points of a hand whose wrist is at the origin."""
    return _BONES_TO_POINT @ bones
