"""Find the hand: the nearest surface that is not a speck, a face, a torso or a desk."""

import math

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel
from fsr.hand.body import filled_share, is_desk, is_face
from fsr.hand.samples import HAND_REACH, STEEPEST_STEP, Samples, grow, widest_disc
from fsr.hand.settings import HandSettings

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


def find_hand(samples: Samples, settings: HandSettings) -> int:
    """The index of the hand's nearest sample, or 0 if there is no hand."""
    return _search(samples, settings.smallest_surface, settings.widest_palm)


@kernel
def _search(samples: Samples, smallest: float, widest: float) -> int:
    """Try surfaces from the nearest on."""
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
            behind = filled_share(samples, seed, _FIST) * (2 * _FIST[1]) ** 2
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
        if disc > widest:
            if not rises_from_below and not is_desk(samples, surface):
                body = min(body, depths[seed])
        elif is_face(samples, seed):
            body = min(body, depths[seed])
        elif not is_slope:
            if not rises_from_below:
                return reserve if depths[reserve] < depths[seed] - _CLEAR_OF_HAND else nearest
            if not reserve and not is_desk(samples, surface):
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
