"""The arm's mask: the depth threshold, smoothing and hole filling (Section 2.2)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.hand.samples import STEEPEST_STEP, Samples
from fsr.hand.settings import HandSettings
from fsr.hand.surface import Surface

Mask = NDArray[np.uint8]

_SQUARE = np.ones((3, 3), np.uint8)
_STRAY = 0.005  # Metres in front of the nearest sample.


@dataclass(frozen=True, slots=True)
class Arm:
    """A crop of a frame about the hand and forearm."""

    offset: tuple[int, int]
    """The (row, column) in the frame of the crop's first pixel."""
    depth: Floats
    """In metres; 0 off the arm and beyond the depth threshold."""
    mask: Mask
    """1 on the arm, smoothed and with its holes filled."""
    nearest: tuple[int, int]
    """The (row, column) in the crop of the nearest pixel."""
    pixels_per_metre: float


def cut_out_arm(depth: Floats, surface: Surface, settings: HandSettings) -> Arm:
    """Crop the frame about `surface`, and keep what lies close behind its nearest pixel."""
    samples, spacing = surface.samples, surface.spacing
    row, column, nearest = _nearest_pixel(depth, *surface.nearest, spacing)
    farthest = nearest + settings.depth_threshold
    crop, mask, top, left = pixels_on(depth, samples, *surface.offset, spacing, farthest)
    # An opening and then a closing, with their two dilations in one call.
    cv2.erode(cv2.dilate(cv2.erode(mask, _SQUARE), _SQUARE, iterations=2), _SQUARE, mask)
    _fill_holes(mask, settings.largest_hole)
    pixels_per_metre = spacing / samples.angle / nearest
    return Arm((top, left), crop, mask, (row - top, column - left), pixels_per_metre)


def _fill_holes(mask: Mask, largest: int) -> None:
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        is_hole = hierarchy[0, index, 3] >= 0
        # A hole's outline runs on the pixels around it.
        if is_hole and max(cv2.boundingRect(outline)[2:]) - 2 <= largest:
            cv2.drawContours(mask, [outline], 0, 1, cv2.FILLED)


@kernel
def _nearest_pixel(depth: Floats, row: int, column: int, spacing: int) -> tuple[int, int, float]:
    """Among the pixels about the nearest sample."""
    nearest = row, column, depth[row, column]
    for near_row in range(max(row - spacing, 0), min(row + spacing + 1, depth.shape[0])):
        for near_column in range(
            max(column - spacing, 0), min(column + spacing + 1, depth.shape[1])
        ):
            value = depth[near_row, near_column]
            if max(depth[row, column] - _STRAY, 0.0) < value < nearest[2]:
                nearest = near_row, near_column, value
    return nearest


@kernel
def pixels_on(
    depth: Floats,
    samples: Samples,
    first_row: int,
    first_column: int,
    spacing: int,
    farthest: float,
) -> tuple[Floats, Mask, int, int]:
    """The pixels up to `farthest` that are close to one of the samples about them.

    The first sample lies at (`first_row`, `first_column`) of `depth`. Returns a crop of their
    depths, its mask, and its first row and column.
    """
    depths, width, _ = samples
    lows, highs = np.empty(len(depths), np.float32), np.empty(len(depths), np.float32)
    for index in range(len(depths)):
        lows[index], highs[index] = math.inf, 0
    top, bottom, left, right = len(depths), 0, width, 0
    for index in range(len(depths)):
        if depths[index] < farthest + STEEPEST_STEP:
            row, column = divmod(index, width)
            top, bottom = min(top, row - 1), max(bottom, row + 2)
            left, right = min(left, column - 1), max(right, column + 2)
            low = np.float32(max(depths[index] - STEEPEST_STEP, 1e-6))
            high = np.float32(min(depths[index] + STEEPEST_STEP, farthest))
            for middle in (index - width, index, index + width):
                for other in range(middle - 1, middle + 2):
                    lows[other], highs[other] = min(lows[other], low), max(highs[other], high)

    first_row, first_column = first_row - spacing // 2, first_column - spacing // 2
    top, left = max(first_row + top * spacing, 0), max(first_column + left * spacing, 0)
    rows = max(min(first_row + bottom * spacing, depth.shape[0]) - top, 0)
    columns = max(min(first_column + right * spacing, depth.shape[1]) - left, 0)
    crop, mask = np.empty((rows, columns), np.float32), np.empty((rows, columns), np.uint8)
    row_lows, row_highs = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        sample_row, within = divmod(top + row - first_row, spacing)
        if row == 0 or within == 0:
            for column in range(columns):
                across = np.uint32(left + column - first_column) // np.uint32(spacing)
                row_lows[column] = lows[sample_row * width + across]
                row_highs[column] = highs[sample_row * width + across]
        pixels = depth[top + row][left:]
        for column in range(columns):
            is_on = (pixels[column] >= row_lows[column]) & (pixels[column] <= row_highs[column])
            crop[row, column] = pixels[column] if is_on else np.float32(0)
            mask[row, column] = is_on
    return crop, mask, top, left
