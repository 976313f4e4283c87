"""Which of the hands in view spells: the one that is raised, upright and changing its shape."""

import math
from bisect import bisect
from collections import deque
from collections.abc import Collection, Iterable
from weakref import WeakSet

import numpy as np

from fsr.core.arrays import Floats

_PALM, _TIPS = [0, 5, 9, 13, 17], [4, 8, 12, 16, 20]
# In palm lengths: how far the fingertips move to make another letter, and the palm to be raised.
_NEW_SHAPE, _NEW_PLACE = 0.5, 2.0
# A hand's activity, from 0 to 1, when it holds still and when it has just come into view.
_STILL, _ARRIVING = 0.05, 0.5
_HEIGHT_WEIGHT = 3.0
_AVERAGED_SECONDS, _MISSED_SECONDS = 2.0, 10.0
_NEIGHBOURS = 24
_LOYALTY = 2.0


def palm_centre(points: Floats) -> complex:
    return complex(*points[_PALM, :2].mean(axis=0).tolist())


def palm_length(points: Floats) -> float:
    return max(float(np.linalg.norm(points[_PALM[1:]] - points[0], axis=1).mean()), 1e-6)


class Hand:
    """One hand over time, and how much it has looked like spelling."""

    def __init__(self, points: Floats, *, is_new_in_view: bool, keeps_past: bool) -> None:
        self.points = self._rated = points
        """Where it was last seen."""
        self.met: WeakSet[Hand] = WeakSet()
        """The hands that were seen beside it, and so are not the same one."""
        self._times: deque[float] = deque(maxlen=None if keeps_past else 2 * _NEIGHBOURS)
        self._ratings: deque[float] = deque(maxlen=self._times.maxlen)
        self._arrival = _ARRIVING * is_new_in_view

    def rate(self, seconds: float, frame_height: int, interval: float) -> None:
        """Judge `points`, at most once in `interval`, so that all hands are judged alike."""
        if self._times and seconds - self._times[-1] < interval:
            return
        points, length = self.points, palm_length(self.points)
        activity = _change(self._rated, points) if self._times else self._arrival
        upright = float(points[0, 1] - points[9, 1]) / length
        raised = -_HEIGHT_WEIGHT * palm_centre(points).imag / frame_height
        # The length favours the signer over people further back.
        self._ratings.append((_STILL + activity) * math.exp(upright + raised) * length)
        self._times.append(seconds)
        self._rated = points

    def absence(self, seconds: float) -> float:
        """How far this moment is from the nearest at which it was rated."""
        return abs(self._times[self._nearest(seconds)] - seconds)

    def score(self, seconds: float) -> float:
        """Its mean rating around that moment."""
        at, times = self._nearest(seconds), self._times
        near = range(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS, len(times)))
        weights = {i: math.exp(-abs(times[i] - times[at]) / _AVERAGED_SECONDS) for i in near}
        return sum(self._ratings[i] * weights[i] for i in near) / sum(weights.values())

    def claim(self, seconds: float, rival: "Hand") -> float:
        """The score that `rival` must beat while this hand is out of sight."""
        # A hand that only came to scratch a nose is not missed for long.
        patience = min(2 * (self._times[-1] - self._times[0]), _MISSED_SECONDS) + 1e-3
        # One that it never met may be this very hand, and holding still.
        share = 1 if rival in self.met else _STILL
        return share * self.score(seconds) * math.exp(-self.absence(seconds) / patience)

    def _nearest(self, seconds: float) -> int:
        after = bisect(self._times, seconds)
        both = max(after - 1, 0), min(after, len(self._times) - 1)
        return min(both, key=lambda at: abs(self._times[at] - seconds))


def choose_speller(
    seen: Collection[Hand], known: Iterable[Hand], last: Hand | None, seconds: float
) -> Hand | None:
    """None if those that are `seen` are only resting while the one that spells is away."""
    scores = {hand: hand.score(seconds) * (_LOYALTY if hand is last else 1) for hand in seen}
    best = max(scores, key=scores.__getitem__, default=None)
    if best and any(hand.claim(seconds, best) > scores[best] for hand in known if hand not in seen):
        return None
    return best


def _change(before: Floats, after: Floats) -> float:
    """From 0 to 1. It is squared, so that jitter and a shaking camera count for little."""
    shapes = [(points[_TIPS] - points[0]) / palm_length(points) for points in (before, after)]
    reshaped = float(np.linalg.norm(shapes[1] - shapes[0], axis=1).mean()) / _NEW_SHAPE
    moved = abs(palm_centre(after) - palm_centre(before)) / palm_length(after) / _NEW_PLACE
    return min(max(reshaped, moved), 1) ** 2
