"""MediaPipe's 21 points, and a hand's shape apart from its place and size in the picture."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.io.landmarks.names import POINTS

DIGITS = tuple(tuple(range(first, first + 4)) for first in range(1, len(POINTS), 4))
"""The thumb's points and each finger's, from the palm to the tip."""
WRIST, KNUCKLES, TIPS = 0, tuple(d[0] for d in DIGITS[1:]), tuple(d[-1] for d in DIGITS)
PALM = (WRIST, *KNUCKLES)
PALM_METRES = 0.09
"""From the wrist to a knuckle, in a usual hand."""
PARENTS = [parent for digit in DIGITS for parent in (0, *digit[:-1])]


def palm_sizes(points: Floats) -> Floats:
    """Of (..., 21, 2 or 3) points: the mean distance from the wrist to the knuckles."""
    return np.linalg.norm(points[..., KNUCKLES, :] - points[..., :1, :], axis=-1).mean(axis=-1)


def palm_centres(points: Floats) -> np.ndarray:
    """As x + iy."""
    return points[..., PALM, :2].mean(axis=-2) @ [1, 1j]


def directions(points: Floats) -> np.ndarray:
    """From the wrist to the knuckles, as x + iy in palm sizes. An upright hand has about −i."""
    along = points[..., KNUCKLES, :2].mean(axis=-2) - points[..., WRIST, :2]
    return along @ [1, 1j] / np.maximum(palm_sizes(points), 1e-9)


def normalise(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The shapes, palm centres and palm sizes of (frames, 21, 2 or 3) points.

    A shape is centred on its palm and measured in its palm's size. NaN stays NaN.
    """
    centres, sizes = points[:, PALM].mean(axis=1), palm_sizes(points)
    sizes[sizes == 0] = np.nan
    return (points - centres[:, None]) / sizes[:, None, None], centres[:, :2], sizes


def steps(centres: Floats, sizes: Floats) -> Floats:
    """The palm's moves from frame to frame in metres, x left and y up, by its size meanwhile."""
    return -PALM_METRES * np.diff(centres, axis=0) / ((sizes[1:] + sizes[:-1]) / 2)[:, None]
