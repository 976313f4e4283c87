"""Follow a coloured marker through a video file or a camera's frames."""

import math
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from time import monotonic

import cv2
import numpy as np

from fsr.air.pen import Tip
from fsr.air.trails import Patch, follow_trails
from fsr.corpus.limits import require_frames
from fsr.errors import FsrError

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv")

HUES = {"blue": (80, 128), "green": (38, 85), "yellow": (22, 36), "pink": (140, 172)}
"""On OpenCV's scale of 0 to 179. Red and orange are too close to skin."""

_ROWS = 240
_SATURATION, _BRIGHTNESS = 90, 40
_SMALLEST_AREA = 8
_SETTLING_SECONDS = 4.0
_MOST_PATCHES = 12

Frame = tuple[float, np.ndarray]
"""Seconds, and a BGR image."""


def video_frames(path: Path) -> Iterator[Frame]:
    capture = cv2.VideoCapture(str(path.absolute()))
    try:
        fps = capture.get(cv2.CAP_PROP_FPS)
        if not (capture.isOpened() and fps > 0):
            raise FsrError(f"{path} is damaged or is not a video. Save it again as MP4.")
        height, width = map(capture.get, (cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_WIDTH))
        require_frames(path, 1, int(height), int(width))
        for number in count():
            found, image = capture.read()
            if not found:
                return
            yield number / fps, image
    finally:
        capture.release()


def camera_frames(number: int) -> Iterator[Frame]:
    capture = cv2.VideoCapture(number)
    start = monotonic()
    try:
        while True:
            found, image = capture.read()
            if not found:
                raise FsrError(
                    f"Camera {number} gives no picture. Check that it is plugged in and free, "
                    "or try another number."
                )
            yield monotonic() - start, image
    finally:
        capture.release()


def follow_marker(frames: Iterable[Frame], colour: str = "blue") -> Iterator[Tip]:
    """The centre of the patch of `colour` that moves, seen by a camera that faces the writer."""
    return follow_trails(_find_patches(frames, colour))


def _find_patches(frames: Iterable[Frame], colour: str) -> Iterator[tuple[float, list[Patch]]]:
    """What has had the colour for some seconds is part of the room. So is a marker at rest."""
    low, high = HUES[colour]
    room = None
    previous = 0.0
    for seconds, image in frames:
        size = (max(1, round(_ROWS * image.shape[1] / image.shape[0])), _ROWS)
        small = cv2.blur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), (3, 3))
        hsv = cv2.cvtColor(cv2.flip(small, 1), cv2.COLOR_BGR2HSV)
        coloured = cv2.inRange(hsv, (low, _SATURATION, _BRIGHTNESS), (high, 255, 255))
        # The room is judged more loosely, so that a change of light uncovers nothing new in it.
        loose = (low - 6, _SATURATION * 2 // 3, _BRIGHTNESS // 3), (high + 6, 255, 255)
        tinted = (cv2.inRange(hsv, *loose) > 0).astype(np.float32)
        if room is None:
            room = tinted
        moving = cv2.medianBlur(np.where(room < 0.5, coloured, 0), 3)
        room += (tinted - room) * (1 - math.exp((previous - seconds) / _SETTLING_SECONDS))
        previous = seconds
        yield seconds, list(_largest_patches(moving, hsv))


def _largest_patches(mask: np.ndarray, hsv: np.ndarray) -> Iterator[Patch]:
    _, numbers, statistics, centres = cv2.connectedComponentsWithStats(mask)
    largest = 1 + np.argsort(-statistics[1:, cv2.CC_STAT_AREA])  # Number 0 is the background.
    for number in largest[:_MOST_PATCHES]:
        left, top, width, height, area = statistics[number].tolist()
        if area >= _SMALLEST_AREA:
            box = np.s_[top : top + height, left : left + width]
            hue, _, brightness = np.median(hsv[box][numbers[box] == number], axis=0)
            centre = complex(*centres[number]) / _ROWS
            yield Patch(centre, max(width, height) / _ROWS, hue, max(brightness, 1.0))
