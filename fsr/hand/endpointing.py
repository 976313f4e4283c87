"""Tell the spelling from the hand's way up to it and down from it."""

import numpy as np

from fsr.core.arrays import Doubles

STILL = 0.1
"""Metres a second up or down, below which the hand is neither being raised nor lowered."""
_SPELLING_PERCENTILE = 90


def find_endpoints(heights: Doubles, fps: float, lowered_by: float) -> slice:
    """The frames between raising and lowering, from the hand's height in each (NaN if unseen).

    A recording that opens and closes with the hand in place is kept whole.

    >>> find_endpoints(np.array([np.nan, -0.3, -0.1, 0, 0, 0, -0.1, -0.4]), 30, 0.25)
    slice(3, 6, None)
    """
    if np.isnan(heights).all():
        return slice(0, 0)
    is_up = heights > spelling_height(heights) - lowered_by
    first = _arrival(heights, int(is_up.argmax()), fps)
    end = len(heights) - _arrival(heights[::-1], int(is_up[::-1].argmax()), fps)
    return slice(first, end) if first < end else slice(0, len(heights))


def spelling_height(heights: Doubles) -> float:
    return float(np.percentile(heights[~np.isnan(heights)], _SPELLING_PERCENTILE))


def _arrival(heights: Doubles, first_up: int, fps: float) -> int:
    frame = first_up
    while (
        first_up and frame + 1 < len(heights) and heights[frame + 1] - heights[frame] > STILL / fps
    ):
        frame += 1
    return frame
