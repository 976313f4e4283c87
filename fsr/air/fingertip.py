"""Follow the writing fingertip through a depth recording."""

from collections.abc import Iterator

import numpy as np

from fsr.air.pen import Tip
from fsr.corpus.sources import DepthSource
from fsr.hand.settings import HandSettings
from fsr.hand.tracker import HandTracker, Segmentation

_TIP_LENGTH = 0.012
"""Metres."""


def follow_fingertip(source: DepthSource) -> Iterator[Tip]:
    """The part of the hand that reaches furthest upwards and towards the camera.

    That finds a finger that points at the camera as well as one that is raised.
    """
    camera = source.camera
    tracker = HandTracker(camera, HandSettings(), source.segmented)
    with source.prefetched() as prefetching:
        for number, depth in enumerate(prefetching.frames()):
            found = tracker.segment(depth)
            point = _locate(found, camera.focal_length, *depth.shape) if found else None
            yield Tip(number / source.fps, point)


def _locate(
    hand: Segmentation, focal_length: float, height: int, width: int
) -> tuple[float, float] | None:
    rows, columns = np.nonzero(hand.arm & (hand.depth > 0))
    if len(rows) < 3:
        return None
    depths = hand.depth[rows, columns]
    reach = -rows * np.median(depths) / focal_length - depths
    # From the third furthest pixel, since the very furthest may be noise.
    tip = reach > np.partition(reach, -3)[-3] - _TIP_LENGTH
    row, column = hand.offset[0] + rows[tip].mean(), hand.offset[1] + columns[tip].mean()
    return float((width - 1 - column) / height), float(row / height)
