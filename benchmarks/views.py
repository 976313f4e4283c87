"""Synthetic frames as other cameras, and a closer signer, would give them."""

from dataclasses import dataclass

import cv2
import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.camera import KINECT2, Camera

_HAND_DISTANCE = 0.66
_HAND_PIXEL = (150, 205)  # (column, row)


@dataclass(frozen=True, slots=True)
class View:
    title: str
    size: tuple[int, int]
    """(columns, rows)"""
    camera: Camera
    distance: float = _HAND_DISTANCE
    """Of the hand, in metres."""

    def show(self, frame: Floats) -> Floats:
        """A Kinect 2's frame, enlarged about the hand and brought nearer, so it keeps its size."""
        zoom = self.camera.focal_length / KINECT2.focal_length * _HAND_DISTANCE / self.distance
        shift = np.divide(self.size, 2) - zoom * np.array(_HAND_PIXEL)
        mapping = np.column_stack([zoom * np.eye(2), shift])
        seen = cv2.warpAffine(frame, mapping, self.size, flags=cv2.INTER_NEAREST)
        return np.where(seen > 0, seen - (_HAND_DISTANCE - self.distance), 0).astype(np.float32)


_HIGH_DEFINITION = Camera(focal_length=920.0)
VIEWS = (
    View("320×240", (320, 240), Camera(focal_length=230.0)),
    View("512×424, hand at 30 cm", (512, 424), KINECT2, 0.3),
    View("1280×720", (1280, 720), _HIGH_DEFINITION),
    View("1280×720, hand at 30 cm", (1280, 720), _HIGH_DEFINITION, 0.3),
)
