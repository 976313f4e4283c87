"""Cut the path of a tip into strokes. The pen is down while the tip moves, and up at rest.

Speed is judged as the distance covered in a stretch of time, not between two frames, so that
neither the frame rate nor slow writing matters.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fsr.air.settings import PenSettings
from fsr.air.strokes import Stroke, spread_evenly
from fsr.frontends.landmarks.tracking.fingertip import Tip

_STRAIGHT = 0.1
_DIRECT = 0.65
"""A move whose ends are further apart than this share of its length has no turn of a digit."""
_COARSE_POINTS = 12
_BOTTOM = 0.9
_QUICKEST = 0.25
"""Seconds, for a plain 1 or for a rest."""


class TimedStroke(NamedTuple):
    start: float
    end: float
    points: Stroke


class Pen:
    """Takes a tip's path point by point. A marker `can_hide` to end a stroke, unlike a hand."""

    def __init__(self, settings: PenSettings, *, can_hide: bool) -> None:
        self._settings, self._can_hide = settings, can_hide
        self._points: list[tuple[float, float]] = []
        self._anchor, self._anchored = (0.0, 0.0), 0
        self._start = self._moved = self._seen = -math.inf
        self._floor = math.inf
        """Just below the last digit, while the tip has not moved on from it."""

    @property
    def trail(self) -> list[tuple[float, float]]:
        """The move in progress."""
        return self._points if self._anchored > 1 else []

    def push(self, tip: Tip) -> TimedStroke | None:
        """Returns a stroke that has just ended."""
        (seconds, point), pause, stroke = tip, self._settings.pause, None
        if self._points and seconds - self._moved > pause:
            stroke = self._stroke(not self._can_hide and self._seen - self._moved < _QUICKEST)
            # The next stroke starts where this one rests, unless the tip has been away.
            self._points = self._points[-1:] if seconds - self._seen <= pause else []
            self._anchored = 1
        if point is None:
            return stroke
        if not self._points:
            self._anchor, self._moved, self._anchored, self._floor = point, seconds, 1, math.inf
        self._points.append(point)
        if math.dist(point, self._anchor) > self._settings.rest_radius:
            if self._anchored == 1:
                self._start = self._seen
            self._anchor, self._moved, self._anchored = point, seconds, len(self._points)
        self._seen = seconds
        return stroke

    def finish(self) -> TimedStroke | None:
        """At the end of a recording, which may follow a stroke at once."""
        return self._stroke(has_left=False)

    def _stroke(self, has_left: bool) -> TimedStroke | None:
        points, smallest = np.array(self.trail), self._settings.smallest_stroke
        if not len(points) or np.ptp(points, axis=0).max() < smallest:
            return None
        is_dropped = has_left or points[-1, 1] > self._floor
        if self._moved - self._start < _QUICKEST or _is_travel(points, is_dropped):
            self._floor = math.inf
            return None
        self._floor = points[:, 1].max() + smallest
        return TimedStroke(self._start, self._moved, points)


def find_strokes(
    tips: Iterable[Tip], settings: PenSettings, *, can_hide: bool = True
) -> Iterator[TimedStroke]:
    """Yield each stroke as soon as it has ended."""
    pen = Pen(settings, can_hide=can_hide)
    yield from filter(None, map(pen.push, tips))
    yield from filter(None, [pen.finish()])


def _is_travel(points: Stroke, is_dropped: bool) -> bool:
    """Whether the hand only went to the next digit, or was raised or lowered.

    A move down is a 1, unless the hand `is_dropped`: out of sight, or below the last digit.
    """
    offsets = points - points[0]
    right, down = offsets[-1]
    length = math.hypot(right, down)
    coarse = spread_evenly(points, _COARSE_POINTS)  # Without the tracker's jitter.
    is_direct = length > _DIRECT * np.linalg.norm(np.diff(coarse, axis=0), axis=1).sum()
    if is_direct and (is_dropped or -2 * down > abs(right)):
        return True
    straying = np.abs(offsets @ (down, -right)).max()
    overshoot = np.ptp(offsets @ (right, down)) - length**2
    if max(straying, overshoot) >= _STRAIGHT * length**2:
        return False
    leaves_frame = points[-1, 1] > _BOTTOM and points[0, 1] > 0.5
    return bool(down < abs(right) or leaves_frame)
