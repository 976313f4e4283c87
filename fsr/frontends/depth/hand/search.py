"""Find the hand: the nearest surface that is not a speck, a face, a torso or a desk."""

import math

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.samples import HAND_REACH, STEEPEST_STEP, Samples, grow, widest_disc

Box = tuple[float, float, float, float, float]
"""In metres from a sample: top, bottom, left, right, and the reach in depth."""

_MOST_SURFACES = 200
_FINGERS_SHARE = 0.4
# The rest are metres.
_NARROWEST_HAND = 0.02
_LARGEST_CROP = 0.4  # A frame that shows less than this was cut out about a hand.
_BOTTOM_EDGE = 0.05
_BEHIND_BODY = 0.05
_CLEAR_OF_HAND, _CLEAR_OF_BODY = 0.15, 0.2
_SMOOTH_STEP = 0.01
_FIST = (-0.07, 0.07, -0.07, 0.07, 0.15)
_STANDS_OUT, _RING, _FOREARMS = 0.1, 0.05, (0.025, 0.09)
# About the nose.
_CHEST = (0.2, 0.3, -0.1, 0.1, 0.15)
_LEFT_OF_HEAD = (-0.06, 0.02, -0.25, -0.15, 0.3)
_RIGHT_OF_HEAD = (-0.06, 0.02, 0.15, 0.25, 0.3)

_NARROWEST_DESK = 0.25
_STEEPEST_DESK = 0.6  # Rise over run, which a tilted camera gives it.


@kernel
def find_hand(samples: Samples, smallest: float, widest: float) -> int:
    """Try surfaces from the nearest on. The index of the hand's nearest sample, or 0 for none."""
    depths, width, angle = samples
    height = len(depths) // width
    seeds = _seeds(depths, width)
    visits, members = np.zeros(len(depths), np.int32), np.empty(len(depths), np.int32)
    is_rejected = np.zeros(len(depths), np.int32)
    body, reserve = math.inf, 0
    for _ in range(_MOST_SURFACES):
        seed = _least(seeds)
        if seeds[seed] >= body + _BEHIND_BODY:
            break
        surface = members[: grow(samples, seed, HAND_REACH, math.inf, visits, members)]
        is_slope = False  # Of something nearer that was no hand.
        for index in surface:
            seeds[index] = math.inf
            is_slope |= is_rejected[index] != 0 and depths[index] <= depths[seed]
        pitch = angle * depths[seed]
        area = len(surface) * pitch * pitch
        if area < smallest:
            # Fingers that point at the camera are small too, but have their hand right behind.
            behind = _filled_share(samples, seed, _FIST) * (2 * _FIST[1]) ** 2
            if area < _FINGERS_SHARE * smallest or behind < smallest:
                continue
        disc = widest_disc(samples, surface)
        if disc < _NARROWEST_HAND:
            continue
        nearest = _nearest_smooth(samples, surface)
        if max(width, height) * pitch < _LARGEST_CROP:
            return nearest

        # What is nearest at the bottom edge is mostly a belly, a desk or the resting arm.
        # It is held in reserve, and counts only if it stands well before all else.
        rises_from_below = (height - 2 - seed // width) * pitch < _BOTTOM_EDGE
        is_furniture = disc > widest and (rises_from_below or _is_desk(samples, surface))
        if disc > widest or _is_face(samples, seed):
            if not (is_furniture or is_slope) and _stands_on_a_forearm(samples, seed, widest):
                return nearest
            if not is_furniture:
                body = min(body, depths[seed])
        elif not is_slope:
            if not rises_from_below:
                return reserve if depths[reserve] < depths[seed] - _CLEAR_OF_HAND else nearest
            if not reserve and not _is_desk(samples, surface):
                reserve = nearest
        for index in surface:
            is_rejected[index] = 1
    return reserve if depths[reserve] < body - _CLEAR_OF_BODY else 0


@kernel
def _seeds(depths: Floats, width: int) -> Floats:
    """The samples that share a surface with their right and lower neighbours; others infinite."""
    seeds = np.empty(len(depths) - width, np.float32)
    right, below = depths[1:], depths[width:]
    step = np.float32(STEEPEST_STEP)
    for index in range(len(seeds)):
        here = depths[index]
        is_supported = (abs(right[index] - here) < step) & (abs(below[index] - here) < step)
        seeds[index] = here if is_supported else np.float32(np.inf)
    return seeds


@kernel
def _least(depths: Floats) -> int:
    # Positive floats sort as their bits do, and only a minimum of integers is vectorised.
    bits = depths.view(np.int32)
    least = bits[0]
    for index in range(len(bits)):
        least = min(least, bits[index])
    index = 0
    while bits[index] != least:
        index += 1
    return index


@kernel
def _nearest_smooth(samples: Samples, surface: Ints) -> int:
    """The nearest sample that two of its neighbours agree with."""
    depths, width, _ = samples
    nearest = surface[0]
    least = math.inf
    for index in surface:
        if depths[index] < least:
            agreeing = 0
            for other in (index - 1, index + 1, index - width, index + width):
                agreeing += abs(depths[other] - depths[index]) < _SMOOTH_STEP
            if agreeing >= 2:
                nearest, least = index, depths[index]
    return nearest


@kernel
def _is_face(samples: Samples, nose: int) -> bool:
    """Whether there is a chest right below this sample, and free space on both sides of it.

    Size does not tell: without its hair, which many sensors miss, a face is as small as a hand.
    """
    return (
        _filled_share(samples, nose, _CHEST) > 0.6
        and _filled_share(samples, nose, _LEFT_OF_HEAD) < 0.2
        and _filled_share(samples, nose, _RIGHT_OF_HEAD) < 0.2
    )


@kernel
def _stands_on_a_forearm(samples: Samples, seed: int, widest: float) -> bool:
    """Whether what stands out about `seed` is slim and long, like a hand just before the body."""
    depths, width, angle = samples
    visits, members = np.zeros(len(depths), np.int32), np.empty(len(depths), np.int32)
    front = members[: grow(samples, seed, HAND_REACH, depths[seed] + _STANDS_OUT, visits, members)]
    widths = np.zeros(2)  # In two rings that lie beyond a face.
    for index in front:
        pitch = angle * depths[index]
        across = math.hypot(index // width - seed // width, index % width - seed % width) * pitch
        ring = int((HAND_REACH - math.hypot(across, depths[index] - depths[seed])) // _RING)
        if 0 <= ring < len(widths):
            widths[ring] += pitch * pitch / _RING
    is_slim = _FOREARMS[0] < min(widths[0], widths[1]) and max(widths[0], widths[1]) < _FOREARMS[1]
    return bool(is_slim and widest_disc(samples, front) <= widest)


@kernel
def _is_desk(samples: Samples, members: Ints) -> bool:
    """Whether a surface is wide and lies flat."""
    depths, width, angle = samples
    horizon = len(depths) / width / 2
    left = top = nearest = math.inf
    right = bottom = farthest = -math.inf
    for index in members:
        pitch = angle * depths[index]
        across, drop = (index % width - width / 2) * pitch, (index // width - horizon) * pitch
        left, right = min(left, across), max(right, across)
        top, bottom = min(top, drop), max(bottom, drop)
        nearest, farthest = min(nearest, depths[index]), max(farthest, depths[index])
    return right - left > _NARROWEST_DESK and bottom - top < _STEEPEST_DESK * (farthest - nearest)


@kernel
def _filled_share(samples: Samples, origin: int, box: Box) -> float:
    """How much of a box about a sample holds samples."""
    depths, width, angle = samples
    row, column = divmod(origin, width)
    pitch = angle * depths[origin]
    top, bottom = row + int(box[0] / pitch), row + int(box[1] / pitch) + 1
    left, right = column + int(box[2] / pitch), column + int(box[3] / pitch) + 1
    seen = filled = 0
    for box_row in range(max(top, 1), min(bottom, len(depths) // width - 1)):
        for box_column in range(max(left, 1), min(right, width - 1)):
            seen += 1
            filled += abs(depths[box_row * width + box_column] - depths[origin]) < box[4]
    return filled / max(seen, 1)
