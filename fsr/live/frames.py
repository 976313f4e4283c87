"""The browser's pictures, which come at an uneven rate, as hands at a steady one."""

from typing import NamedTuple

import numpy as np
from imagecodecs import Jpeg8Error, jpeg8_decode

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.camera import USUAL_FPS

FPS = USUAL_FPS
# Seconds. A longer gap between pictures can hide a whole letter.
_LONGEST_BRIDGED = 0.35


class Jpeg(NamedTuple):
    jpeg: bytes
    width: int
    height: int

    def rgb(self) -> np.ndarray:
        # Decoding into an array of the stated size refuses any other size before it takes memory.
        pixels = np.empty((self.height, self.width, 3), np.uint8)
        try:
            return jpeg8_decode(self.jpeg, outcolorspace="RGB", out=pixels)
        except (Jpeg8Error, ValueError) as error:
            raise FsrError("The camera's picture cannot be read. Reload the page.") from error


class Frame(NamedTuple):
    seconds: float
    points: Floats | None
    """(21, 3) pixels, or None for no hand."""
    picture: Jpeg
    follows_gap: bool = False
    """No picture came for so long before it that nobody knows what the hand did."""


class SteadyClock:
    """Gives `FPS` frames a second. The hand moves straight between the pictures that came.

    A gap is left out, since it is no rest and no absence, and ends no word or stroke.
    """

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._due = 0.0

    def push(self, frame: Frame) -> list[Frame]:
        """The frames that are due by the time of this one."""
        last, self._last = self._last, frame
        gap = frame.seconds - last.seconds if last else 0
        if not (last and 0 < gap <= _LONGEST_BRIDGED):
            self._due = frame.seconds + 1 / FPS
            return [frame._replace(follows_gap=gap > 0)]
        due = []
        while self._due <= frame.seconds + 1e-6:
            due.append(_between(last, frame, self._due))
            self._due += 1 / FPS
        return due


def _between(before: Frame, after: Frame, seconds: float) -> Frame:
    share = (seconds - before.seconds) / (after.seconds - before.seconds)
    nearest = (before if share < 0.5 else after)._replace(seconds=seconds)
    if before.points is None or after.points is None:
        return nearest
    return nearest._replace(points=before.points + share * (after.points - before.points))
