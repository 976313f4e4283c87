"""The arm: its samples, and its mask by depth threshold, smoothing and filling (Section 2.2)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.samples import HAND_REACH, STEEPEST_STEP, Samples, grow, pixel_of
from fsr.frontends.depth.hand.settings import HandSettings

Mask = NDArray[np.uint8]

# In metres.
_ARM_REACH = 0.4
_FINGER_LENGTH = 0.08
_SHADOW = 0.02
_LARGEST_PIECE = 0.035  # Square metres: a hand with its forearm, but no chest or desk.
_SQUARE = np.ones((3, 3), np.uint8)
_STRAY = 0.005  # Metres in front of the nearest sample.


@dataclass(frozen=True, slots=True)
class Surface:
    """A window of a frame's samples, in which all but the arm's are missing."""

    samples: Samples
    offset: tuple[int, int]
    """The (row, column) in the frame of the window's first sample, which is in its border."""
    spacing: int
    """Pixels between samples."""
    nearest: tuple[int, int]
    """The (row, column) in the frame of the nearest sample."""


def arm_surface(
    scene: Samples, spacing: int, nearest: int, settings: HandSettings, *, whole: bool = False
) -> Surface:
    """The arm about sample `nearest` up to the depth threshold or, if `whole`, past it too."""
    depths, width, top, left = _gather(scene, nearest, settings.depth_threshold, whole)
    window = Samples(depths, width, scene.angle)
    offset = (top - 1) * spacing, (left - 1) * spacing
    return Surface(window, offset, spacing, pixel_of(scene, nearest, spacing))


@kernel
def _gather(
    samples: Samples, nearest: int, threshold: float, whole: bool
) -> tuple[Floats, int, int, int]:
    """The arm's surface and the fingers that a shadow or a step in depth has parted from it.

    Returns a window of just these, its width, and its first row and column.
    """
    depths, width, angle = samples
    closest, farthest = depths[nearest] - _FINGER_LENGTH, depths[nearest] + threshold
    limit = math.inf if whole else farthest
    visits = np.zeros(len(depths), np.int32)
    members, piece = np.empty(len(depths), np.int32), np.empty(len(depths), np.int32)
    arm_size = count = grow(samples, nearest, _ARM_REACH, limit, visits, members)
    pitch = angle * depths[nearest]
    gap, largest_piece = min(max(int(_SHADOW / pitch), 1), 8), _LARGEST_PIECE / pitch**2
    for index in members[:arm_size]:
        if depths[index] > farthest:
            continue
        for direction in (1, -1, width, -width):
            for steps in range(1, gap + 1):
                other = index + steps * direction
                if not 0 < other < len(depths) or visits[other]:
                    break
                if not closest <= depths[other] <= farthest:
                    continue
                size = grow(samples, other, HAND_REACH, math.inf, visits, piece)
                if count + size < len(members) and size <= largest_piece:
                    for member in piece[:size]:
                        members[count] = member
                        count += depths[member] <= limit

    top, bottom, left, right = len(depths), 0, width, 0
    for index in members[:count]:
        row, column = divmod(index, width)
        top, bottom = min(top, row - 1), max(bottom, row + 2)
        left, right = min(left, column - 1), max(right, column + 2)
    window = np.full((bottom - top) * (right - left), math.inf, np.float32)
    for index in members[:count]:
        window[(index // width - top) * (right - left) + index % width - left] = depths[index]
    return window, right - left, top, left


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
    crop, mask, top, left = pixels_on(depth, samples, surface.offset, spacing, farthest)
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
    height, width = depth.shape
    for near_row in range(max(row - spacing, 0), min(row + spacing + 1, height)):
        for near_column in range(max(column - spacing, 0), min(column + spacing + 1, width)):
            value = depth[near_row, near_column]
            if max(depth[row, column] - _STRAY, 0.0) < value < nearest[2]:
                nearest = near_row, near_column, value
    return nearest


@kernel
def pixels_on(
    depth: Floats, samples: Samples, origin: tuple[int, int], spacing: int, farthest: float
) -> tuple[Floats, Mask, int, int]:
    """The pixels up to `farthest` that are close to one of the samples about them.

    The first sample lies at the (row, column) `origin` of `depth`. Returns a crop of their
    depths, its mask, and its first row and column.
    """
    depths, width, _ = samples
    lows, highs = np.full(len(depths), math.inf, np.float32), np.zeros(len(depths), np.float32)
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

    first_row, first_column = origin[0] - spacing // 2, origin[1] - spacing // 2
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
