"""The upright square around a hand that the landmark network looks at.

Points of the picture are complex numbers here: x + iy, in pixels. The squares' sizes and shifts
are those that the network was trained with.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.landmarks.skeleton import DIGITS, KNUCKLES, WRIST

# The wrist, the thumb without its tip, and each finger's two lower joints.
_STEADY_POINTS = [WRIST, *DIGITS[0][:3], *(point for finger in DIGITS[1:] for point in finger[:2])]


class Crop(NamedTuple):
    centre: complex
    across: complex
    """From the square's left edge to its right edge."""

    def cut(self, image: np.ndarray, side: int) -> np.ndarray:
        """(side, side, 3). Beyond the picture, its edge is repeated."""
        step, corner = self.across / side, self.centre - self.across * (0.5 + 0.5j)
        matrix = np.array(
            [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)

    def is_centred_on(self, point: complex) -> bool:
        return abs(point - self.centre) < abs(self.across) / 4

    def place(self, shares: Floats) -> Floats:
        """(points, 3) in shares of the square, as pixels of the picture."""
        flat = self.centre + self.across * (_flat(shares) - (0.5 + 0.5j))
        depth = shares[:, 2] * abs(self.across)
        return np.column_stack([flat.real, flat.imag, depth]).astype(np.float32)


def around_palm(centre: complex, size: float, wrist: complex, knuckle: complex) -> Crop:
    up = _direction(knuckle - wrist)
    return Crop(centre + 0.5 * size * up, 2.6 * size * up * 1j)


def around_hand(points: Floats) -> Crop:
    """Where to look in the next frame, from this frame's (21, 3) landmarks."""
    flat = _flat(points)
    index, middle, ring, _ = flat[list(KNUCKLES)]
    right = 1j * _direction((index + 2 * middle + ring) / 4 - flat[WRIST])
    upright = flat[_STEADY_POINTS] / right
    low = complex(upright.real.min(), upright.imag.min())
    extent = complex(upright.real.max(), upright.imag.max()) - low
    centre = low + extent / 2 - 0.1j * extent.imag
    return Crop(centre * right, 2 * max(extent.real, extent.imag) * right)


def _flat(points: Floats) -> np.ndarray:
    return points[:, 0] + 1j * points[:, 1]


def _direction(vector: complex) -> complex:
    return complex(vector / abs(vector)) if vector else -1j
