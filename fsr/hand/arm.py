"""The arm's mask: the depth threshold, smoothing and hole filling (Section 2.2)."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fsr.arrays import Floats
from fsr.hand.search import STEEPEST_STEP, Surface
from fsr.hand.settings import HandSettings
from fsr.jit import kernel

Mask = NDArray[np.uint8]

_MARGIN = 0.04  # Metres about the surface, for fingers that a shadow has cut off from it.
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, slots=True)
class Arm:
    """A crop of a frame about the hand and forearm."""

    offset: tuple[int, int]
    """The (row, column) in the frame of the crop's first pixel."""
    depth: Floats
    """In metres; 0 outside the depth threshold."""
    mask: Mask
    """1 on the arm, smoothed and with its holes filled."""
    nearest: tuple[int, int]
    """The (row, column) in the crop of the nearest pixel."""
    pixels_per_metre: float


def cut_out_arm(
    depth: Floats, surface: Surface, focal_length: float, settings: HandSettings
) -> Arm:
    """Crop the frame about `surface` and keep what lies close behind its nearest pixel."""
    row, column, nearest = _nearest_pixel(depth, *surface)
    pixels_per_metre = focal_length / nearest
    farthest = nearest + settings.depth_threshold
    top, left, bottom, right = _bounds(surface.rows, surface.columns, surface.depths, farthest)
    margin = surface.spacing + round(_MARGIN * pixels_per_metre)
    top, left = max(top - margin, 0), max(left - margin, 0)
    crop, mask = _threshold(
        depth, top, left, bottom + margin + 1, right + margin + 1, nearest - STEEPEST_STEP, farthest
    )
    mask = cv2.morphologyEx(
        cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SQUARE), cv2.MORPH_CLOSE, _SQUARE
    )
    _tidy(mask, settings.largest_hole)
    return Arm((top, left), crop, mask, (row - top, column - left), pixels_per_metre)


def _tidy(mask: Mask, largest_hole: int) -> None:
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        is_hole = hierarchy[0, index, 3] >= 0
        # A hole's outline runs on the pixels around it.
        if is_hole and max(cv2.boundingRect(outline)[2:]) - 2 <= largest_hole:
            cv2.drawContours(mask, [outline], 0, 1, cv2.FILLED)


@kernel
def _nearest_pixel(depth, rows, columns, depths, spacing):
    best = 0
    for sample in range(len(depths)):
        if depths[sample] < depths[best]:
            best = sample
    return np.int64(rows[best]), np.int64(columns[best]), depths[best]


@kernel
def _bounds(rows, columns, depths, farthest):
    top = left = 1 << 30
    bottom = right = 0
    for sample in range(len(depths)):
        if depths[sample] <= farthest:
            top, bottom = min(top, rows[sample]), max(bottom, rows[sample])
            left, right = min(left, columns[sample]), max(right, columns[sample])
    return top, left, bottom, right


@kernel
def _threshold(
    depth: Floats, top: int, left: int, bottom: int, right: int, nearest: float, farthest: float
) -> tuple[Floats, Mask]:
    shape = min(bottom, depth.shape[0]) - top, min(right, depth.shape[1]) - left
    crop, mask = np.empty(shape, np.float32), np.empty(shape, np.uint8)
    low, high = np.float32(max(nearest, 1e-6)), np.float32(farthest)
    for row in range(shape[0]):
        pixels = depth[top + row, left:]
        for column in range(shape[1]):
            inside = (pixels[column] >= low) & (pixels[column] <= high)
            crop[row, column] = pixels[column] if inside else np.float32(0)
            mask[row, column] = inside
    return crop, mask
