"""Follow a coloured marker through a video file or a camera's frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from operator import methodcaller
from statistics import median
from time import monotonic
from typing import NamedTuple

import cv2
import numpy as np

from fsr.core.errors import FsrError
from fsr.frontends.landmarks.tracking.fingertip import Tip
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
_OTHER_HUE, _SHADOWED_HUE = 6, 15
_MORE_VIVID = (60, 90)
"""In saturation and in brightness."""
_DULLEST = 30
_RIM = 4
_APART = 0.8
_SHADOW = 0.8
_LARGEST_MARKER = 0.3 * _ROWS
_SQUARE = np.ones((3, 3), np.uint8)

# A trail reaches this far, and further at a speed a little above its own (frame heights, seconds).
_REACH = 0.06
_SPEED_MARGIN = 1.0
_UNKNOWN_SPEED = 1.5
_LONGEST_GUESS = 0.15
_MEMORY = {True: 0.8, False: 0.25}
"""Seconds for which an unseen trail is kept, by whether it has travelled."""
_MOST_TIPS = 2000
_KNOWN_AFTER = 0.4
_SIGHTINGS = (4, 60)
"""The fewest and the most by which a trail is judged."""
_STEADY = 0.15
_STEP, _LONGEST_STEP = 0.015, 0.1
"""A trail is in motion for each step of this length, for at most these seconds."""
_LEAST_MOTION = 0.75
"""Seconds. Any thing may slide for a moment, and would then write a 1."""
_IN_USE = 3.0
"""Seconds after the marker was last seen, in which it need not prove itself again."""


class Patch(NamedTuple):
    """Lengths are in heights of the frame, and the colour is on OpenCV's scales."""

    centre: complex
    size: float
    hue: float
    brightness: float
    area: int
    """In pixels."""


class _Trail:
    """One patch from frame to frame."""

    def __init__(self, seconds: float, patch: Patch) -> None:
        self.unreported = deque([(seconds, patch.centre)], _MOST_TIPS)
        self.seen, self.patch = seconds, patch
        self.has_travelled = False
        self.progress = 0j
        """Its displacement of late, in which jitter cancels out."""
        self.seconds_in_motion = 0.0
        self._last_step = seconds, patch.centre
        self._born, self._origin, self._largest = seconds, patch.centre, patch.size
        self._velocity: complex | None = None
        self._changes: deque[float] = deque(maxlen=_SIGHTINGS[1])

    @property
    def is_marker(self) -> bool:
        """A thing keeps its area from frame to frame. A shadow or a glint does not."""
        is_known = self.seen - self._born >= _KNOWN_AFTER and len(self._changes) >= _SIGHTINGS[0]
        return self.has_travelled and is_known and median(self._changes) < _STEADY

    def rank(self, seconds: float) -> float:
        """A marker goes further than the things about it, and is brighter."""
        return abs(self.progress) * math.exp(self.seen - seconds) * self.patch.brightness**2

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
        when, where = self._last_step
        if abs(patch.centre - where) > _STEP:
            self.seconds_in_motion += min(seconds - when, _LONGEST_STEP)
            self._last_step = seconds, patch.centre
        self._changes.append(abs(math.log(patch.area / self.patch.area)))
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
        motion = 0 if seconds - reported < _IN_USE else _LEAST_MOTION
        travellers = (t for t in trails if t.is_marker and t.seconds_in_motion >= motion)
        marker = max(travellers, key=methodcaller("rank", seconds), default=None)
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
    """What has had its colour for some seconds is part of the room. So is a marker at rest."""
    low, high = HUES[colour]
    room = None
    previous = 0.0
    for seconds, image in frames:
        picture = cv2.flip(cv2.blur(_shrink(image), (3, 3)), 1)
        room = picture.astype(np.float32) if room is None else room
        hsv = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)
        coloured = cv2.inRange(hsv, (low, _SATURATION, _BRIGHTNESS), (high, 255, 255))
        light = sum(cv2.mean(picture)) / max(sum(cv2.mean(room)), 1.0)
        usual = cv2.cvtColor(cv2.convertScaleAbs(room, alpha=light), cv2.COLOR_BGR2HSV)
        moving = cv2.medianBlur(coloured & _stands_out(hsv, usual, _OTHER_HUE), 3)
        cv2.accumulateWeighted(
            picture, room, 1 - math.exp((previous - seconds) / _SETTLING_SECONDS)
        )
        previous = seconds
        yield seconds, list(_largest_patches(moving, hsv))


def _stands_out(hsv: np.ndarray, other: np.ndarray, hue: int) -> np.ndarray:
    """255 where the first picture has another hue, or is far more vivid or bright."""
    hue_step = cv2.inRange(cv2.absdiff(hsv, other), (hue, 0, 0), (180 - hue, 255, 255))
    is_no_more_vivid = cv2.inRange(cv2.subtract(hsv, other), (0, 0, 0), (180, *_MORE_VIVID))
    return cv2.bitwise_or(hue_step, cv2.bitwise_not(is_no_more_vivid))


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
    corner_x, corner_y = max(corner_x - _RIM, 0), max(corner_y - _RIM, 0)
    around = np.s_[corner_y : corner_y + rows + 2 * _RIM, corner_x : corner_x + columns + 2 * _RIM]
    mask, hsv = mask[around], hsv[around]
    _, numbers, statistics, centres = cv2.connectedComponentsWithStats(mask)
    largest = 1 + np.argsort(-statistics[1:, cv2.CC_STAT_AREA])  # Number 0 is the background.
    for number in largest[:_MOST_PATCHES]:
        left, top, width, height, area = statistics[number].tolist()
        if area < _SMALLEST_AREA or min(width, height) > _LARGEST_MARKER:
            continue
        box = np.s_[
            max(top - _RIM, 0) : top + height + _RIM, max(left - _RIM, 0) : left + width + _RIM
        ]
        own = numbers[box] == number
        colour = np.median(hsv[box][own], axis=0)
        if colour[1] * colour[2] / 255 > _DULLEST and _is_apart(colour, own, hsv[box]):
            centre = (complex(*centres[number]) + complex(corner_x, corner_y)) / _ROWS
            yield Patch(centre, max(width, height) / _ROWS, colour[0], max(colour[2], 1.0), area)


def _is_apart(colour: np.ndarray, own: np.ndarray, hsv: np.ndarray) -> bool:
    """Whether the patch differs from what lies round it. A fold, or cloth uncovered, does not."""
    near, far = (
        cv2.dilate(own.view(np.uint8), _SQUARE, iterations=steps) for steps in (_RIM - 2, _RIM)
    )
    rim = hsv[far > near][None]
    if not rim.size:
        return False
    patch = np.full_like(rim, colour)
    # A shadow is darker than its rim, and may shift in hue a little.
    differs = np.where(
        colour[2] < _SHADOW * rim[..., 2],
        _stands_out(patch, rim, _SHADOWED_HUE),
        _stands_out(patch, rim, _OTHER_HUE),
    )
    return bool(differs.mean() > 255 * _APART)
