"""The pictures of Roy, Ghosh and Pal (2018): the digit's box scaled to 40 pixels, within 56."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from fsr.air.batches import BATCH
from fsr.air.data.samples import Writing, is_scan
from fsr.air.strokes import Stroke
from fsr.core.arrays import Floats, Ints

_SIDE = 56
_BOX = 40
_LINE = 4
# The reference draws in camera pixels. This is a digit's usual size there, for any unit here.
_DRAWN_SIZE = 240


def paper_pictures(writings: Sequence[Writing]) -> Floats:
    """(writings, 56, 56), ink 1 on 0."""
    return np.array([_picture(writing) for writing in writings])


def paper_batches(
    writings: Sequence[Writing], labels: Ints, random: np.random.Generator
) -> Iterator[tuple[Floats, Ints]]:
    """Epoch after epoch of the same pictures, shuffled."""
    pictures = np.array([_picture(writing).astype(np.float16) for writing in writings])
    while True:
        for chosen in np.array_split(random.permutation(len(labels)), -(-len(labels) // BATCH)):
            yield pictures[chosen].astype(np.float32), labels[chosen]


def _picture(writing: Writing) -> Floats:
    ink = writing if is_scan(writing) else _draw(writing)
    left, top, width, height = cv2.boundingRect((ink > 0).view(np.uint8))
    size = [max(1, round(side * _BOX / max(width, height))) for side in (width, height)]
    crop = ink[top : top + height, left : left + width].astype(np.float32)
    left, top = ((_SIDE - side) // 2 for side in size)
    picture = np.zeros((_SIDE, _SIDE), np.float32)
    picture[top : top + size[1], left : left + size[0]] = cv2.resize(
        crop, size, interpolation=cv2.INTER_AREA
    )
    thickened = cv2.dilate(picture, np.ones((2, 2), np.uint8))
    return np.asarray(thickened / thickened.max(), np.float32)


def _draw(stroke: Stroke) -> NDArray[np.uint8]:
    pixels = (stroke - stroke.min(axis=0)) * _DRAWN_SIZE / np.ptp(stroke, axis=0).max() + _LINE
    canvas = np.zeros((_DRAWN_SIZE + 2 * _LINE + 1,) * 2, np.uint8)
    cv2.polylines(canvas, [pixels.round().astype(np.int32)], False, 255, _LINE, cv2.LINE_AA)
    return canvas
