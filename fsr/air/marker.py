"""Follow a coloured marker through a video file or a camera's frames."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import monotonic

import cv2
import numpy as np

from fsr.air.pen import Tip
from fsr.air.trails import Patch, follow_trails
from fsr.core.errors import FsrError
from fsr.io.video import TimedFrame, colour_frames

VIDEO_SUFFIXES = (
    *(".avi", ".gif", ".m4v", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".webm", ".wmv"),
)

HUES = {"blue": (80, 128), "green": (38, 85), "yellow": (22, 36), "pink": (140, 172)}
"""On OpenCV's scale of 0 to 179. Red and orange are too close to skin."""

_ROWS = 240
_SATURATION, _BRIGHTNESS = 90, 40
_SMALLEST_AREA = 8
_SETTLING_SECONDS = 4.0
_MOST_PATCHES = 12


def video_frames(path: Path) -> Iterator[TimedFrame]:
    return colour_frames(str(path), most_rows=2 * _ROWS)


def camera_frames(number: int) -> Iterator[TimedFrame]:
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


def follow_marker(frames: Iterable[TimedFrame], colour: str = "blue") -> Iterator[Tip]:
    """The centre of the patch of `colour` that moves, seen by a camera that faces the writer."""
    return follow_trails(_find_patches(frames, colour))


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
