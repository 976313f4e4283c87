"""Tell the spelling from the hand's way up to it and down from it."""

from itertools import pairwise

import numpy as np

from fsr.core.arrays import Doubles, Flags

STILL = 0.1
"""Metres a second up or down, below which the hand is neither being raised nor lowered."""
_SPELLING_PERCENTILE = 90
_AMONG_LETTERS = 0.15
"""Metres by which one letter may be lower than another."""
_GLIMPSE, _PASSING = 0.1, 0.5
"""Seconds, and the metres a second up or down that no hand keeps up so long within a word."""


def find_endpoints(heights: Doubles, fps: float, lowered_by: float) -> slice:
    """The frames between raising and lowering, from the hand's height in each (NaN if unseen).

    A recording that opens and closes with the hand in place is kept whole.

    >>> find_endpoints(np.array([np.nan, -0.3, -0.1, 0, 0, 0, -0.1, -0.4]), 30, 0.25)
    slice(3, 6, None)
    """
    if np.isnan(heights).all():
        return slice(0, 0)
    if len(heights) == 1:
        return slice(0, 1)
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


def lost_in_place(heights: Doubles, fps: float) -> Flags:
    """The frames without a hand, before it appears in place or after it vanishes there.

    It was not seen to come or go, so they may hold letters.

    >>> lost_in_place(np.array([np.nan, np.nan, 0, 0, 0, 0, -0.3, np.nan]), 10).nonzero()
    (array([0, 1]),)
    """
    seen, is_up = np.flatnonzero(~np.isnan(heights)), in_place(heights)
    lost, steps = np.zeros(len(heights), bool), max(1, round(_GLIMPSE * fps))
    runs = np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1)
    for before, after in pairwise([seen[:0], *runs, seen[:0]]):
        # A hand that spells near the picture's edge is seen to come or go only by its speed.
        for side in filter(len, (before[::-1][: steps + 1], after[: steps + 1])):
            speed = abs(heights[side[-1]] - heights[side[0]]) * fps / steps
            if is_up[side[0]] and speed < _PASSING:
                lost[before[-1] + 1 if len(before) else 0 : after[0] if len(after) else None] = True
    return lost


def _arrival(heights: Doubles, first_up: int, fps: float) -> int:
    frame = first_up
    while (
        first_up and frame + 1 < len(heights) and heights[frame + 1] - heights[frame] > STILL / fps
    ):
        frame += 1
    return frame
