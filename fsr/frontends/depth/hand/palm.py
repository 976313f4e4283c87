"""The palm: the hand's centre by a Gaussian filter, and the largest circle there (Section 2.2)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.arm import Arm, Mask
from fsr.frontends.depth.hand.extremes import largest
from fsr.frontends.depth.hand.settings import HandSettings

# The filter runs on blocks of pixels. Its result is so smooth that nothing finer shows in it.
_BLOCKS_PER_SIGMA = 5


class Circle(NamedTuple):
    """In pixels."""

    row: int
    column: int
    radius: int

    def width_on(self, arm: Arm) -> float:
        """In metres."""
        return 2 * self.radius / arm.pixels_per_metre


def fit_palm(arm: Arm, settings: HandSettings) -> Circle:
    """The palm circle, in the arm's crop."""
    width = 2 * int(settings.blur_width * arm.pixels_per_metre / 2) + 1
    sigma = 0.3 * ((width - 1) / 2 - 1) + 0.8  # OpenCV's default
    block = max(1, round(sigma / _BLOCKS_PER_SIGMA))
    sums = np.asarray(cv2.integral(arm.mask), np.int32)
    taps = width // block | 1
    blurred = _block_means(sums, block)
    cv2.GaussianBlur(blurred, (taps, taps), sigma / block, blurred, borderType=cv2.BORDER_CONSTANT)
    row, column = _choose_centre(blurred, block, *arm.nearest, settings.peak_share)
    repeat = settings.palm_moves == "repeated"
    return Circle(*_grow_circle(sums, row, column, settings.palm_coverage, repeat))


def palm_at(arm: Arm, pixel: tuple[int, int], settings: HandSettings) -> Circle:
    """The circle that grows from this pixel of the frame. It stays, since an arm may widen."""
    sums = np.asarray(cv2.integral(arm.mask), np.int32)
    row, column = pixel[0] - arm.offset[0], pixel[1] - arm.offset[1]
    return Circle(*_grow_circle(sums, row, column, settings.palm_coverage, False))


def covered_share(mask: Mask, circle: Circle) -> float:
    """How much of `circle` lies on `mask`."""
    return _coverage(np.asarray(cv2.integral(mask), np.int32), *circle)


@kernel
def _block_means(sums: Ints, block: int) -> Floats:
    """The mask's brightness, 0 to 255, in square blocks, from its integral image."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    means = np.empty((-(-height // block), -(-width // block)), np.float32)
    for row in range(means.shape[0]):
        above, below = sums[row * block], sums[min((row + 1) * block, height)]
        for column in range(means.shape[1]):
            left, right = column * block, min((column + 1) * block, width)
            pixels = below[right] - below[left] - above[right] + above[left]
            means[row, column] = pixels * (255 / (block * block))
    return means


@kernel
def _choose_centre(
    blurred: Floats, block: int, nearest_row: int, nearest_column: int, peak_share: float
) -> tuple[int, int]:
    """Of the bright local maxima, the one with the least distance to the nearest pixel − value."""
    height, width = blurred.shape
    brightest = largest(blurred.reshape(-1))
    least, centre = math.inf, (nearest_row, nearest_column)
    for row in range(height):
        for column in range(width):
            value = blurred[row, column]
            if value < peak_share * brightest:
                continue
            is_peak = True
            for near_row in range(max(row - 1, 0), min(row + 2, height)):
                for near_column in range(max(column - 1, 0), min(column + 2, width)):
                    is_peak &= blurred[near_row, near_column] <= value
            peak = row * block + block // 2, column * block + block // 2
            cost = math.sqrt((peak[0] - nearest_row) ** 2 + (peak[1] - nearest_column) ** 2) - value
            if is_peak and cost < least:
                least, centre = cost, peak
    return centre


@kernel
def _coverage(sums: Ints, row: int, column: int, radius: int) -> float:
    """The share of a disc on the mask, from its integral image. Beyond the crop is background."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    area = covered = 0
    for line in range(row - radius, row + radius + 1):
        half = int(math.sqrt(radius * radius - (line - row) ** 2))
        area += 2 * half + 1
        left, right = max(column - half, 0), min(column + half + 1, width)
        if 0 <= line < height and left < right:
            covered += sums[line + 1, right] - sums[line + 1, left]
            covered -= sums[line, right] - sums[line, left]
    return covered / area


@kernel
def _grow_circle(
    sums: Ints, row: int, column: int, coverage: float, repeat: bool
) -> tuple[int, int, int]:
    radius = 1
    while True:
        while _coverage(sums, row, column, radius) >= coverage:
            radius += 1
        best, best_row, best_column = _coverage(sums, row, column, radius), row, column
        for near_row in range(row - 1, row + 2):
            for near_column in range(column - 1, column + 2):
                share = _coverage(sums, near_row, near_column, radius)
                if share > best:
                    best, best_row, best_column = share, near_row, near_column
        row, column = best_row, best_column
        if not repeat:
            return row, column, radius + 1
        if best < coverage:
            return row, column, radius
