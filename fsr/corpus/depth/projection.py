"""Point clouds of a whole scene back to depth frames, in which the hand can be found."""

import math
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.camera import Camera
from fsr.corpus.depth.clouds import FORWARD, present

_SAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Projection:
    """How a recording's clouds become its depth frames."""

    size: tuple[int, int]
    """Rows and columns."""
    steps: tuple[int, int] | None = None
    """Of an organised cloud: 1 or −1, for the way down its rows and across its columns."""
    transposed: bool = False
    depth_offset: float = 0.0
    """That which loose points were made with."""
    gap: int = 0
    """In pixels, between loose points that do not lie on the camera's."""

    def draw(self, scene: Floats, camera: Camera) -> Floats:
        if not self.steps:
            return _draw_points(camera, self.depth_offset, self.size, self.gap, scene)
        down, across = self.steps
        return (scene[FORWARD].T if self.transposed else scene[FORWARD])[::down, ::across]


def _draw_points(
    camera: Camera, depth_offset: float, size: tuple[int, int], gap: int, scene: Floats
) -> Floats:
    """Draw loose points on the pixels that they came from or, with a `gap`, on the nearest ones."""
    points, (height, width) = present(scene), size
    columns, rows = pixels_of(points, camera.focal_length, depth_offset)
    for pixels, centre in zip((columns, rows), camera.centre(*size), strict=True):
        pixels += centre
        if not gap:
            # Programs disagree by half a pixel on where a frame's centre is.
            pixels += (0.25 - np.angle(phase(pixels)) / math.tau) % 1 - 0.25
        np.rint(pixels, out=pixels)
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    places = (rows * width + columns)[inside].astype(np.intp)
    nothing = np.finfo(np.float32).max
    frame = np.full(size, nothing, np.float32)
    np.minimum.at(frame.ravel(), places, points[FORWARD][inside])
    if gap:
        import cv2

        filled = cv2.morphologyEx(frame, cv2.MORPH_OPEN, np.ones((gap, gap), np.uint8))
        np.copyto(frame, filled, where=frame == nothing)
    frame[frame == nothing] = 0
    return frame


def pixels_of(points: Floats, focal_length: float, depth_offset: float) -> Floats:
    """(2, points): columns and rows, counted from the principal point."""
    return points[:FORWARD] * (-focal_length / (points[FORWARD] + depth_offset))


def phase(pixels: Floats) -> complex:
    """Of length 1 if the values are a whole number apart; its angle is their common fraction."""
    sample = pixels[:: len(pixels) // _SAMPLES | 1]
    return complex(np.exp(1j * math.tau * sample).mean()) if len(sample) else 1
