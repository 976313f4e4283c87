"""Tell the spelling from the hand's way up to it and down from it."""

import numpy as np

from fsr.core.arrays import Doubles, Flags

STILL = 0.1
"""Metres a second up or down, below which the hand is neither being raised nor lowered."""
_SPELLING_PERCENTILE = 90
_AMONG_LETTERS = 0.15
"""Metres by which one letter may be lower than another."""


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


def in_place(heights: Doubles) -> Flags:
    """The frames in which the hand is up, where it spells."""
    if np.isnan(heights).all():
        return np.zeros(len(heights), bool)
    return heights > spelling_height(heights) - _AMONG_LETTERS


def lost_at_ends(heights: Doubles) -> int:
    """Frames without a hand before it appears in place, or after it vanishes there.

    It was not seen to come or go, so they may hold letters.

    >>> lost_at_ends(np.array([np.nan, np.nan, 0, 0, 0, -0.3, np.nan]))
    2
    """
    seen, is_up = np.flatnonzero(~np.isnan(heights)), in_place(heights)
    if not len(seen):
        return 0
    return int(is_up[seen[0]] * seen[0] + is_up[seen[-1]] * (len(heights) - 1 - seen[-1]))


def _arrival(heights: Doubles, first_up: int, fps: float) -> int:
    frame = first_up
    while (
        first_up and frame + 1 < len(heights) and heights[frame + 1] - heights[frame] > STILL / fps
    ):
        frame += 1
    return frame
