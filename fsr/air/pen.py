"""Cut the path of a tip into strokes. The pen is down while the tip moves, and up at rest.

Speed is judged as the distance covered in a stretch of time, not between two frames, so that
neither the frame rate nor slow writing matters.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from fsr.air.settings import PenSettings
from fsr.air.strokes import Stroke
from fsr.frontends.landmarks.tracking.fingertip import Tip

_STRAIGHT = 0.1
_BOTTOM = 0.9
_QUICKEST = 0.25
"""Seconds, for a plain 1."""


class TimedStroke(NamedTuple):
    start: float
    end: float
    points: Stroke


def find_strokes(tips: Iterable[Tip], settings: PenSettings) -> Iterator[TimedStroke]:
    """Yield each stroke as soon as it has ended."""
    points: list[tuple[float, float]] = []
    anchor = (0.0, 0.0)
    start = moved = seen = -math.inf
    anchored = 0
    for seconds, point in chain(tips, [Tip(math.inf, None)]):  # The end is an endless pause.
        if points and seconds - moved > settings.pause:
            stroke = TimedStroke(start, moved, np.array(points))
            is_large = np.ptp(stroke.points, axis=0).max() >= settings.smallest_stroke
            if anchored > 1 and is_large and moved - start >= _QUICKEST and not _is_travel(stroke):
                yield stroke
            # The next stroke starts where this one rests, unless the tip has been away.
            points, anchored = points[-1:] if seconds - seen <= settings.pause else [], 1
        if point is None:
            continue
        if not points:
            anchor, moved, anchored = point, seconds, 1
        points.append(point)
        if math.dist(point, anchor) > settings.rest_radius:
            if anchored == 1:
                start = seen
            anchor, moved, anchored = point, seconds, len(points)
        seen = seconds


def _is_travel(stroke: TimedStroke) -> bool:
    """A straight move takes the hand to the next digit or away, unless it goes down like a 1."""
    offsets = stroke.points - stroke.points[0]
    right, down = offsets[-1]
    length = math.hypot(right, down)
    straying = np.abs(offsets @ (down, -right)).max()
    overshoot = np.ptp(offsets @ (right, down)) - length**2
    if max(straying, overshoot) >= _STRAIGHT * length**2:
        return False
    leaves_frame = stroke.points[-1, 1] > _BOTTOM and stroke.points[0, 1] > 0.5
    return bool(down < abs(right) or leaves_frame)
