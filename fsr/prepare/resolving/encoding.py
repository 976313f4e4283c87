"""Whether a frame's values are depth, or stand for it in another way."""

import numpy as np

from fsr.corpus.depth.encodings import FURTHEST_DISPARITY, NO_DISPARITY, PLAYER_BITS
from fsr.corpus.depth.units import MILLIMETRE
from fsr.corpus.description import CameraDescription
from fsr.io.depth.byte_pairs import colour_pair, is_colour
from fsr.io.depth.layout import Encoding

_PIXELS_SAMPLED = 20_000


def infer_encoding(stored: np.ndarray, camera: CameraDescription) -> Encoding | None:
    """None if the frame does not tell."""
    if is_colour(stored):
        return colour_pair(stored)
    sample = stored[:: stored.size // _PIXELS_SAMPLED + 1]
    values = sample[np.isfinite(sample) & (sample > 0)]
    if not len(values):
        return None
    if camera.depth_unit not in (None, MILLIMETRE) or (values % 1).any():
        return "plain"
    # The sensor's few stray values aside, disparity ends far below its mark for no reading.
    is_marked = values == NO_DISPARITY
    if values.max() <= NO_DISPARITY and np.mean((values > FURTHEST_DISPARITY) & ~is_marked) < 0.01:
        return "kinect1_disparity" if is_marked.any() else None
    is_too_far = np.percentile(values, 0.5) * MILLIMETRE > camera.hand_distance[1]
    return "kinect1_player" if is_too_far and _is_shifted(values.astype(np.int64)) else "plain"


def _is_shifted(values: np.ndarray) -> bool:
    """A player's number, in the lowest bits, changes only at the outline of a person."""
    steps = np.diff(values)
    steps = steps[steps != 0]
    # With any more bits to spare, the values were scaled in some other way.
    eighths, sixteenths = (np.sum(steps % 2**bits == 0) for bits in (PLAYER_BITS, PLAYER_BITS + 1))
    return bool(eighths > 0.8 * len(steps) > sixteenths)
