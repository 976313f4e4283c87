"""Follow a coloured marker through a video file or a camera's frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import NamedTuple

import cv2
import numpy as np

from fsr.air.pen import Tip
from fsr.core.errors import FsrError
from fsr.io.video import TimedFrame

HUES = {"blue": (80, 128), "green": (38, 85), "yellow": (22, 36), "pink": (140, 172)}
"""On OpenCV's scale of 0 to 179. Red and orange are too close to skin."""

_ROWS = 240
VIDEO_ROWS = 2 * _ROWS
"""As many as `_shrink` looks at."""
_SATURATION, _BRIGHTNESS = 90, 40
_SMALLEST_AREA = 8
_SETTLING_SECONDS = 4.0
_MOST_PATCHES = 12

# A trail reaches this far, and further at a speed a little above its own (frame heights, seconds).
_REACH = 0.06
_SPEED_MARGIN = 1.0
_UNKNOWN_SPEED = 1.5
_LONGEST_GUESS = 0.15
_MEMORY = {True: 0.8, False: 0.25}
"""Seconds for which an unseen trail is kept, by whether it has travelled."""
_MOST_TIPS = 2000


class Patch(NamedTuple):
    """Lengths are in heights of the frame, and the colour is on OpenCV's scales."""

    centre: complex
    size: float
    hue: float
    brightness: float


class _Trail:
    """One patch from frame to frame."""

    def __init__(self, seconds: float, patch: Patch) -> None:
        self.unreported = deque([(seconds, patch.centre)], _MOST_TIPS)
        self.seen, self.patch = seconds, patch
        self.has_travelled = False
        self.progress = 0j
        """Its displacement of late, in which jitter cancels out."""
        self._origin, self._largest = patch.centre, patch.size
        self._velocity: complex | None = None

    def mismatch(self, seconds: float, patch: Patch) -> float:
        """How badly `patch` would continue the trail; infinite if it is out of reach."""
        elapsed = min(seconds - self.seen, _LONGEST_GUESS)
        speed = _UNKNOWN_SPEED if self._velocity is None else abs(self._velocity)
        step = patch.centre - self.patch.centre
        reach = _REACH + elapsed * (_SPEED_MARGIN + 1.5 * speed)
        hue, light = patch.hue - self.patch.hue, patch.brightness / self.patch.brightness
        if abs(step) > reach or abs(hue) >= 8 or not 0.6 < light < 1 / 0.6:
            return math.inf
        return abs(step - (self._velocity or 0) * elapsed / 2) + abs(patch.size - self.patch.size)

    def extend(self, seconds: float, patch: Patch) -> None:
        step, elapsed = patch.centre - self.patch.centre, max(seconds - self.seen, 1e-3)
        self._velocity = step / elapsed
        self.progress = self.progress * math.exp(-2 * elapsed) + step
        # A still thing that the arm uncovers seems to move too, but never by its own size.
        self._largest = max(self._largest, patch.size)
        self.has_travelled |= abs(patch.centre - self._origin) > 1.2 * self._largest + 0.02
        self.seen, self.patch = seconds, patch
        self.unreported.append((seconds, patch.centre))


def camera_frames(number: int) -> Iterator[TimedFrame]:
    capture = cv2.VideoCapture(number)
    start = monotonic()
    try:
        while (image := capture.read()[1]) is not None:
            yield monotonic() - start, image
    finally:
        capture.release()
    raise FsrError(
        f"Camera {number} gives no picture. Check that it is plugged in and free, "
        "or try another number."
    )


def follow_marker(frames: Iterable[TimedFrame], colour: str = "blue") -> Iterator[Tip]:
    """The centre of the patch of `colour` that travels, seen by a camera that faces the writer.

    The first tips come late, once it has travelled, with their own times.
    """
    trails: list[_Trail] = []
    reported = -math.inf
    for seconds, patches in _find_patches(frames, colour):
        trails = [trail for trail in trails if seconds - trail.seen <= _MEMORY[trail.has_travelled]]
        trails += [_Trail(seconds, patch) for patch in _match(trails, seconds, patches)]
        travellers = (trail for trail in trails if trail.has_travelled)
        marker = max(
            travellers, key=lambda t: abs(t.progress) * math.exp(t.seen - seconds), default=None
        )
        if marker is None or marker.seen < seconds:
            yield Tip(seconds, None)
            continue
        for when, centre in marker.unreported:
            if when > reported:
                yield Tip(when, (centre.real, centre.imag))
        marker.unreported.clear()
        reported = seconds


def _match(trails: Sequence[_Trail], seconds: float, patches: Sequence[Patch]) -> list[Patch]:
    """Extend the trails, best matches first, and return the patches that are left."""
    pairs = [(t.mismatch(seconds, patch), t, patch) for t in trails for patch in patches]
    left = list(patches)
    for mismatch, trail, patch in sorted(pairs, key=lambda pair: pair[0]):
        if mismatch < math.inf and trail.seen < seconds and patch in left:
            trail.extend(seconds, patch)
            left.remove(patch)
    return left


def _find_patches(frames: Iterable[TimedFrame], colour: str) -> Iterator[tuple[float, list[Patch]]]:
    """What has had the colour for some seconds is part of the room. So is a marker at rest."""
    low, high = HUES[colour]
    room = None
    previous = 0.0
    for seconds, image in frames:
        hsv = cv2.cvtColor(cv2.flip(cv2.blur(_shrink(image), (3, 3)), 1), cv2.COLOR_BGR2HSV)
        coloured = cv2.inRange(hsv, (low, _SATURATION, _BRIGHTNESS), (high, 255, 255))
        # The room is judged more loosely, so that a change of light uncovers nothing new in it.
        loose = (low - 6, _SATURATION * 2 // 3, _BRIGHTNESS // 3), (high + 6, 255, 255)
        tinted = cv2.inRange(hsv, *loose)
        if room is None:
            room = tinted.astype(np.float32)
        moving = cv2.medianBlur(coloured * (room < 255 / 2), 3)
        cv2.accumulateWeighted(tinted, room, 1 - math.exp((previous - seconds) / _SETTLING_SECONDS))
        previous = seconds
        yield seconds, list(_largest_patches(moving, hsv))


def _shrink(image: np.ndarray) -> np.ndarray:
    """To `_ROWS` rows. OpenCV averages areas quickly only when it halves."""
    columns = max(1, round(_ROWS * image.shape[1] / image.shape[0]))
    if len(image) > _ROWS:
        image = cv2.resize(image, (2 * columns, 2 * _ROWS), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (columns, _ROWS), interpolation=cv2.INTER_AREA)


def _largest_patches(mask: np.ndarray, hsv: np.ndarray) -> Iterator[Patch]:
    corner_x, corner_y, columns, rows = cv2.boundingRect(mask)
    if not columns:
        return
    around = np.s_[corner_y : corner_y + rows, corner_x : corner_x + columns]
    mask, hsv = mask[around], hsv[around]
    _, numbers, statistics, centres = cv2.connectedComponentsWithStats(mask)
    largest = 1 + np.argsort(-statistics[1:, cv2.CC_STAT_AREA])  # Number 0 is the background.
    for number in largest[:_MOST_PATCHES]:
        left, top, width, height, area = statistics[number].tolist()
        if area >= _SMALLEST_AREA:
            box = np.s_[top : top + height, left : left + width]
            hue, _, brightness = np.median(hsv[box][numbers[box] == number], axis=0)
            centre = (complex(*centres[number]) + complex(corner_x, corner_y)) / _ROWS
            yield Patch(centre, max(width, height) / _ROWS, hue, max(brightness, 1.0))
