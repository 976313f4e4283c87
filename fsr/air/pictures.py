"""Each recipe's picture of a stroke or a scan.

Roy, Ghosh and Pal (2018) scale the digit's box to 40 pixels, within 56. The improved recipe centres
and scales it by its moments, which hardly move when a stroke has a tail or a scan has a speck.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fsr.air.data.samples import Writing, is_scan
from fsr.air.strokes import Stroke, line_height, walk
from fsr.core.arrays import Floats
from fsr.core.jit import kernel

SIDE = 32
_SPREAD = 7.0
"""The ink's standard deviation along its longer axis, in pixels."""
_PEN_RADIUS = 1.4

_PAPER_SIDE = 56
_BOX = 40
_LINE = 4
# The reference draws in camera pixels. This is a digit's usual size there, for any unit here.
_DRAWN_SIZE = 240


def draw_strokes(strokes: Sequence[Stroke]) -> Floats:
    """(strokes, SIDE, SIDE), ink 1 on 0."""
    pictures = np.zeros((len(strokes), SIDE, SIDE), np.float32)
    for stroke, picture in zip(strokes, pictures, strict=True):
        _draw(walk(stroke, line_height(stroke) / 24), picture)
    return pictures


def augment_scans(pictures: Floats, random: Generator) -> Floats:
    """Framed scans, each leaning, warped and inked a little differently."""
    count = len(pictures)
    knots = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 4) * (SIDE - 1)] * 2), axis=-1)
    turn = random.normal(0.0, 0.1, (count, 1, 1)) * np.array([[0, -1], [1, 0]])
    linear = np.eye(2) + turn + random.normal(0.0, 0.07, (count, 2, 2))
    moved = knots @ linear[:, None] + (SIDE - 1) / 2 + random.normal(0.0, 1.2, (count, 4, 4, 2))
    spread = np.maximum(0.0, 1 - abs(np.linspace(0, 3, SIDE)[:, None] - np.arange(4)))
    maps = (spread @ moved.transpose(0, 3, 1, 2) @ spread.T).astype(np.float32)
    warped = np.array(
        [cv2.remap(p, x, y, cv2.INTER_LINEAR) for p, (x, y) in zip(pictures, maps, strict=True)]
    )
    return warped ** np.exp(random.normal(0.0, 0.5, (count, 1, 1))).astype(np.float32)


def frame_scan(scan: Floats) -> Floats:
    """A scan of any size as (SIDE, SIDE)."""
    moments = cv2.moments(scan)
    ink = moments["m00"]
    x, y = moments["m10"] / ink, moments["m01"] / ink
    across, down = _scales(moments["mu20"] / ink, moments["mu02"] / ink)
    middle = (SIDE - 1) / 2
    matrix = np.array([[across, 0, middle - across * x], [0, down, middle - down * y]])
    smooth = cv2.GaussianBlur(scan, (0, 0), 0.4 / across, sigmaY=0.4 / down)
    return np.asarray(cv2.warpAffine(smooth, matrix, (SIDE, SIDE)), np.float32)


@kernel
def _scales(x_variance: float, y_variance: float) -> tuple[float, float]:
    """Pixels a unit in x and y. A narrow digit is widened half way, so that a 1 stays a line."""
    larger = max(x_variance, y_variance, 1e-12)
    floor = larger / 16
    across = _SPREAD / (larger * max(x_variance, floor)) ** 0.25
    return across, _SPREAD / (larger * max(y_variance, floor)) ** 0.25


@kernel
def _draw(steps: Stroke, picture: Floats) -> None:
    across, down = _scales(steps[:, 0].var(), steps[:, 1].var())
    xs = (steps[:, 0] - steps[:, 0].mean()) * across + (SIDE - 1) / 2
    ys = (steps[:, 1] - steps[:, 1].mean()) * down + (SIDE - 1) / 2
    for index in range(1, len(steps)):
        x, y = xs[index - 1], ys[index - 1]
        along_x, along_y = xs[index] - x, ys[index] - y
        squared_length = max(along_x**2 + along_y**2, 1e-12)
        left, right = int(min(x, xs[index]) - 1), int(max(x, xs[index]) + 3)
        top, bottom = int(min(y, ys[index]) - 1), int(max(y, ys[index]) + 3)
        for row in range(max(top, 0), min(bottom, SIDE)):
            for column in range(max(left, 0), min(right, SIDE)):
                share = ((column - x) * along_x + (row - y) * along_y) / squared_length
                share = min(max(share, 0.0), 1.0)
                away = np.sqrt(
                    (column - x - share * along_x) ** 2 + (row - y - share * along_y) ** 2
                )
                picture[row, column] = max(picture[row, column], min(_PEN_RADIUS - away, 1.0))


def paper_picture(writing: Writing) -> Floats:
    """(56, 56), ink 1 on 0."""
    ink = writing if is_scan(writing) else _draw_line(writing)
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    size = [max(1, round(side * _BOX / max(width, height))) for side in (width, height)]
    crop = ink[top : top + height, left : left + width].astype(np.float32)
    left, top = ((_PAPER_SIDE - side) // 2 for side in size)
    picture = np.zeros((_PAPER_SIDE, _PAPER_SIDE), np.float32)
    picture[top : top + size[1], left : left + size[0]] = cv2.resize(
        crop, size, interpolation=cv2.INTER_AREA
    )
    thickened = cv2.dilate(picture, np.ones((2, 2), np.uint8))
    return np.asarray(thickened / thickened.max(), np.float32)


def _draw_line(stroke: Stroke) -> NDArray[np.uint8]:
    pixels = (stroke - stroke.min(axis=0)) * _DRAWN_SIZE / np.ptp(stroke, axis=0).max() + _LINE
    canvas = np.zeros((_DRAWN_SIZE + 2 * _LINE + 1,) * 2, np.uint8)
    cv2.polylines(canvas, [pixels.round().astype(np.int32)], False, 255, _LINE, cv2.LINE_AA)
    return canvas
