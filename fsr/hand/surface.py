"""Collect the samples of a hand and its arm, apart from all else in the frame."""

import math
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.hand.samples import HAND_REACH, Samples, grow
from fsr.hand.settings import HandSettings

# In metres.
_ARM_REACH = 0.4
_FINGER_LENGTH = 0.08
_SHADOW = 0.02
_LARGEST_PIECE = 0.035  # Square metres: a hand with its forearm, but no chest or desk.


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
    row, column = divmod(nearest, scene.width)
    offset = (top - 1) * spacing, (left - 1) * spacing
    return Surface(window, offset, spacing, ((row - 1) * spacing, (column - 1) * spacing))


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
    window = np.empty((bottom - top) * (right - left), np.float32)
    for index in range(len(window)):
        window[index] = math.inf
    for index in members[:count]:
        window[(index // width - top) * (right - left) + index % width - left] = depths[index]
    return window, right - left, top, left
