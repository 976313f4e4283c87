"""Notice a palm circle that lies on the forearm, and find the hand at the arm's other end.

The paper takes the broadest part near the camera for the palm. That may be the elbow.
"""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import inline_kernel, kernel
from fsr.frontends.depth.hand.extremes import largest, smallest
from fsr.frontends.depth.hand.samples import Samples, grow

# In metres.
_LIMB_LENGTH = 0.65
_THIN_LAYER, _DEEP_LAYER = 0.1, 0.3
_SLICE = 0.02
_FINGERS, _NARROWEST_PALM, _WIDEST_HAND = 0.04, 0.055, 0.13
_NARROWEST_ELBOW, _USUAL_ELBOW = 0.064, 0.069
_UPRIGHT, _BELOW_AND_BEHIND = 0.08, 0.1
# In slices.
_END, _HALF_PALM = 3, 2
_FIST, _USUAL_HAND, _LONGEST_HAND = 4, 9, 11
_PAST_WRIST = 4
"""A circle nearer to the wrist, or narrower than an elbow, is left to the 2.5-radius rule."""

# Times as wide.
_NOTICEABLY, _CLEARLY, _FAR_WIDER = 1.1, 1.2, 1.62


def hand_beyond(samples: Samples, nearest: int, centre: int, diameter: float) -> tuple[int, int]:
    """The middle of the palm and the hand's nearest sample, or zeros unless the circle is wrong.

    The circle lies about sample `centre`, on the arm that holds `nearest`. Lengths are in metres.
    """
    if diameter < _NARROWEST_ELBOW:
        return 0, 0
    # A thin layer leaves out a body close behind. It shows well only an arm that stands upright.
    limb, tip, root = _limb(samples, nearest, _THIN_LAYER)
    if tip and diameter > _USUAL_ELBOW and _drop(samples, tip, root) > _UPRIGHT:
        found = _hand_at(samples, limb, tip, root, nearest, centre, diameter)
        if found[0] or _drop(samples, centre, root) > _UPRIGHT:
            return found
    limb, tip, root = _limb(samples, nearest, _DEEP_LAYER)
    return _hand_at(samples, limb, tip, root, nearest, centre, diameter) if tip else (0, 0)


@kernel
def _limb(samples: Samples, nearest: int, depth: float) -> tuple[Ints, int, int]:
    """The arm up to `depth` behind `nearest`, its hand's end (0 if unknown), and its other end."""
    limb, first, second = _limb_and_ends(samples, nearest, depth)
    vote = _likeness(samples, limb, first, nearest, depth)
    vote -= _likeness(samples, limb, second, nearest, depth)
    width = samples.width
    rise, run = second // width - first // width, second % width - first % width
    if vote == 0 and abs(rise) > abs(run):  # As in the paper, an upright arm holds the hand up.
        vote = rise
    if vote == 0:
        return limb, 0, 0
    return (limb, first, second) if vote > 0 else (limb, second, first)


@kernel
def _hand_at(
    samples: Samples, limb: Ints, tip: int, root: int, nearest: int, centre: int, diameter: float
) -> tuple[int, int]:
    """As `hand_beyond`, for a hand that would end in `tip`."""
    depths, width, _ = samples
    distances = _distances(samples, limb, tip)
    widths = _widths(samples, limb, distances)
    wrist = _wrist(widths, _LONGEST_HAND)
    circle = round(distances[_nearest_to(limb, centre, width)])
    if circle < max(wrist + _PAST_WRIST, _USUAL_HAND + 1):
        return 0, 0

    closest, deepest = tip, depths[tip]
    for place, index in enumerate(limb):
        if distances[place] < wrist:
            closest = int(index) if depths[index] < depths[closest] else closest
            deepest = max(deepest, depths[index])
    # An arm that points at the camera looks short, and is no hand for that.
    length = math.hypot(wrist * _SLICE, deepest - depths[closest])
    breadth = largest(widths[:wrist])
    fits_a_hand = length < (_LONGEST_HAND + 1) * _SLICE and breadth < _WIDEST_HAND
    is_elbow = min(_drop(samples, centre, tip), depths[tip] - depths[nearest]) > _BELOW_AND_BEHIND
    # A palm narrows at once to its wrist, and a forearm slowly. An elbow with its upper arm may
    # bulge too, but clearly less than the hand, and no fingers end it.
    beside = widths[max(circle - round(diameter / 2 / _SLICE) - _HALF_PALM, 0)]
    from_root = _widths(samples, limb, _distances(samples, limb, root))
    has_fingers = len(from_root) > 2 and (from_root[1] + from_root[2]) / 2 < _FINGERS
    has_fingers &= root < len(depths) - 2 * width  # The frame's edge cuts a sharp corner.
    is_palm = has_fingers or diameter > max(breadth / _CLEARLY, _FAR_WIDER * beside)
    if is_palm or is_elbow or not fits_a_hand:
        return 0, 0
    return _middle(limb, distances, wrist - _HALF_PALM, width), closest


@kernel
def _drop(samples: Samples, start: int, end: int) -> float:
    """How much lower the camera sees `end`, in metres."""
    depths, width, angle = samples
    return float((end // width - start // width) * angle * depths[end])


@kernel
def _limb_and_ends(samples: Samples, nearest: int, depth: float) -> tuple[Ints, int, int]:
    """A surface is listed outwards from its seed, so its last sample lies at one of its ends."""
    depths, width, angle = samples
    visits, members = np.zeros(len(depths), np.int32), np.empty(len(depths), np.int32)
    count = grow(samples, nearest, _LIMB_LENGTH, depths[nearest] + depth, visits, members)
    alone = np.full(len(depths), math.inf, np.float32)
    for index in members[:count]:
        alone[index] = depths[index]
    first = _last_of(members, count)
    grow(Samples(alone, width, angle), first, math.inf, math.inf, visits, members)
    return members[:count], first, _last_of(members, count)


@inline_kernel
def _last_of(members: Ints, count: int) -> int:
    return int(np.int64(members[count - 1]))  # For 32 bits, kernels would be compiled again.


@kernel
def _likeness(samples: Samples, limb: Ints, end: int, nearest: int, depth: float) -> int:
    """To a hand, which leads on to no shoulder, has a forearm, and mostly lies within the frame."""
    depths, width, angle = samples
    distances = _distances(samples, limb, end)
    leads_on = leaves_frame = False
    for place, index in enumerate(limb):
        if distances[place] < _END:
            row, column = divmod(index, width)
            across = math.hypot(row - nearest // width, column - nearest % width)
            back = depths[index] - depths[nearest]
            leads_on |= back > depth
            leads_on |= math.hypot(across * angle * depths[index], back) > _LIMB_LENGTH
            leaves_frame |= column == 1 or column == width - 2 or row == len(depths) // width - 2
    return 2 * _has_forearm(_widths(samples, limb, distances)) - 4 * leads_on - leaves_frame


@kernel
def _distances(samples: Samples, limb: Ints, end: int) -> Floats:
    """In slices, as the camera sees them."""
    depths, width, angle = samples
    end_row, end_column = divmod(end, width)
    distances = np.empty(len(limb), np.float32)
    for place, index in enumerate(limb):
        row = np.uint32(index) // np.uint32(width)
        steps = math.sqrt((row - end_row) ** 2 + (index - row * width - end_column) ** 2)
        distances[place] = steps * (depths[index] + depths[end]) * (angle / 2 / _SLICE)
    return distances


@kernel
def _widths(samples: Samples, limb: Ints, distances: Floats) -> Doubles:
    """The limb's width in metres at each whole distance. Two slices share a sample between them."""
    widths = np.zeros(int(largest(distances)) + 2)
    for place, index in enumerate(limb):
        before = int(distances[place])
        share = distances[place] - before
        breadth = (samples.angle * samples.depths[index]) ** 2 / _SLICE
        widths[before] += (1 - share) * breadth
        widths[before + 1] += share * breadth
    return widths[:-1]


@kernel
def _wrist(widths: Doubles, last: int) -> int:
    """The deepest waist up to slice `last` or, if none stands out, the end of a usual hand."""
    wrist, deepest = _USUAL_HAND, _NOTICEABLY
    for place in range(_FIST, min(last, len(widths) - 2) + 1):
        palm = largest(widths[:place])
        waist = min(palm, largest(widths[place:])) / widths[place]
        if waist > deepest and palm > _NARROWEST_PALM:
            wrist, deepest = place, waist
    return wrist


@kernel
def _has_forearm(widths: Doubles) -> bool:
    """Whether a hand's length leads to the wrist, with something longer and broad beyond it."""
    wrist = _wrist(widths, len(widths))
    if wrist > _LONGEST_HAND or wrist + _USUAL_HAND + 1 >= len(widths):
        return False
    # Seen from the elbow, these would be the palm and the fingertips.
    near = (widths[wrist + 2] + widths[wrist + 3]) / 2
    far = (widths[wrist + _USUAL_HAND - 1] + widths[wrist + _USUAL_HAND]) / 2
    return bool(far > _CLEARLY * smallest(widths[_FIST : wrist + 1]) and _CLEARLY * far > near)


@kernel
def _middle(limb: Ints, distances: Floats, distance: int, width: int) -> int:
    """Of the slice at `distance`."""
    rows = columns = count = 0
    for place, index in enumerate(limb):
        if abs(distances[place] - distance) < 1:
            rows, columns, count = rows + index // width, columns + index % width, count + 1
    return round(rows / count) * width + round(columns / count) if count else 0


@kernel
def _nearest_to(limb: Ints, sample: int, width: int) -> int:
    """The place in `limb` of `sample` or, if that lies in a hole, of one beside it."""
    row, column = divmod(sample, width)
    best, least = 0, width * width
    for place, index in enumerate(limb):
        steps = abs(index // width - row) + abs(index % width - column)
        if steps < least:
            best, least = place, steps
    return best
